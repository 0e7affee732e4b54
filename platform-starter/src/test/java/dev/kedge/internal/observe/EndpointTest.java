package dev.kedge.internal.observe;

import static dev.kedge.internal.observe.ObservedApp.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.observe.ObservedApp.Script;
import java.net.http.HttpResponse;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import tools.jackson.databind.JsonNode;

class EndpointTest {

    private static final String ORDERS = "{\"spout\":\"orders\"}";

    /** One order passes, one is refused, and the one at offset 2 is retried without end. */
    private static void sendTrouble(WebApp app) {
        Script script = app.script();
        script.behaviour = (order, tuple) -> {
            if (order.amount() == 13) {
                throw new RetryLaterException("secret outage");
            }
        };
        script.send("secret-merchant", 1);
        script.send("secret-merchant", 0);
        script.send("secret-merchant", 13);
        soon().until(() -> script.finished.get() == 2
                && app.json("/topology").at("/stuck/0/attempt").asInt(0) > 1);
    }

    private static JsonNode where(JsonNode list, String field, String value) {
        return list.valueStream()
                .filter(each -> each.path(field).asString().equals(value))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void byDefaultItDescribesTheGraphAndTheStuckRecordButShowsNoValueAndTakesNoOrder() {
        try (WebApp app =
                WebApp.start("servlet", ObservedApp.class, "spring.jackson.property-naming-strategy=SNAKE_CASE")) {
            sendTrouble(app);

            JsonNode report = app.json("/topology");
            JsonNode edge = where(report.path("edges"), "target", "charge");
            assertThat(edge.path("source").asString()).isEqualTo("check");
            assertThat(edge.path("stream").asString()).isEqualTo("checked");
            assertThat(edge.path("grouping").asString()).isEqualTo("fields");
            assertThat(edge.at("/groupBy/0").asString()).isEqualTo("merchant");
            assertThat(edge.path("acked").asLong()).isEqualTo(1);
            assertThat(edge.path("rate").asDouble()).isPositive();
            assertThat(edge.path("failureRate").asDouble()).isPositive();
            assertThat(edge.path("executeMillis").asDouble()).isPositive();
            assertThat(edge.at("/hotKeys/0/share").asDouble()).isEqualTo(1);
            assertThat(where(report.path("components"), "name", "check")
                            .at("/streams/0/fields")
                            .findValuesAsString("name"))
                    .containsExactly("merchant", "amount", "coupon");
            assertThat(where(report.path("components"), "name", "charge").findValuesAsString("thread"))
                    .containsExactly("kedge-charge-0", "kedge-charge-1");
            assertThat(report.at("/stuck/0/origin/offset").asLong()).isEqualTo(2);
            assertThat(report.at("/stuck/0/component").asString()).isEqualTo("charge");
            assertThat(report.at("/stuck/0/error/type").asString()).isEqualTo(RetryLaterException.class.getName());
            soon().until(() ->
                    !app.json("/topology/history").findValues("p99Millis").isEmpty());

            assertThat(app.json("/topology/lineage").path("failures")).hasSize(2);
            for (String path : List.of("/topology", "/topology/lineage")) {
                assertThat(app.get(path).body()).contains("******").doesNotContain("secret");
            }
            assertThat(report.path("writable").asBoolean()).isFalse();
            assertThat(app.post("/topology/pause", ORDERS).statusCode()).isIn(404, 405);
            assertThat(app.json("/topology").findValue("paused").asBoolean()).isFalse();
            assertThat(app.get("/health/liveness").statusCode()).isEqualTo(200);
            assertThat(app.get("/topology/ui/page.js").statusCode()).isEqualTo(200);
            assertThat(app.get("/topology/ui/other.js").statusCode()).isEqualTo(404);
            assertThat(app.get("/topology/other").statusCode()).isEqualTo(404);
        }
    }

    @Test
    void onWebFluxWithAccessGrantedItServesThePageAndTakesOrdersAndSaysWhyItRefusesOne() {
        try (WebApp app = WebApp.start(
                "reactive",
                ObservedApp.class,
                "management.endpoint.topology.access=unrestricted",
                "management.endpoint.topology.show-values=when-authorized",
                "management.endpoint.topology.roles=OPERATOR")) {
            sendTrouble(app);

            assertThat(app.get("/topology/ui").headers().firstValue("Content-Type"))
                    .hasValue("text/html;charset=UTF-8");
            assertThat(app.get("/topology/ui/cytoscape.min.js").body()).contains("Cytoscape Consortium");
            for (String path : List.of("/topology", "/topology/lineage")) {
                assertThat(app.get(path).body()).contains("******").doesNotContain("secret");
            }
            TopologyWebExtension extension = app.context().getBean(TopologyWebExtension.class);
            assertThat(extension.topology(user("VIEWER")).toString()).doesNotContain("secret");
            assertThat(extension.topology(user("OPERATOR")).toString()).contains("secret-merchant", "secret outage");
            assertThat(extension
                            .part(user("OPERATOR"), "lineage", new Parameters(Map.of()))
                            .getBody()
                            .toString())
                    .contains("No amount for secret-merchant");

            assertThat(app.post("/topology/pause", ORDERS).statusCode()).isEqualTo(200);
            assertThat(app.json("/topology").findValue("paused").asBoolean()).isTrue();
            assertThat(app.post("/topology/resume", ORDERS).statusCode()).isEqualTo(200);
            assertThat(app.json("/topology").findValue("paused").asBoolean()).isFalse();
            assertThat(app.post("/topology/replay", ORDERS).body()).contains("\"replayed\":0");

            assertRefused(app.post("/topology/pause", "{\"spout\":\"ordrs\"}"), "no spout 'ordrs'");
            assertRefused(app.post("/topology/restart", ORDERS), "pause, resume, give-up and replay");
            for (String operation : List.of("pause", "resume", "replay", "discard")) {
                assertRefused(
                        app.post("/topology/" + operation, "{\"spout\":\"orders\",\"offset\":1}"),
                        "no parameter 'offset'");
                assertRefused(app.post("/topology/" + operation + "?dryrun=true", ORDERS), "no parameter 'dryrun'");
            }
            assertRefused(app.post("/topology/pause?dryRun=yes", ORDERS), "true or false");
            assertRefused(app.post("/topology/pause", "{}"), "'spout' is missing");
            assertThat(app.post("/topology/pause?dryRun=true", ORDERS).body()).contains("will take in nothing more");
            assertThat(app.json("/topology").findValue("paused").asBoolean()).isFalse();
            assertRefused(app.post("/topology/give-up", ORDERS), "partition and offset");
            assertRefused(
                    app.post("/topology/give-up", "{\"spout\":\"orders\",\"partition\":0,\"offset\":0}"),
                    "no open tree");
            assertThat(app.post(
                                    "/topology/give-up",
                                    "{\"spout\":\"orders\",\"topic\":null,\"partition\":0,\"offset\":2}")
                            .statusCode())
                    .isEqualTo(200);
            app.script().awaitFinished();
            assertThat(app.json("/topology").findValue("deadLettered").asLong()).isEqualTo(2);
        }
    }

    static void assertRefused(HttpResponse<String> response, String reason) {
        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).contains(reason);
    }

    private static SecurityContext user(String heldRole) {
        return new SecurityContext() {
            @Override
            public @Nullable Principal getPrincipal() {
                return () -> "ann";
            }

            @Override
            public boolean isUserInRole(String role) {
                return role.equals(heldRole);
            }
        };
    }
}
