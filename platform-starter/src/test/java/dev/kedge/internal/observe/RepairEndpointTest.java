package dev.kedge.internal.observe;

import static dev.kedge.internal.observe.EndpointTest.assertRefused;
import static dev.kedge.internal.observe.KafkaShop.REFUSED;
import static dev.kedge.internal.observe.KafkaShop.SHOWN;
import static dev.kedge.internal.observe.KafkaShop.WRITABLE;
import static dev.kedge.internal.observe.ObservedApp.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.internal.observe.KafkaShop.Order;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@EnabledIf(value = "dev.kedge.testbed.PostgresServer#available", disabledReason = "needs PostgreSQL")
@ExtendWith(OutputCaptureExtension.class)
@Tag("slow")
class RepairEndpointTest {

    private static final String LETTERS = "/topology/dead-letters?spout=orders";

    private final KafkaShop shop = new KafkaShop(Price.class, Bill.class);

    /** Until it is mended, it gives one merchant a price that the bill refuses. */
    @Bolt("price")
    static class Price {
        private final AtomicBoolean mended;

        Price(AtomicBoolean mended) {
            this.mended = mended;
        }

        @Input(from = "orders", groupBy = "merchant")
        @Idempotent
        Order price(Order order) {
            return order.merchant().equals("unlucky") && !mended.get() ? new Order("unlucky", -order.amount()) : order;
        }
    }

    @Bolt("bill")
    static class Bill {
        static final Queue<Order> BILLED = new ConcurrentLinkedQueue<>();

        @Input(from = "price")
        void bill(Order order) {
            if (order.amount() < 0) {
                throw new NonRetryableException("A negative price");
            }
            BILLED.add(order);
        }
    }

    private static JsonNode write(WebApp app, String operation, Map<String, ?> parameters) {
        String answer = app.post("/topology/" + operation, JsonMapper.shared().writeValueAsString(parameters))
                .body();
        assertThat(answer).doesNotContain("\"error\"");
        return JsonMapper.shared().readTree(answer);
    }

    private static List<String> keys(WebApp app, String query) {
        return app.json(LETTERS + query).path("letters").findValuesAsString("key");
    }

    private static List<String> total(WebApp app, String key) {
        return app.json("/topology/state?bolt=total&key=" + key).findValuesAsString("value");
    }

    private static String next(JsonNode page) {
        return "&after=" + URLEncoder.encode(page.path("next").asString(), StandardCharsets.UTF_8);
    }

    @Test
    void lettersAreListedFilteredAndPreviewedAndOnlyThoseThatWereMeantAreReplayedOrDiscarded(CapturedOutput log) {
        try (WebApp app = shop.replica(WRITABLE, SHOWN)) {
            List<String> merchants = List.of("ann", "bob", "secret");
            for (String merchant : merchants) {
                shop.send(merchant, REFUSED);
                soon().until(() -> keys(app, "").contains(merchant));
            }
            JsonNode first = app.json(LETTERS + "&limit=2");
            JsonNode bob = first.at("/letters/1");
            assertThat(first.findValuesAsString("key")).containsExactly("ann", "bob");
            assertThat(keys(app, next(first))).containsExactly("secret");
            assertThat(bob.path("component").asString()).isEqualTo("check");
            assertThat(bob.path("error").asString()).contains("No credit for bob");
            assertThat(bob.path("value").asString()).isEqualTo("Order[merchant=bob, amount=13]");
            assertThat(bob.at("/origin/topic").asString()).isEqualTo(shop.orders);
            assertThat(keys(app, "&error=FOR+BOB")).containsExactly("bob");
            assertThat(keys(app, "&key=an")).isEmpty();
            assertThat(keys(app, "&component=total")).isEmpty();
            assertThat(keys(app, "&component=check&exception=NonRetryable")).isEqualTo(merchants);
            assertThat(keys(app, "&since=" + bob.path("time").asString())).containsExactly("bob", "secret");
            assertThat(keys(app, "&before=" + bob.path("time").asString())).containsExactly("ann");

            // Each of these would otherwise be read as no filter at all.
            assertRefused(
                    app.post("/topology/discard", "{\"spout\":\"orders\",\"keys\":\"ann\"}"), "no parameter 'keys'");
            assertRefused(app.post("/topology/discard", "{\"spout\":\"orders\",\"key\":null}"), "'key' is empty");
            assertRefused(app.post("/topology/discard", "{\"spout\":\"orders\",\"ids\":\"\"}"), "'ids' is empty");
            assertRefused(app.post("/topology/discard", "{\"spout\":\"orders\",\"ids\":\",\"}"), "empty item");
            assertRefused(app.post("/topology/replay", "{\"spout\":\"orders\",\"runAgain\":\"check\"}"), "check");
            assertRefused(app.get(LETTERS + "&since=yesterday"), "a time such as");
            assertRefused(app.get(LETTERS + "&limit=501"), "from 1 to 500");
            assertRefused(app.get(LETTERS + "&after=nonsense"), "cursor");

            JsonNode preview = write(app, "discard", Map.of("spout", "orders", "key", "secret", "dryRun", true));
            assertThat(preview.path("preview").asString()).startsWith("1 dead letter of 'orders' will be discarded");
            shop.send("secret", REFUSED);
            soon().until(() -> keys(app, "").size() == 4);
            String before = preview.at("/parameters/before").asString();
            assertThat(write(app, "discard", Map.of("spout", "orders", "key", "secret", "before", before))
                            .path("discarded")
                            .asLong())
                    .isEqualTo(1);
            assertThat(log.getOut()).contains("asks for discard {before=" + before + ", key=******, spout=orders}");

            shop.mended.set(true);
            assertThat(write(
                                    app,
                                    "replay",
                                    Map.of(
                                            "spout",
                                            "orders",
                                            "ids",
                                            bob.path("id").asString()))
                            .path("replayed")
                            .asLong())
                    .isEqualTo(1);
            soon().until(() -> total(app, "bob").equals(List.of("13")));
            assertThat(keys(app, "")).containsExactly("ann", "secret");
            soon().until(() ->
                    app.json("/topology").findValues("waiting").stream().anyMatch(count -> count.asLong() == 2));
        }
    }

