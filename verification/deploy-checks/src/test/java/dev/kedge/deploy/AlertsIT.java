package dev.kedge.deploy;

import static dev.kedge.deploy.Release.YAML;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.testbed.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AlertsIT {
    private static final Path RULES = Path.of("helm/files/alerts.yaml");
    private static final Path CASES = Path.of("verification/deploy-checks/src/test/resources/alerts-test.yaml");

    private final Map<String, JsonNode> rules = byName(YAML.readTree(RULES));

    @Test
    void theAlertsFireWhenTheyShouldBothPlainAndAsTheChartInstallsThem() {
        String installed =
                YAML.writeValueAsString(Release.render("", "monitored").spec("PrometheusRule"));
        assertThat(installed).doesNotContain("job!=");

        for (String text : List.of(Program.read(RULES), installed)) {
            try (Scratch scratch = Scratch.create("kedge-alerts-")) {
                Program.write(scratch.resolve("alerts.yaml"), text);
                Program.run(
                        "promtool", "test", "rules", Program.write(scratch.resolve("test.yaml"), Program.read(CASES)));
            }
        }
    }

    @Test
    void everyAlertHasACaseThatFiresOneThatDoesNotAndARunbookSection() {
        List<JsonNode> cases = YAML.readTree(CASES).findParents("alertname");
        String runbook = Program.read(Path.of("docs/runbook.md"));

        assertThat(rules.keySet()).isNotEmpty().allSatisfy(alert -> {
            assertThat(cases)
                    .filteredOn(each -> each.get("alertname").asString().equals(alert))
                    .extracting(each -> each.path("exp_alerts").isEmpty())
                    .contains(true, false);
            assertThat(runbook).contains("\n## " + alert + "\n");
        });
    }

    @Test
    void theChartCanNarrowAndRetuneEveryAlert() {
        JsonNode tunable = YAML.readTree(Path.of("helm/values.schema.json"))
                .requiredAt("/properties/prometheusRule/properties/alerts/propertyNames/enum");

        assertThat(tunable).extracting(JsonNode::asString).containsExactlyInAnyOrderElementsOf(rules.keySet());
        assertThat(rules.values())
                .extracting(rule -> rule.get("expr").asString().strip())
                .allSatisfy(expression -> assertThat(expression)
                        .containsPattern(" > [0-9.]+$")
                        .doesNotContainPattern("kedge_\\w++(?!\\{job!=\"\")"));
    }

    @Test
    void valuesRetuneAndDropSingleAlerts() {
        Map<String, JsonNode> tuned = byName(Release.render("""
                prometheusRule:
                  runbookUrl: https://wiki.example/kedge
                  alerts:
                    KedgeLagGrowing: {threshold: 5000000, for: 1h, labels: {team: shop}}
                    KedgeCommitStuck: {threshold: 0}
                    KedgeTaskSkew: {enabled: false}
                """, "monitored").spec("PrometheusRule"));
        JsonNode lag = tuned.get("KedgeLagGrowing");

        assertThat(tuned).hasSize(rules.size() - 1).doesNotContainKey("KedgeTaskSkew");
        assertThat(tuned.get("KedgeCommitStuck").get("expr").asString()).endsWith(") > 0");
        assertThat(lag.get("expr").asString()).contains(") > 0\n").endsWith(") > 5000000");
        assertThat(lag.get("for").asString()).isEqualTo("1h");
        assertThat(lag.get("labels")).isEqualTo(YAML.readTree("{severity: warning, team: shop}"));
        assertThat(lag.at("/annotations/runbook_url").asString())
                .isEqualTo("https://wiki.example/kedge#kedgelaggrowing");
    }

    private static Map<String, JsonNode> byName(JsonNode file) {
        return file.findParents("alert").stream()
                .collect(toMap(rule -> rule.get("alert").asString(), rule -> rule));
    }
}
