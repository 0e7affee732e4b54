package dev.kedge.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The names and defaults that japicmp cannot see. Each is a line of text, and every line of the release must remain. */
class ReleasedDefaultsIT {
    private static final JsonMapper JSON = JsonMapper.shared();

    @Test
    void annotationsKeepTheirDefaultsTargetsAndRetention() throws Exception {
        assertKept(annotations(Build.released()), annotations(Build.current()), "@Bolt.parallelism = [1]");
    }

    @Test
    void propertiesKeepTheirNamesAndDefaults() {
        assertKept(properties(Build.released()), properties(Build.current()), "kedge.hops.partitions = 24");
    }

    @Test
    void helmValuesKeepTheirDefaults() throws IOException {
        assertKept(helmDefaults(Build.released()), helmDefaults(Build.current()), ".replicaCount = 1");
    }

    @Test
    void theChartsSchemaKeepsItsNamesAndChoices() {
        assertKept(helmChoices(Build.released()), helmChoices(Build.current()), ".image.pullPolicy may be \"Never\"");
    }

    /** @param sample a line of the release, which shows that its lines were found */
    static void assertKept(Set<String> released, Set<String> current, String sample) {
        assertThat(released).contains(sample);
        assertThat(released.stream().filter(line -> !current.contains(line)))
                .as("what the release has, and this build has changed or lost")
                .isEmpty();
    }

    private static Set<String> annotations(Build build) throws IOException, ClassNotFoundException {
        Path starter = build.classes("platform-starter");
        Path testKit = build.classes("platform-test");
        URL[] classPath = {starter.toUri().toURL(), testKit.toUri().toURL()};
        Set<String> lines = new TreeSet<>();
        try (URLClassLoader loader = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
            for (Path classes : List.of(starter, testKit)) {
                for (String name : publishedClasses(classes)) {
                    annotationNamed(name, loader).ifPresent(annotation -> describe(annotation, lines));
                }
            }
        }
        return lines;
    }

    private static Optional<Class<?>> annotationNamed(String name, ClassLoader loader) throws ClassNotFoundException {
        try {
            return Optional.<Class<?>>of(loader.loadClass(name)).filter(Class::isAnnotation);
        } catch (NoClassDefFoundError missingSupertype) {
            // It extends a type of a library, which no annotation does.
            return Optional.empty();
        }
    }

    private static List<String> publishedClasses(Path classes) throws IOException {
        try (Stream<Path> files = Files.walk(classes)) {
            return files.map(file -> classes.relativize(file).toString())
                    .filter(file -> file.endsWith(".class") && !file.startsWith("dev/kedge/internal/"))
                    .map(file -> file.replace(".class", "").replace('/', '.'))
                    .toList();
        }
    }

    private static void describe(Class<?> annotation, Set<String> lines) {
        String name = "@" + annotation.getSimpleName();
        lines.add(name + " is kept until "
                + annotation.getAnnotation(Retention.class).value());
        Stream.of(annotation.getAnnotation(Target.class).value()).forEach(place -> lines.add(name + " on " + place));
        for (Method attribute : annotation.getDeclaredMethods()) {
            if (attribute.getDefaultValue() != null) {
                Object[] value = {attribute.getDefaultValue()};
                lines.add(name + "." + attribute.getName() + " = " + Arrays.deepToString(value));
            }
        }
    }

    private static Set<String> properties(Build build) {
        Path metadata = build.classes("platform-starter").resolve("META-INF/spring-configuration-metadata.json");
        Set<String> lines = new TreeSet<>();
        for (JsonNode property : JSON.readTree(metadata).required("properties")) {
            lines.add(property.required("name").stringValue() + " = " + property.get("defaultValue"));
        }
        return lines;
    }

    private static Set<String> helmDefaults(Build build) throws IOException {
        Object values = new Yaml().load(Files.readString(build.root().resolve("helm/values.yaml")));
        Set<String> lines = new TreeSet<>();
        addDefaults("", JSON.valueToTree(values), lines);
        return lines;
    }

    private static void addDefaults(String path, JsonNode value, Set<String> lines) {
        if (value.isObject() && !value.isEmpty()) {
            value.forEachEntry((name, member) -> addDefaults(path + "." + name, member, lines));
        } else {
            lines.add(path + " = " + value);
        }
    }

    private static Set<String> helmChoices(Build build) {
        JsonNode schema = JSON.readTree(build.root().resolve("helm/values.schema.json"));
        Set<String> lines = new TreeSet<>();
        addChoices("", schema, schema, lines);
        return lines;
    }

    private static void addChoices(String path, JsonNode node, JsonNode schema, Set<String> lines) {
        lines.add(path);
        node.path("enum").forEach(choice -> lines.add(path + " may be " + choice));
        node.path("properties").forEachEntry((name, member) -> addChoices(path + "." + name, member, schema, lines));
        node.optional("items").ifPresent(items -> addChoices(path + "[]", items, schema, lines));
        node.optional("$ref")
                .map(reference -> schema.requiredAt(reference.stringValue().substring("#".length())))
                .ifPresent(definition -> addChoices(path, definition, schema, lines));
    }
}
