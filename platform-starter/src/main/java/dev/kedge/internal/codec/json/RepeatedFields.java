package dev.kedge.internal.codec.json;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.ObjectReader;

/** The names that an object of one JSON document has more than once. */
final class RepeatedFields {

    private final Set<Conflict> conflicts = new LinkedHashSet<>();
    private boolean any;

    /** A name that has two different values. */
    record Conflict(String name, Object first, Object second) {}

    /** @param reader must allow them */
    RepeatedFields(ObjectReader reader, byte[] json) {
        try (JsonParser in = reader.createParser(json)) {
            if (in.nextToken() != null) {
                valueAt(in);
            }
        }
    }

    boolean any() {
        return any;
    }

    Set<Conflict> conflicts() {
        return conflicts;
    }

    private Object valueAt(JsonParser in) {
        if (in.hasToken(JsonToken.START_ARRAY)) {
            List<Object> elements = new ArrayList<>();
            while (in.nextToken() != JsonToken.END_ARRAY) {
                elements.add(valueAt(in));
            }
            return elements;
        }
        if (!in.hasToken(JsonToken.START_OBJECT)) {
            return Map.entry(in.currentToken(), Objects.toString(in.getString()));
        }
        Map<String, Object> members = new HashMap<>();
        for (String name = in.nextName(); name != null; name = in.nextName()) {
            in.nextToken();
            Object value = valueAt(in);
            Object earlier = members.put(name, value);
            any |= earlier != null;
            if (earlier != null && !earlier.equals(value)) {
                conflicts.add(new Conflict(name, earlier, value));
            }
        }
        return members;
    }
}
