package dev.kedge.internal.observe;

import static dev.kedge.internal.observe.KafkaShop.REFUSED;
import static dev.kedge.internal.observe.KafkaShop.SHOWN;
import static dev.kedge.internal.observe.KafkaShop.STUCK;
import static dev.kedge.internal.observe.KafkaShop.WRITABLE;
import static dev.kedge.internal.observe.ObservedApp.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.testbed.PostgresServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.openqa.selenium.Keys;

/** The page on a broker and a database. Leaves its screenshots in target/screenshots. */
@EnabledIf(value = "available", disabledReason = "needs chromium, chromium-driver and PostgreSQL")
@Tag("slow")
class RepairPageTest {

    private static final String MARKUP = "<b id=\"made\">Fish & Chips</b>";

    private static Browser browser;

    private final KafkaShop shop = new KafkaShop();

    static boolean available() {
        return Browser.available() && PostgresServer.available();
    }

    @BeforeAll
    static void openBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void closeBrowser() {
        browser.close();
    }

    /** Nothing may be cut short, or need the page or the sheet to scroll sideways. */
    private static void lookAtEachWidth(String name) throws IOException {
        for (int width : List.of(390, 768, 1400)) {
            browser.resize(width);
            soon().untilAsserted(() -> assertThat(browser.number("""
                            Math.max(...[...document.querySelectorAll('html, .sheet, td, dialog .body')]
                                .map(each => each.scrollWidth - each.clientWidth))
                            """))
                    .as("overflow of %s at %d px", name, width)
                    .isLessThanOrEqualTo(1));
            browser.driver.executeScript("document.getElementById('details').scrollIntoView({ block: 'nearest' })");
            browser.screenshot(name + '-' + width);
        }
    }

    @Test
    void eitherOfTwoReplicasShowsAllLettersAndStateAndWhatOneRepairsTheReadOnlyOneSeesWithoutValues()
            throws IOException {
        try (WebApp operator = shop.replica("kedge.distributed=true", WRITABLE, SHOWN);
                WebApp viewer = shop.replica("kedge.distributed=true")) {
            for (WebApp replica : List.of(operator, viewer)) {
                soon().until(() -> replica.json("/topology").path("partitions").findValuesAsString("topic").stream()
                                .filter(shop.orders::equals)
                                .count()
                        == 1);
            }
            shop.send(MARKUP, 100, REFUSED);
            IntStream.range(0, 59).forEach(i -> shop.send("merchant-" + i, REFUSED));

            browser.open(viewer.actuator() + "/topology/ui#tab=Dead+letters");
            browser.expect("#summary", "Dead letters waiting60");
            browser.click("form button");
            browser.expect("tbody", "NonRetryableException: ******", "check");
            browser.click("[data-do='letter']");
            assertThat(browser.text("body")).contains("Values are hidden").doesNotContain("merchant-", "Fish");
            assertThat(browser.all("[data-operation], [name='key'], [name='error']"))
                    .isEmpty();
            browser.click("[data-do='close']");
            browser.openTab("State");
            browser.expect(".sheet", "State is hidden");
            assertThat(viewer.post("/topology/discard", "{\"spout\":\"orders\"}")
                            .statusCode())
                    .isIn(404, 405);
            assertThat(browser.complaints()).isEmpty();

            browser.open(operator.actuator() + "/topology/ui#tab=Dead+letters");
            soon().until(() -> browser.all("tbody tr").size() == 50);
            lookAtEachWidth("letters");
            browser.click("[data-direction='next']");
            soon().until(() -> browser.all("tbody tr").size() == 10);

            browser.type("[name='error']", "merchant-5", Keys.ENTER);
            browser.operate(".sheet [data-operation='discard']", "10 dead letters of 'orders' will be discarded");
            browser.expect("#notices", "10 dead letters discarded");
            browser.expect(".sheet", "No such letter waits");

            shop.mended.set(true);
            browser.type("[name='error']", "");
            browser.type("[name='key']", MARKUP, Keys.ENTER);
            browser.click("[data-do='letter']");
            browser.expect("dialog", "Order[merchant=" + MARKUP, "KafkaShop$Check.check");
            lookAtEachWidth("letter");
            browser.click("dialog [data-operation='replay']");
            browser.type("[name='runAgain']", "chek", Keys.ENTER);
            browser.expect("dialog .bad", "chek");
            assertThat(browser.all("[data-do='confirm']")).isEmpty();
            browser.type("[name='runAgain']", Keys.ENTER);
            browser.expect("dialog", "1 dead letter of 'orders' will be sent");
            browser.screenshot("preview");
            browser.click("[data-do='confirm']");
            browser.expect("#notices", "1 dead letter sent again");

            browser.click(".node[data-component='total']");
            browser.openTab("State");
            soon().until(() -> operator.get("/topology/state?bolt=total").body().contains("113"));
            browser.type("[name='key']", MARKUP, Keys.ENTER);
            browser.expect("tbody", MARKUP, "113");
            lookAtEachWidth("state");
            browser.operate("[data-operation='clear-state']", "'total' will lose what it holds");
            browser.expect(".sheet", "total holds nothing for this key");

            browser.click("[data-operation='reset']");
            browser.driver.executeScript("document.querySelector('dialog [name=since]').value = '2020-01-01T00:00:00'");
            browser.click("dialog form button");
            browser.expect(
                    "dialog", "lose all their state, in every replica: total", "61 records", "called again", "check");
            lookAtEachWidth("reset");
            browser.click("[data-do='confirm']");
            browser.expect("#notices", "Reset of total since 2020-01-01");
            browser.expect("#notices", "It is done", "61 of 61 records");
            soon().until(() ->
                    operator.get("/topology/state?bolt=total&limit=100").body().contains("\"113\""));
            lookAtEachWidth("reset-done");

            operator.post("/topology/pause", "{\"spout\":\"__due.gmv\"}");
            browser.expect("h1", "windows and timers of gmv paused");
            browser.expect(".node[data-component='gmv']", "paused");

            browser.open(viewer.actuator() + "/topology/ui");
            browser.expect("#summary", "Dead letters waiting49");
            browser.expect("h1", "running");
            browser.click(".node[data-component='total']");
            browser.expect("#scope", "reset at", "done");
        }
    }

