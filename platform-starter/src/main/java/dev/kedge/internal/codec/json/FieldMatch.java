package dev.kedge.internal.codec.json;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.ObjectReader;

/**
 * Warns, once, of a record that has none of its type's fields and so is read as an object of nulls. A record whose first
 * name is that of one which has passed is not looked at, so the usual cost is a comparison of a few bytes. For one thread.
 */
final class FieldMatch {

    private static final int MOST_BEGINNINGS = 16;
    private static final int LONGEST_BEGINNING = 64;
    private static final int MOST_NAMED = 8;

    private final ObjectReader reader;
    private final KnownFields known;
    private final Consumer<String> warnings;
    private final List<byte[]> passed = new ArrayList<>();
    private boolean done;

    FieldMatch(ObjectReader reader, KnownFields known, Consumer<String> warnings) {
        this.reader = reader;
        this.known = known;
        this.warnings = warnings;
    }

    void check(byte[] json, Class<?> type) {
        if (done || beginsAsOneThatPassed(json)) {
            return;
        }
        String mismatch = find(json, type);
        if (mismatch != null) {
            warnings.accept("a record was read as an empty " + type.getSimpleName() + ", because " + mismatch);
        }
        done = mismatch != null
                || (known.of(type).isEmpty() && !reader.getValueType().isAbstract())
                || reader.getValueType().isContainerType();
        for (int i = 0; i < Math.min(json.length, LONGEST_BEGINNING) && passed.size() < MOST_BEGINNINGS; i++) {
            if (json[i] == ':') {
                passed.add(Arrays.copyOf(json, i + 1));
                break;
            }
        }
    }

    private boolean beginsAsOneThatPassed(byte[] json) {
        for (int i = 0; i < passed.size(); i++) {
            byte[] beginning = passed.get(i);
            if (json.length > beginning.length
                    && Arrays.equals(json, 0, beginning.length, beginning, 0, beginning.length)) {
                return true;
            }
        }
        return false;
    }

    /** Null if a field matches. It gives none of the record's own names, which may be data. */
    @Nullable
    String find(byte[] json, Class<?> type) {
        KnownFields.Names expected = known.of(type).orElse(null);
        // Another class than the declared one, with no type id, was chosen by the application's own deserializer.
        if (expected == null || !(expected.hasTypeId() || reader.getValueType().hasRawClass(type))) {
            return null;
        }
        List<String> names = new ArrayList<>();
        try (JsonParser in = reader.createParser(json)) {
            in.nextToken();
            while (!in.hasToken(JsonToken.START_ARRAY) && in.nextToken() == JsonToken.PROPERTY_NAME) {
                if (expected.all().contains(in.currentName())) {
                    return null;
                }
                names.add(in.currentName());
                in.nextToken();
                in.skipChildren();
            }
        } catch (JacksonException malformed) {
            return null;
        }
        if (names.size() <= (expected.hasTypeId() ? 1 : 0)) {
            return null;
        }
        return "none of its fields %s was found. %s"
                .formatted(expected.all().stream().limit(MOST_NAMED).toList(), remedy(names, expected));
    }

    private static String remedy(List<String> names, KnownFields.Names expected) {
        if (names.contains("schema") && names.contains("payload")) {
            return "The record is a Kafka Connect envelope: set the connector's value.converter.schemas.enable=false, or"
                    + " take a type that has a field 'payload'.";
        }
        boolean respelt = names.stream()
                .anyMatch(name ->
                        expected.all().stream().anyMatch(own -> bare(own).equalsIgnoreCase(bare(name))));
        return respelt
                ? "The record spells them in another case: use @JsonNaming or spring.jackson.property-naming-strategy."
                : "Check that the topic holds this type.";
    }

    private static String bare(String name) {
        return name.replace("_", "").replace("-", "");
    }
}
