package dev.kedge.deploy;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A dashboard's queries. */
record Dashboard(JsonNode json) {
    private static final Path DIRECTORY = Path.of("grafana/dashboards");
    private static final Pattern VARIABLE = Pattern.compile("\\$(\\w+)");

    record Query(String panel, String expression, String legend) {}

    static List<Path> files() {
        return Stream.of(DIRECTORY.toFile().listFiles()).map(File::toPath).toList();
    }

    static Dashboard read(Path file) {
        return new Dashboard(JsonMapper.shared().readTree(file));
    }

    static Dashboard named(String uid) {
        return read(DIRECTORY.resolve(uid + ".json"));
    }

    /** Fills in variables, as Grafana does before it sends a query. */
    static String interpolate(String expression, Map<String, String> variables) {
        return VARIABLE.matcher(expression)
                .replaceAll(use -> Matcher.quoteReplacement(
                        Objects.requireNonNull(variables.get(use.group(1)), "No variable " + use.group())));
    }

    List<Query> queries() {
        return json.findParents("targets").stream()
                .flatMap(panel -> panel.get("targets")
                        .valueStream()
                        .map(target -> new Query(
                                panel.get("title").asString(),
                                target.required("expr").asString(),
                                target.required("legendFormat").asString())))
                .toList();
    }

    /** The variables that Prometheus fills, each after those it depends on. */
    List<JsonNode> variables() {
        return json.at("/templating/list")
                .valueStream()
                .filter(variable -> variable.get("type").asString().equals("query"))
                .toList();
    }
}