    @Test
    void undecodableRecordsTurnTheSpoutRedACommitIsLabelledAndGivingUpWaitsForItsLetter() throws Exception {
        String letters = shop.topics.create(shop.orders + "-dlt", 2);
        try (WebApp app = shop.replica(WRITABLE, SHOWN)) {
            shop.send("a-merchant-with-a-name-that-is-longer-than-a-phone-is-wide", 1);
            browser.open(app.actuator() + "/topology/ui#tab=Tuple+trees");
            browser.click("[data-do='tree']");
            browser.expect("dialog", "State commit", "orders takes the last ack");
            assertThat(browser.number("""
                            Math.max(...[...document.querySelectorAll('.timeline')].map(line =>
                                (line.lastChild.getBoundingClientRect().right - line.getBoundingClientRect().left) / line.offsetWidth))
                            """))
                    .as("how far along the axis the steps reach")
                    .isGreaterThan(0.98);
            assertThat(
                            browser.number(
                                    "Math.max(...[...document.querySelectorAll('.timeline .commit')].map(each => each.offsetWidth))"))
                    .isPositive();
            lookAtEachWidth("steps");
            browser.click("[data-do='close']");

            IntStream.range(0, 20).forEach(i -> shop.topics.send(shop.orders, "key", "not JSON"));
            browser.expect(".node[data-component='orders'] .bad", "failing");
            browser.expect(".figure:has(.bad)", "Failures a second");
            browser.expect("#summary", "Dead letters waiting20");
            browser.openTab("Failures");
            lookAtEachWidth("failures");

            allowWrites(letters, false);
            shop.send("ann", STUCK);
            browser.openTab("Stuck records");
            browser.expect(".sheet", "The bank is closed");
            lookAtEachWidth("stuck");
            browser.operate("[data-operation='give-up']", "retried no more");
            browser.expect("#notices", "Under way", "not written yet", "Cannot write to the topic");
            browser.screenshot("giving-up");
            allowWrites(letters, true);
            browser.expect("#notices .good", "no longer open");
        }
    }

    private void allowWrites(String topic, boolean allowed) throws Exception {
        ConfigEntry size = new ConfigEntry("max.message.bytes", allowed ? "1000000" : "1");
        shop.topics
                .admin()
                .incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(new AlterConfigOp(size, AlterConfigOp.OpType.SET))))
                .all()
                .get();
    }
}
