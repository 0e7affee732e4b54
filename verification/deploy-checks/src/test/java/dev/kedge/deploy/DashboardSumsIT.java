package dev.kedge.deploy;

import static dev.kedge.deploy.Release.YAML;

import dev.kedge.testbed.Scratch;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class DashboardSumsIT {
    private static final Map<String, String> VARIABLES = Map.of(
            "job",
            "prod/shop",
            "instance",
            ".+",
            "component",
            "etl",
            "task",
            ".+",
            "__rate_interval",
            "4m",
            "__range",
            "4m");

    @Test
    void panelsAreRightOverReplicasThatDiffer() {
        JsonNode cases = YAML.readTree(Path.of("verification/deploy-checks/src/test/resources/dashboards-test.yaml"));
        for (JsonNode each : cases.findParents("panel")) {
            ObjectNode test = (ObjectNode) each;
            String panel = test.remove("panel").asString();
            String expression = Dashboard.named(test.remove("dashboard").asString()).queries().stream()
                    .filter(query -> query.panel().equals(panel))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError("No panel is titled " + panel))
                    .expression();
            // promtool compares exactly, so the answers are rounded to thousandths.
            test.put("expr", "round(" + Dashboard.interpolate(expression, VARIABLES) + ", 0.001)");
            test.put("eval_time", "5m");
        }

        try (Scratch scratch = Scratch.create("kedge-dashboards-")) {
            String file = Program.write(scratch.resolve("test.yaml"), YAML.writeValueAsString(cases));
            Program.run("promtool", "test", "rules", file);
        }
    }
}
