package dev.kedge.internal.observe;

import static dev.kedge.internal.observe.ObservedApp.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.observe.ObservedApp.Script;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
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
        browser.driver.get("about:blank");
        browser.complaints();
        browser.prefer("light");
        browser.driver.get(app.actuator() + "/topology/ui");
    }

    private static void expect(String selector, String... texts) {
        soon().untilAsserted(() -> assertThat(browser.text(selector)).contains(texts));
        assertThat(browser.all("#made")).isEmpty();
    }

    private static void openTab(String name) {
        browser.click("[data-name='" + name + "']");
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

            expect("#overlay", "orders", "check", "charge", "checked");
            expect(".flow.failing", "failed");
            browser.click(".node[data-component='charge']");
            openTab("Tasks");
            expect(".sheet", "kedge-charge-1");
            assertThat(browser.text(".sheet")).doesNotContain("kedge-check");
            openTab("Hot keys");
            expect(".sheet", MARKUP, "100%");

            openTab("Tuple trees");
            browser.click("[data-do='tree']");
            expect("dialog", "Tree of orders-0@0", "check", "charge", "Queued", MARKUP);
            browser.screenshot("tree");
            browser.click("[data-do='close']");

            openTab("Failures");
            browser.click("[data-do='failure']");
            expect("dialog", "orders-0@1", "Emitted by check", "checked-by rule-7", "Refused " + MARKUP);
            browser.screenshot("failure");
            browser.click("[data-do='close']");

            openTab("Stuck records");
            expect(".sheet", "orders-0@1", "charge", "RetryLaterException: Refused " + MARKUP);
            browser.screenshot("stuck");
            browser.click("[data-operation='give-up']");
            browser.driver.switchTo().alert().accept();
            script.awaitFinished();

            browser.click(".node[data-component='orders']");
            browser.click("[data-operation='pause']");
            expect(".node[data-component='orders']", "paused");

            assertThat(browser.complaints()).isEmpty();
            assertThat((List<?>) browser.driver.executeScript(
                            "return performance.getEntriesByType('resource').map(entry => entry.name)"))
                    .isNotEmpty()
                    .allMatch(address -> address.toString().startsWith(app.actuator() + "/topology"));
        }
        expect("#troubles", "does not answer");
    }

    @Test
    void thirtyComponentsAreDrawnApartAndLegiblyInLightAndDark() throws IOException {
        Class<?>[] components = Arrays.stream(ThirtyComponents.class.getDeclaredClasses())
                .filter(type -> !Modifier.isAbstract(type.getModifiers()))
                .toArray(Class<?>[]::new);
        try (WebApp app = WebApp.start(
                "servlet", new SpringApplicationBuilder(components), "server.servlet.context-path=/shop")) {
            open(app);
            soon().until(() -> browser.all(".node").size() == 30);
            expect(".flow.failing", "/s");

            assertThat((List<?>) browser.driver.executeScript("""
                            const map = document.getElementById('map').getBoundingClientRect();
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
            assertThat(browser.complaints()).isEmpty();
        }
    }
}
