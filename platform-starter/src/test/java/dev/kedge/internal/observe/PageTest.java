package dev.kedge.internal.observe;

import static dev.kedge.internal.observe.ObservedApp.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.observe.ObservedApp.Script;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** Leaves its screenshots in target/screenshots. */
@EnabledIf(
        value = "dev.kedge.internal.observe.Browser#available",
        disabledReason = "needs chromium and chromium-driver")
@Tag("slow")
class PageTest {

    private static final String MARKUP = "<b id=\"made\">Fish & Chips</b>";

    private static Browser browser;

    @BeforeAll
    static void openBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void closeBrowser() {
        browser.close();
    }

    private static void open(WebApp app) {
        browser.open(app.actuator() + "/topology/ui");
    }

    @Test
    void behindAPrefixOnTheManagementPortItLeadsFromTheGraphToTheStuckRecordAndMarkupStaysText() throws IOException {
        try (WebApp app = WebApp.start(
                "servlet",
                ObservedApp.class,
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "management.server.base-path=/ops",
                "management.endpoints.web.base-path=/manage",
                "management.endpoint.topology.access=unrestricted",
                "management.endpoint.topology.show-values=always")) {
            Script script = app.script();
            script.behaviour = (order, tuple) -> {
                if (order.amount() == 13) {
                    throw new RetryLaterException("Refused " + order.merchant());
                }
            };
            script.send(MARKUP, 1);
            script.send(MARKUP, 13);
            open(app);

            browser.expect("#overlay", "orders", "check", "charge", "checked");
            browser.expect(".flow.failing", "failed");
            browser.click(".node[data-component='charge']");
            browser.openTab("Tasks");
            browser.expect(".sheet", "kedge-charge-1");
            assertThat(browser.text(".sheet")).doesNotContain("kedge-check");
            browser.openTab("Hot keys");
            browser.expect(".sheet", MARKUP, "100%");

            browser.openTab("Tuple trees");
            browser.click("[data-do='tree']");
            browser.expect("dialog", "Tree of orders-0@0", "check", "charge", "Queued", MARKUP);
            browser.screenshot("tree");
            browser.click("[data-do='close']");

            browser.openTab("Failures");
            browser.click("[data-do='failure']");
            browser.expect("dialog", "orders-0@1", "Emitted by check", "checked-by rule-7", "Refused " + MARKUP);
            browser.screenshot("failure");
            browser.click("[data-do='close']");

            browser.openTab("Stuck records");
            browser.expect(".sheet", "orders-0@1", "charge", "RetryLaterException: Refused " + MARKUP);
            browser.screenshot("stuck");
            browser.operate("[data-operation='give-up']", "orders-0@1", "retried no more");
            script.awaitFinished();
            browser.expect("#notices .good", "no longer open");

            browser.click(".node[data-component='orders']");
            browser.operate("[data-operation='pause']", "'orders' will take in nothing more");
            browser.expect(".node[data-component='orders']", "paused");
            browser.expect("h1", "orders paused");
            assertThat(browser.text("h1")).doesNotContain("running");
            browser.openTab("Tasks");
            browser.expect(".sheet", "paused");

            assertThat(browser.complaints()).isEmpty();
            assertThat((List<?>) browser.driver.executeScript(
                            "return performance.getEntriesByType('resource').map(entry => entry.name)"))
                    .isNotEmpty()
                    .allMatch(address -> address.toString().startsWith(app.actuator() + "/topology"));
        }
        browser.expect("#troubles", "does not answer");
    }

    @Test
    void thirtyComponentsAreDrawnApartAndLegiblyInLightAndDark() throws IOException {
        Class<?>[] components = Arrays.stream(ThirtyComponents.class.getDeclaredClasses())
                .filter(type -> !Modifier.isAbstract(type.getModifiers()))
                .toArray(Class<?>[]::new);
        try (WebApp app = WebApp.start(
                "servlet",
                new SpringApplicationBuilder(components).sources(WebApp.Open.class, WebApp.Alone.class),
                "server.servlet.context-path=/shop")) {
            open(app);
            soon().until(() -> browser.all(".node").size() == 30);
            browser.expect(".flow.failing", "/s");

            assertThat((List<?>) browser.driver.executeScript("""
                            const map = document.getElementById('viewport').getBoundingClientRect();
                            const boxes = [...document.querySelectorAll('.node, .flow')]
                                .map(element => [element.title, element.getBoundingClientRect()]);
                            const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
                            return boxes
                                .filter(([, box]) => box.left < map.left || box.right > map.right || box.top < map.top
                                    || box.bottom > map.bottom || boxes.some(([, other]) => other !== box && meet(box, other)))
                                .map(([title]) => title);
                            """))
                    .as("what overlaps or is cut off")
                    .isEmpty();
            assertThat((Number) browser.driver.executeScript(
                            "return document.querySelector('.node').getBoundingClientRect().width"))
                    .matches(width -> width.doubleValue() > 95, "wide enough to read");

            String light = browser.all("body").get(0).getCssValue("background-color");
            browser.screenshot("thirty-light");
            browser.prefer("dark");
            assertThat(browser.all("body").get(0).getCssValue("background-color"))
                    .isNotEqualTo(light);
            browser.click(".node[data-component='enrich']");
            browser.screenshot("thirty-dark");
            assertThat(browser.all("[data-operation]")).isEmpty();

            browser.resize(390);
            browser.driver.navigate().refresh();
            soon().until(() -> browser.all(".node").size() == 30);
            assertThat(browser.number("document.querySelector('.node').getBoundingClientRect().width"))
                    .isGreaterThan(95);
            browser.click("[aria-label='Zoom in']");
            browser.driver.executeScript("document.querySelector('.node').focus()");
            for (int i = 1; i < 30; i++) {
                new Actions(browser.driver).sendKeys(Keys.TAB).perform();
                assertThat(browser.driver.executeScript("""
                                const viewport = document.getElementById('viewport');
                                const [inner, outer] = [document.activeElement, viewport].map(each => each.getBoundingClientRect());
                                return viewport.scrollLeft + viewport.scrollTop === 0 && inner.left >= outer.left
                                    && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom;
                                """))
                        .as("component %d is in view, and on its box", i)
                        .isEqualTo(true);
            }
            browser.screenshot("thirty-focus");
            assertThat(browser.complaints()).isEmpty();
        }
    }

