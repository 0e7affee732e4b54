package dev.kedge.deploy;

import static dev.kedge.testbed.Loopback.HOST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kedge.deploy.Dashboard.Query;
import dev.kedge.testbed.Loopback;
import dev.kedge.testbed.PostgresServer;
import dev.kedge.testbed.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The example's image, run as the chart describes it, against a real broker, database and Prometheus. */
class RunningExampleIT {
    private static final SecuredBroker kafka = SecuredBroker.start();
    private static final Topics topics = kafka.broker().topics();

    private final String databaseUrl = PostgresServer.shared().newDatabase().replaceFirst("\\?.*", "");
    private final AtomicInteger sent = new AtomicInteger();

    @AfterAll
    static void stopTheBroker() {
        kafka.close();
    }

    @Test
    void theImageRunsAsAUserThatKubernetesCanTellIsNotRoot() {
        String image = Release.render("").container().get("image").asString();

        assertThat(Pod.imageConfig(image).path("User").asString()).matches("[1-9][0-9]*:[1-9][0-9]*");
    }

    @Test
    void aSinglePodPassesItsProbesKeepsActuatorOffTheServiceAndStopsInGoodOrder() {
        try (Pod pod = start("single", "{bootstrapServers: '" + kafka.broker().bootstrapServers() + "'}", "default")) {
            pod.awaitProbes();
            sendASecondOfEvents();
            patiently()
                    .untilAsserted(() ->
                            assertThat(topics.lag("single.orders", "orders")).isZero());

            assertThat(pod.port("management").get("/actuator/topology").statusCode())
                    .isEqualTo(200);
            assertThat(pod.port("http").get("/actuator/health").statusCode()).isEqualTo(404);
            assertThat(pod.terminate())
                    .contains("-XX:MaxRAMPercentage", "Graceful shutdown complete", "Shutdown completed")
                    .doesNotContain(" ERROR ");
        }
    }

    @Test
    void twoSecuredReplicasFeedEveryPanelAndEveryAlert() {
        String login = "{bootstrapServers: '" + kafka.broker().saslBootstrapServers() + "', sasl: {mechanism: %s}}";
        try (Pod first = start("shop", login.formatted("SCRAM-SHA-512"), "secured", "monitored");
                Pod second = start("shop", login.formatted("PLAIN"), "secured", "monitored");
                Prometheus prometheus = new Prometheus(List.of(first, second))) {
            first.awaitProbes();
            second.awaitProbes();
            patiently()
                    .failFast(prometheus::assertAlive)
                    .untilAsserted(() -> assertThat(prometheus.targets()).containsExactly("up", "up"));

            patiently().untilAsserted(() -> {
                sendASecondOfEvents();
                assertThat(prometheus.labelValues("kedge_trees_total{spout='orders'} > 0", "instance"))
                        .as("replicas that finished orders")
                        .hasSize(2);
                assertThat(Dashboard.files().stream()
                                .map(Dashboard::read)
                                .flatMap(each -> emptyPanels(each, prometheus)))
                        .as("panels with no data")
                        .isEmpty();
            });
            for (JsonNode rule : first.release().spec("PrometheusRule").findParents("alert")) {
                assertNamesExist(rule.get("expr").asString(), prometheus);
            }
            patiently().untilAsserted(() -> {
                assertThat(prometheus.value("sum(kedge_source_lag)")).isZero();
                assertThat(prometheus.value("sum(kedge_trees_total{spout!~'__.*', outcome=~'acked|dead_lettered'})"))
                        .isGreaterThanOrEqualTo(sent.get());
            });
        }
    }

    /** Beyond the value sets, only what points the pod at this test's servers and keeps it on loopback. */
    private Pod start(String name, String kafkaValues, String... valueSets) {
        String values =
                """
                kafka: %s
                database: {url: "%s", existingSecret: shop-database}
                containerPorts: {http: %d, management: %d}
                config: {kedge.name: %s, server.address: %s, management.server.address: %s}
                """.formatted(kafkaValues, databaseUrl, Loopback.freePort(), Loopback.freePort(), name, HOST, HOST);
        Map<String, Map<String, String>> secrets = new HashMap<>(kafka.secrets());
        secrets.put("shop-database", Map.of("username", PostgresServer.USER, "password", PostgresServer.PASSWORD));
        return new Pod(Release.render(values, valueSets), secrets);
    }

    /** From the script that feeds the Compose file's shop. */
    private void sendASecondOfEvents() {
        List<String> events = Program.run("grafana/events", "60", "1").lines().toList();
        for (String topic : List.of("orders", "refunds")) {
            topics.sendAll(events.stream()
                    .map(event -> Topics.record(topic, event, event))
                    .toList());
            sent.addAndGet(events.size());
        }
    }

    /** A panel must have data, with the labels that its legend names, for some choice of the variables. */
    private static Stream<Query> emptyPanels(Dashboard dashboard, Prometheus prometheus) {
        List<Map<String, String>> choices = choices(dashboard, prometheus);
        return dashboard.queries().stream()
                .filter(query -> choices.stream().noneMatch(variables -> {
                    List<String> labels = groups("\\{\\{(\\w+)}}", query.legend());
                    return prometheus.query(Dashboard.interpolate(query.expression(), variables)).stream()
                            .anyMatch(series ->
                                    series.get("metric").propertyNames().containsAll(labels));
                }));
    }

    /** Every setting of the variables that Grafana would offer, with "All" where there is one. */
    private static List<Map<String, String>> choices(Dashboard dashboard, Prometheus prometheus) {
        List<Map<String, String>> choices = List.of(Map.of("__rate_interval", "1m", "__range", "1h"));
        for (JsonNode variable : dashboard.variables()) {
            List<Map<String, String>> longer = new ArrayList<>();
            for (Map<String, String> earlier : choices) {
                String query = Dashboard.interpolate(variable.get("query").asString(), earlier);
                List<String> values = prometheus.labelValues(
                        groups("^label_values\\((.*), \\w+\\)$", query).get(0),
                        groups(", (\\w+)\\)$", query).get(0));
                assertThat(values).as(query).isNotEmpty();
                for (String value : variable.has("allValue")
                        ? List.of(variable.get("allValue").asString())
                        : values) {
                    Map<String, String> choice = new HashMap<>(earlier);
                    choice.put(variable.get("name").asString(), value);
                    longer.add(choice);
                }
            }
            choices = longer;
        }
        return choices;
    }

    /** An alert that is quiet returns nothing, just like one with a misspelt name. So its parts are asked one by one. */
    private static void assertNamesExist(String expression, Prometheus prometheus) {
        List<String> labels = new ArrayList<>();
        for (String selector : groups("(\\w+\\{[^}]*})", expression)) {
            List<JsonNode> series = prometheus.query(selector);
            assertThat(series).as(selector).isNotEmpty();
            labels.addAll(series.get(0).get("metric").propertyNames());
        }
        for (String grouping : groups("(?:by|on) \\(([^)]*)\\)", expression)) {
            assertThat(labels).as(expression).contains(grouping.split(", "));
        }
    }

    private static List<String> groups(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(2)).pollInSameThread().pollInterval(Duration.ofMillis(250));
    }
}
