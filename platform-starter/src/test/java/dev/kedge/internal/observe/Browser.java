package dev.kedge.internal.observe;

import static dev.kedge.internal.observe.ObservedApp.soon;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Debian's Chromium, headless, which can resolve no name. */
final class Browser implements AutoCloseable {

    private static final File CHROMIUM = new File("/usr/bin/chromium");
    private static final File DRIVER = new File("/usr/bin/chromedriver");

    final ChromeDriver driver;

    static boolean available() {
        return (CHROMIUM.canExecute() && DRIVER.canExecute()) || "true".equals(System.getenv("CI"));
    }

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(CHROMIUM)
                .addArguments(
                        "--headless=new",
                        // CI runs as root, which Chromium's sandbox does not allow.
                        "--no-sandbox",
                        "--disable-dev-shm-usage",
                        "--disable-background-networking",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder().usingDriverExecutable(DRIVER).build(), options);
    }

    /** As a new visitor, with a wide window. */
    void open(String address) {
        driver.get("about:blank");
        driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
        complaints();
        prefer("light");
        resize(1440);
        driver.get(address);
    }

    void resize(int width) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
    }

    void prefer(String colourScheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colourScheme))));
    }

    List<WebElement> all(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    void click(String selector) {
        soon().ignoreExceptions()
                .untilAsserted(
                        () -> driver.findElement(By.cssSelector(selector)).click());
    }

    void type(String selector, CharSequence... keys) {
        WebElement field =
                soon().until(() -> all(selector), found -> !found.isEmpty()).get(0);
        field.clear();
        field.sendKeys(keys);
    }

    /** Takes the pointer off whatever it was holding still. */
    void pointAway() {
        new Actions(driver).moveToLocation(1, 1).perform();
    }

    void openTab(String name) {
        click("[data-name='" + name + "']");
    }

    /** Asks for a write, and confirms it once its preview says these things. */
    void operate(String button, String... preview) {
        click(button);
        expect("dialog", preview);
        click("[data-do='confirm']");
        pointAway();
    }

    /** Waits for the texts. No test's markup may have become an element meanwhile. */
    void expect(String selector, String... texts) {
        soon().untilAsserted(() -> assertThat(text(selector)).contains(texts));
        assertThat(all("#made")).isEmpty();
    }

    double number(String script) {
        return ((Number) driver.executeScript("return " + script)).doubleValue();
    }

    String text(String selector) {
        return (String)
                driver.executeScript("return document.querySelector(arguments[0])?.textContent ?? ''", selector);
    }

    /** The warnings and errors in the console since the last call. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().intValue() >= Level.WARNING.intValue())
                .map(LogEntry::getMessage)
                .toList();
    }

    void screenshot(String name) throws IOException {
        Path directory = Files.createDirectories(Path.of("target", "screenshots"));
        Files.write(directory.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
