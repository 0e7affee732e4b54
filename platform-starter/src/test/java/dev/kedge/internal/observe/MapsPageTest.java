package dev.kedge.internal.observe;

import static dev.kedge.internal.observe.KafkaShop.SHOWN;
import static dev.kedge.internal.observe.KafkaShop.WRITABLE;
import static dev.kedge.internal.observe.ObservedApp.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Merge;
import dev.kedge.Pane;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.observe.KafkaShop.Order;
import dev.kedge.testbed.Topics;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.openqa.selenium.Keys;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Maps, sessions, joins and calendars in the endpoint, the meters and the page, on a broker and a database. */
@EnabledIf("dev.kedge.testbed.PostgresServer#available")
class MapsPageTest {

    private static final String MARKUP = "<b id=\"made\">Fish & Chips</b>";

    private final KafkaShop shop = new KafkaShop(Amounts.class, Visits.class, Days.class, Pairs.class);

    @Bolt("amounts")
    static class Amounts {
        @Input(from = "orders", groupBy = "merchant")
        void add(Order order, StateMap<Long, String> amounts) {
            amounts.put(order.amount(), order.merchant());
        }
    }

    abstract static class Summing {
        @Input(from = "orders", groupBy = "merchant")
        void add(Order order, State<Long> sum) {
            sum.set(sum.orElse(0L) + order.amount());
        }

        @WindowEnd
        void end(Pane<String, Long> pane) {}
    }

    @Bolt("visits")
    @Windowed(gap = "30m", lateness = "1m")
    static class Visits extends Summing {
        @Merge
        Long merge(Long earlier, Long later) {
            return earlier + later;
        }
    }

    @Bolt("days")
    @Windowed(size = "1d", zone = "Europe/Berlin", lateness = "1m")
    static class Days extends Summing {}

    @Bolt("pairs")
    static class Pairs {
        @Input(from = "orders", groupBy = "merchant")
        @Input(from = "check", groupBy = "merchant")
        @Join(within = "10m", lateness = "1m")
        void match(Order order, Order checked) {}
    }

    private WebApp startWithALargeMap() {
        WebApp app = shop.replica(WRITABLE, SHOWN, "kedge.idle-timeout=1s");
        shop.topics.sendAll(LongStream.range(100, 170)
                .mapToObj(amount -> Topics.record(
                        shop.orders, MARKUP, JsonMapper.shared().writeValueAsString(new Order(MARKUP, amount))))
                .toList());
        return app;
    }

    private static JsonNode state(WebApp app, String bolt, String more) {
        return app.json("/topology/state?bolt=" + bolt + "&key=" + URLEncoder.encode(MARKUP, UTF_8) + more);
    }

    private static void awaitAll(WebApp app) {
        soon().until(() -> state(app, "pairs", "&limit=500").path("entries").size() == 141
                && state(app, "amounts", "&limit=500").path("entries").size() == 71
                && state(app, "visits", "").toString().contains("9415"));
    }

    @Test
    void theEndpointPagesThroughAMapAndTheMetersCoverEachBolt() {
        try (WebApp app = startWithALargeMap()) {
            awaitAll(app);
            JsonNode first = state(app, "amounts", "");
            JsonNode second =
                    state(app, "amounts", "&after=" + first.path("next").asString());

            assertThat(first.findValuesAsString("kind")).hasSize(51).startsWith("map", "entry");
            assertThat(second.findValuesAsString("name"))
                    .hasSize(20)
                    .startsWith("150")
                    .endsWith("169");
            assertThat(second.hasNonNull("next")).isFalse();
            assertThat(app.get("/topology/state?bolt=amounts&key=a&after=x").statusCode())
                    .isEqualTo(400);

            MeterRegistry meters = app.context().getBean(MeterRegistry.class);
            List<String> timed = List.of("visits", "days", "pairs");
            soon().untilAsserted(() -> assertThat(timed)
                    .allMatch(bolt -> meters.get("kedge.watermark.lag")
                                    .tag("component", bolt)
                                    .gauge()
                                    .value()
                            > 0));
            for (int partition = 0; partition < 2; partition++) {
                long longAgo = System.currentTimeMillis() - Duration.ofDays(3).toMillis();
                byte[] order = JsonMapper.shared().writeValueAsBytes(new Order("late", 1));
                shop.topics.sendAll(List.of(new ProducerRecord<>(shop.orders, partition, longAgo, null, order)));
            }
            soon().untilAsserted(() -> assertThat(timed)
                    .map(bolt -> count(meters, "kedge.tuples.late", bolt))
                    .containsExactly(2.0, 2.0, 4.0));
            assertThat(List.of("amounts", "visits", "days", "pairs"))
                    .allMatch(bolt -> count(meters, "kedge.state.commit.tuples", bolt) >= 70
                            && count(meters, "kedge.state.commit.values", bolt) > 0);

            assertThat(app.post(
                                    "/topology/clear-state",
                                    JsonMapper.shared().writeValueAsString(Map.of("bolt", "amounts", "key", MARKUP)))
                            .body())
                    .contains("\"cleared\":1");
            assertThat(state(app, "amounts", "").path("entries")).isEmpty();
        }
    }

    private static double count(MeterRegistry meters, String name, String bolt) {
        return meters.get(name).tag("component", bolt).functionCounters().stream()
                .mapToDouble(FunctionCounter::count)
                .sum();
    }

    @Test
    @Tag("slow")
    @EnabledIf(
            value = "dev.kedge.internal.observe.Browser#available",
            disabledReason = "needs chromium and chromium-driver")
    void thePageNamesEachKindOfBoltAndOpensWhatAKeyHolds() throws IOException {
        try (WebApp app = startWithALargeMap();
                Browser browser = new Browser()) {
            awaitAll(app);
            browser.open(app.actuator() + "/topology/ui#component=amounts&tab=State");
            browser.expect(".node[data-component='visits']", "sessions");
            browser.expect(".node[data-component='days']", "calendar");
            browser.expect(".node[data-component='pairs']", "join");

            browser.click("[data-do='lookUp']");
            browser.expect("tbody", "entry", "149", MARKUP);
            assertThat(browser.all("tbody tr")).hasSize(51);
            browser.screenshot("map");
            browser.click("[data-direction='next']");
            soon().until(() -> browser.all("tbody tr").size() == 20);

            browser.click(".node[data-component='pairs']");
            browser.expect("#scope", "a join within 10m");
            browser.type("[name='key']", MARKUP, Keys.ENTER);
            browser.expect("table", "Input", "Event time", "tuple", "orders");
            browser.screenshot("join");
            browser.resize(390);
            soon().until(() ->
                    browser.number("document.documentElement.scrollWidth - document.documentElement.clientWidth") <= 1);
            browser.resize(1440);

            browser.click(".node[data-component='visits']");
            browser.expect("#scope", "sessions with a gap of 30m");
            browser.click("[data-do='lookUp']");
            browser.expect("tbody", "9415");
            browser.operate("[data-operation='clear-state']", "its open sessions");
            browser.expect(".sheet", "visits holds nothing for this key");
            assertThat(browser.complaints()).isEmpty();
        }
    }

    @Test
    void aMapStopsStartUpWhileItsTableIsMissing() {
        try (WebApp app = shop.replica()) {
            new JdbcTemplate(app.context().getBean(DataSource.class)).execute("drop table kedge_entry");
        }

        assertThatThrownBy(shop::replica).hasStackTraceContaining("needs the table kedge_entry");
    }
}
