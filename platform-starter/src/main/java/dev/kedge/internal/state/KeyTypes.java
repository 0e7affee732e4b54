package dev.kedge.internal.state;

import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Fields;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.graph.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.StringNode;

/** What the topology says of one bolt's keys, by which a key that an operator gives is read or refused. */
record KeyTypes(Topology topology, String bolt) {
    private static final JsonMapper MAPPER = JsonMapper.shared();
    private static final List<Class<?>> WHOLE = List.of(Long.class, Integer.class, Short.class, Byte.class);

    private Stream<Edge> inputs() {
        return topology.inputsOf(bolt).stream().filter(Edge::stateful);
    }

    List<String> fieldNames() {
        return inputs().map(Edge::groupBy).findFirst().orElse(List.of());
    }

    private List<Class<?>> typesOf(Edge edge, List<String> names) {
        Fields fields = topology.streamOf(edge).fields();
        return names.stream()
                .<Class<?>>map(name -> fields.find(name)
                        .<Class<?>>map(field -> ClassUtils.resolvePrimitiveIfNecessary(field.type()))
                        .orElse(Object.class))
                .toList();
    }

    /** Refuses a key that no tuple can have, since clearing it would quietly do nothing. */
    void check(@Nullable Object key) {
        if (key != null
                && inputs().noneMatch(edge -> edge.groupBy().isEmpty() || fits(key, typesOf(edge, edge.groupBy())))) {
            Edge edge = inputs().findFirst().orElseThrow();
            throw new IllegalArgumentException("The key of '%s' is %s, of %s, which a %s does not fit"
                    .formatted(
                            bolt,
                            edge.groupBy(),
                            typesOf(edge, edge.groupBy()).stream()
                                    .map(Class::getSimpleName)
                                    .toList(),
                            key.getClass().getSimpleName()));
        }
    }

    private static boolean fits(Object key, List<Class<?>> types) {
        return types.size() == 1
                ? fits(key, types.get(0))
                : key instanceof List<?> parts
                        && parts.size() == types.size()
                        && IntStream.range(0, parts.size()).allMatch(i -> fits(parts.get(i), types.get(i)));
    }

    private static boolean fits(@Nullable Object part, Class<?> type) {
        return part == null || type.isInstance(part) || (WHOLE.contains(type) && WHOLE.contains(part.getClass()));
    }

    /** The canonical keys that a text may stand for. A bolt may inherit its key, so all key fields above it count. */
    List<Object> read(String text) {
        JsonNode plain = StringNode.valueOf(text);
        Optional<JsonNode> json = parse(text);
        List<Object> keys = new ArrayList<>(List.of(text));
        json.filter(JsonNode::isNull).ifPresent(none -> keys.add(Keys.NULL));
        json.filter(JsonNode::isString).ifPresent(quoted -> keys.add(quoted.stringValue()));
        json.filter(node -> node.isIntegralNumber() && node.canConvertToLong())
                .ifPresent(number -> keys.add(number.longValue()));
        for (List<Class<?>> types : typesAbove()) {
            Stream.concat(Stream.of(plain), json.stream())
                    .flatMap(node -> convert(node, types).stream())
                    .forEach(keys::add);
        }
        return keys.stream().map(Keys::canonical).distinct().toList();
    }

    private List<List<Class<?>>> typesAbove() {
        return topology.namesAbove(bolt).stream()
                .flatMap(name -> topology.inputsOf(name).stream())
                .map(edge -> {
                    String keyField = topology.component(edge.source()).keyField();
                    return typesOf(
                            edge, edge.groupBy().isEmpty() && keyField != null ? List.of(keyField) : edge.groupBy());
                })
                .filter(types -> !types.isEmpty())
                .distinct()
                .toList();
    }

    private static Optional<JsonNode> parse(String text) {
        try {
            return Optional.of(MAPPER.readTree(text));
        } catch (JacksonException notJson) {
            return Optional.empty();
        }
    }

    private static Optional<Object> convert(JsonNode node, List<Class<?>> types) {
        if (types.size() > 1 && !(node.isArray() && node.size() == types.size())) {
            return Optional.empty();
        }
        List<@Nullable Object> parts = new ArrayList<>();
        try {
            for (Class<?> type : types) {
                JsonNode part = types.size() == 1 ? node : node.get(parts.size());
                Object value = MAPPER.readerFor(type).readValue(part);
                // Jackson would cut 5.5 to 5, read 0 as an enum's first constant, and 1.10 as the text "1.1".
                if (!MAPPER.writeValueAsString(value).equals(part.toString())) {
                    return Optional.empty();
                }
                parts.add(value);
            }
        } catch (JacksonException ofAnotherType) {
            return Optional.empty();
        }
        return types.size() == 1 ? Optional.ofNullable(parts.get(0)) : Optional.of(parts);
    }
}