    @Test
    void rowsHoldStillUnderThePointerOrASelectionAndTheViewLastsThroughAReload() {
        try (WebApp app =
                WebApp.start("reactive", ObservedApp.class, "management.endpoint.topology.show-values=always")) {
            Script script = app.script();
            script.send("first", 0);
            browser.open(app.actuator() + "/topology/ui/");
            browser.openTab("Failures");
            browser.expect(".sheet", "orders-0@0");

            new Actions(browser.driver)
                    .moveToElement(browser.all("[data-do='failure']").get(0))
                    .perform();
            IntStream.range(0, 3).forEach(i -> script.send("later", 0));
            browser.expect("[data-name='Failures']", "4");
            assertThat(browser.all("#held").get(0).isDisplayed()).isTrue();
            new Actions(browser.driver).click().perform();
            browser.expect("dialog", "orders-0@0", "first");
            browser.click("[data-do='close']");
            browser.pointAway();

            browser.expect("tbody code", "orders-0@3");
            browser.driver.executeScript("getSelection().selectAllChildren(document.querySelector('tbody code'))");
            script.send("\u202Egpj.exe", 0);
            browser.expect("[data-name='Failures']", "5");
            assertThat(browser.driver.executeScript("return getSelection().toString()"))
                    .isEqualTo("orders-0@3");

            browser.click(".node[data-component='check']");
            browser.driver.navigate().refresh();
            browser.expect("#scope h2", "check");
            browser.expect(".sheet", "No amount for \\u202egpj.exe");
            browser.all("[aria-selected='true']").get(0).sendKeys(Keys.ARROW_RIGHT);
            browser.expect("[aria-selected='true']:focus", "Hot keys");

            script.behaviour = (order, tuple) -> Thread.sleep(300);
            script.send("slow", 1);
            browser.click("#scope [data-do='select']");
            browser.openTab("Tasks");
            browser.expect("tbody tr", "kedge-charge");
            assertThat(browser.complaints()).isEmpty();
        }
    }

    @Test
    void behindAProxyThatStripsAPrefixAWriteIsMadeOnceAndShownUnderWayAndSilenceIsNotCalledRunning() {
        try (WebApp app =
                        WebApp.start("servlet", ObservedApp.class, "management.endpoint.topology.access=unrestricted");
                PrefixProxy proxy = new PrefixProxy("/team/shop", app.actuator())) {
            browser.open(proxy.address() + "/topology/ui/");
            browser.click(".node[data-component='orders']");
            browser.expect("h1 .good", "running");
            new Actions(browser.driver)
                    .doubleClick(browser.all("[data-operation='pause']").get(0))
                    .perform();
            browser.expect("dialog", "will take in nothing more");
            assertThat(app.json("/topology").findValue("paused").asBoolean()).isFalse();

            proxy.hang();
            new Actions(browser.driver)
                    .doubleClick(browser.all("[data-do='confirm']").get(0))
                    .perform();
            browser.expect("#notices", "Pause: orders", "Under way");
            browser.click("[data-operation='pause']");
            browser.expect("dialog", "under way already");
            browser.click("[data-do='close']");
            browser.expect("h1", "last answered", "s ago");
            assertThat(browser.text("#troubles"))
                    .as("before any request has timed out")
                    .contains("does not answer. Trying again");
            assertThat(browser.text("h1")).doesNotContain("running");

            proxy.release();
            browser.expect("#notices .good", "Paused.");
            browser.expect("h1", "orders paused");
            assertThat(proxy.posts())
                    .as("one preview and one write")
                    .containsExactly("/topology/pause", "/topology/pause");
        }
    }
}
