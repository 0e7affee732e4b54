package dev.kedge.deploy;

import dev.kedge.testbed.Scratch;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The objects that the chart renders for the release "shop" in the namespace "prod". */
record Release(List<JsonNode> objects) {
    static final YAMLMapper YAML = new YAMLMapper();

    /** Renders with these values on top of the named sets in {@code helm/ci}. Fails with Helm's message. */
    static Release render(String values, String... valueSets) {
        try (Scratch scratch = Scratch.create("kedge-values-")) {
            List<String> command = new ArrayList<>(List.of("helm", "template", "shop", "helm", "--namespace=prod"));
            for (String set : valueSets) {
                command.add("--values=helm/ci/" + set + "-values.yaml");
            }
            command.add("--values=" + Program.write(scratch.resolve("values.yaml"), values));
            return new Release(documents(new Program(command).awaitSuccess()));
        }
    }

    static List<JsonNode> documents(String yaml) {
        return YAML.readerFor(JsonNode.class).<JsonNode>readValues(yaml).readAll();
    }

    /** The element of a Kubernetes list that has this name. */
    static JsonNode named(JsonNode list, String name) {
        return list.valueStream()
                .filter(element -> element.path("name").asString().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("Nothing is named " + name + " in " + list));
    }

    List<String> kinds() {
        return objects.stream().map(object -> object.path("kind").asString()).toList();
    }

    JsonNode object(String kind, String name) {
        return objects.stream()
                .filter(object -> object.path("kind").asString().equals(kind))
                .filter(object -> object.at("/metadata/name").asString().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No " + kind + " named " + name + " among " + kinds()));
    }

    JsonNode spec(String kind) {
        return object(kind, "shop").required("spec");
    }

    JsonNode pod() {
        return spec("Deployment").requiredAt("/template/spec");
    }

    JsonNode container() {
        return pod().requiredAt("/containers/0");
    }
}
