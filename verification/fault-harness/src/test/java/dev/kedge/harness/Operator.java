package dev.kedge.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.testbed.BootProcess;
import dev.kedge.testbed.Scrape;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What an operator sees of a replica, and does to it, over HTTP. */
record Operator(BootProcess replica) {
    private static final String TOPOLOGY = "/actuator/topology";
    private static final JsonMapper JSON = JsonMapper.shared();

    /** The tags whose values are Kedge's own words, which queries select by. */
    private static final List<String> FIXED_TAGS = List.of("outcome", "reason");

    JsonNode operate(String operation, String spout) {
        HttpResponse<String> answer = post(operation, spout);
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
        return JSON.readTree(answer.body());
    }

    /** A line for each metric with its tags, and for each value of a fixed tag. */
    Set<String> metrics() {
        Set<String> lines = new TreeSet<>();
        for (Scrape.Sample sample : replica.scrape().samples()) {
            if (sample.name().startsWith("kedge_")) {
                lines.add(sample.name() + new TreeSet<>(sample.labels().keySet()));
                FIXED_TAGS.stream()
                        .filter(sample.labels()::containsKey)
                        .forEach(tag -> lines.add(sample.name() + " " + tag + "="
                                + sample.labels().get(tag)));
            }
        }
        return lines;
    }

    /** A line for each route with its status, and for each top-level field of its answer. Changes nothing that lasts. */
    Set<String> routes() {
        Set<String> lines = new TreeSet<>();
        for (String path : List.of(
                TOPOLOGY,
                TOPOLOGY + "/lineage",
                TOPOLOGY + "/history",
                TOPOLOGY + "/ui",
                "/actuator/health/liveness",
                "/actuator/health/readiness")) {
            describe("GET " + path, replica.get(path), lines);
        }
        for (String operation : List.of("pause", "resume")) {
            describe("POST " + operation, post(operation, Event.ORDERS), lines);
        }
        // With no record named it is refused, as an unknown operation is, but for another reason.
        if (!post("give-up", Event.ORDERS)
                .body()
                .equals(post("unknown", Event.ORDERS).body().replace("unknown", "give-up"))) {
            lines.add("POST give-up is known");
        }
        return lines;
    }

    private HttpResponse<String> post(String operation, String spout) {
        return replica.post(TOPOLOGY + "/" + operation, JSON.writeValueAsString(Map.of("spout", spout)));
    }

    private static void describe(String route, HttpResponse<String> answer, Set<String> lines) {
        lines.add(route + " answers " + answer.statusCode());
        if (answer.headers().firstValue("Content-Type").orElse("").contains("json")) {
            JSON.readTree(answer.body()).propertyNames().forEach(field -> lines.add(route + " has " + field));
        }
    }
}
