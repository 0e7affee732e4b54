package dev.kedge.internal.state;

import dev.kedge.Values;
import dev.kedge.internal.codec.json.EncodedJson;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.codec.json.StoredJson;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.graph.Topology;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Keys as they are stored beside their values, so that a pane or a timer has its key again. A part whose class is the
 * application's is stored with that class's name, which is only ever looked up among the types of the streams' fields.
 */
public final class KeyJson {

    private static final int LONGEST_QUOTE = 200;

    private final StoredJson<Object> untyped;
    private final Map<String, StoredJson<Object>> fieldTypes = new HashMap<>();

    KeyJson(JsonCodec json, Topology topology) {
        this.untyped = json.stored(Object.class);
        topology.components().stream()
                .flatMap(component -> component.streams().stream())
                .flatMap(stream -> stream.fields().names().stream()
                        .map(name -> stream.fields().get(name).type()))
                .filter(type -> !type.isPrimitive() && !type.isArray() && !isOfTheJdk(type))
                .forEach(type -> fieldTypes.computeIfAbsent(type.getName(), name -> json.stored(type)));
    }

    static boolean isOfTheJdk(Class<?> type) {
        return type.getName().startsWith("java.");
    }

    String write(@Nullable Object key) {
        Object stored = named(Keys.visible(Keys.canonical(key)));
        return stored == null ? "null" : untyped.write(stored);
    }

    private @Nullable Object named(@Nullable Object part) {
        if (part instanceof List<?> parts) {
            return parts.stream().map(this::named).toList();
        }
        if (part == null) {
            return null;
        }
        String type = StoredJson.classOf(part).getName();
        StoredJson<Object> json = fieldTypes.get(type);
        return json == null ? part : Values.of(type, json.write(part));
    }

    public @Nullable Object read(String stored) {
        return stored.equals("null") ? null : revived(untyped.read(stored));
    }

    /** A whole number is stored as a long, and a list or a renamed class may stand for the type. */
    @SuppressWarnings("unchecked") // It was converted to this type, or to its wrapper.
    <K> @Nullable K read(String stored, Class<K> type) {
        Object key = read(stored);
        return type.isInstance(key) ? type.cast(key) : (K) convert(stored, key, type, JsonMapper.shared());
    }

    /** A key that was read from a stored form, as another type. The mapper serves unless a codec wrote a part of it. */
    public @Nullable Object convert(String stored, @Nullable Object key, Type type, JsonMapper mapper) {
        return key != null && EncodedJson.occursIn(stored)
                ? untyped.convert(key, type)
                : mapper.convertValue(key, mapper.constructType(type));
    }

    private @Nullable Object revived(@Nullable Object part) {
        if (part instanceof List<?> parts) {
            return parts.stream().map(this::revived).toList();
        }
        if (part instanceof Values named
                && named.size() == 2
                && named.get(0) instanceof String type
                && named.get(1) instanceof String text) {
            StoredJson<Object> json = fieldTypes.get(type);
            // A class that has been renamed comes back as plain JSON, for the reader to convert.
            return json == null ? JsonMapper.shared().readValue(text, Object.class) : json.read(text);
        }
        return part;
    }

    /** A stored key for a message: on one line, and not too long. */
    public static String quote(String stored) {
        return stored.length() <= LONGEST_QUOTE ? stored : stored.substring(0, LONGEST_QUOTE) + "...";
    }
}