    @Test
    void aMendedBoltIsRunAgainForItsLetter() {
        try (WebApp app = shop.replica(WRITABLE)) {
            shop.send("unlucky", 100);
            soon().until(() -> keys(app, "&component=bill").size() == 1);
            shop.mended.set(true);

            assertRefused(app.post("/topology/replay?spout=orders&runAgain=total&dryRun=true", "{}"), "total");
            assertThat(write(app, "replay", Map.of("spout", "orders", "runAgain", "price", "dryRun", true))
                            .path("preview")
                            .asString())
                    .contains("1 dead letter", "called anew", "price");
            assertThat(keys(app, "")).hasSize(1);
            write(app, "replay", Map.of("spout", "orders", "runAgain", "price"));
            soon().until(() -> Bill.BILLED.contains(new Order("unlucky", 100)));
        }
    }

    @Test
    void stateIsListedInPagesAndOneKeyIsCleared(CapturedOutput log) {
        try (WebApp app = shop.replica(WRITABLE, SHOWN)) {
            List<String> merchants = List.of("ann", "bob", "secret");
            merchants.forEach(merchant -> shop.send(merchant, 5));
            soon().until(() ->
                    app.json("/topology/state?bolt=total").path("entries").size() == 3);
            JsonNode first = app.json("/topology/state?bolt=total&limit=2");
            assertThat(first.path("entries")).hasSize(2);
            assertThat(app.json("/topology/state?bolt=total" + next(first)).path("entries"))
                    .hasSize(1);
            assertRefused(app.get("/topology/state?bolt=check"), "check");
            assertRefused(app.post("/topology/reset?bolts=total", "{}"), "needs 'since'");
            assertRefused(
                    app.post("/topology/reset?bolts=total&since=2020-01-01T00:00:00Z&key=ann", "{}"),
                    "no parameter 'key'");
            assertRefused(app.post("/topology/clear-state", "{\"bolt\":\"total\"}"), "'key' is missing");

            assertThat(write(app, "clear-state", Map.of("bolt", "total", "key", "secret", "dryRun", true))
                            .path("count")
                            .asLong())
                    .isEqualTo(1);
            assertThat(total(app, "secret")).containsExactly("5");
            write(app, "clear-state", Map.of("bolt", "total", "key", "secret"));
            assertThat(total(app, "secret")).isEmpty();
            assertThat(total(app, "bob")).containsExactly("5");
            assertThat(log.getOut())
                    .contains("asks for clear-state {bolt=total, key=******}")
                    .doesNotContain("secret");
        }
    }

    @Test
    void whileValuesAreHiddenNoAnswerDependsOnThem() {
        try (WebApp app = shop.replica(WRITABLE)) {
            shop.send("secret", 5, REFUSED);
            soon().until(() -> !keys(app, "").isEmpty());

            assertThat(app.get(LETTERS).body())
                    .contains("NonRetryableException", "******")
                    .doesNotContain("secret");
            assertThat(keys(app, "&exception=NonRetryable")).hasSize(1);
            assertThat(keys(app, "&exception=secret")).isEmpty();
            for (String path : List.of(
                    LETTERS + "&key=secret",
                    LETTERS + "&error=secret",
                    "/topology/state?bolt=total",
                    "/topology/state?bolt=total&key=secret")) {
                assertRefused(app.get(path), "show-values");
            }
            for (String path : List.of(
                    "replay?spout=orders&key=secret",
                    "discard?spout=orders&error=secret&dryRun=true",
                    "clear-state?bolt=total&key=secret&dryRun=true")) {
                assertRefused(app.post("/topology/" + path, "{}"), "show-values");
            }
            assertThat(write(app, "discard", Map.of("spout", "orders", "component", "check"))
                            .path("discarded")
                            .asLong())
                    .isEqualTo(1);
        }
    }
}
