package dev.kedge.internal.codec.json;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** The members of one stored value that its classes did not read. A reader finds this among its attributes. */
final class UnreadFields {

    private final LostFields verdicts;

    /** {@code <class>.<name>} by name. */
    private final Map<String, String> unread = new HashMap<>();

    UnreadFields(LostFields verdicts) {
        this.verdicts = verdicts;
    }

    void add(Class<?> owner, String name) {
        String field = owner.getSimpleName() + '.' + name;
        if (!verdicts.isJudged(field)) {
            unread.put(name, field);
        }
    }

    /** For a field that a codec knows to have held data. */
    void lost(String field) {
        verdicts.add(field);
    }

    /** A field is lost if it holds data and is not written again, as a computed field or a type's id is. */
    void judge(Supplier<JsonNode> stored, Supplier<JsonNode> rewritten) {
        if (unread.isEmpty()) {
            return;
        }
        Set<String> dropped = new HashSet<>();
        Set<String> lost = new HashSet<>();
        compare(stored.get(), rewritten.get(), dropped, lost);
        unread.forEach((name, field) -> {
            if (lost.contains(name)) {
                verdicts.add(field);
            } else if (!dropped.contains(name)) {
                verdicts.addHarmless(field);
            }
        });
    }

    private static void compare(JsonNode stored, JsonNode rewritten, Set<String> dropped, Set<String> lost) {
        if (stored.isArray()) {
            for (int i = 0; i < stored.size(); i++) {
                compare(stored.get(i), rewritten.path(i), dropped, lost);
            }
            return;
        }
        for (Map.Entry<String, JsonNode> member : stored.properties()) {
            JsonNode counterpart = rewritten.get(member.getKey());
            if (counterpart == null) {
                dropped.add(member.getKey());
                if (holdsData(member.getValue())) {
                    lost.add(member.getKey());
                }
            }
            compare(member.getValue(), counterpart == null ? renamed(stored, rewritten) : counterpart, dropped, lost);
        }
    }

    /** What is read under an alias is written under a name that was not stored. */
    private static JsonNode renamed(JsonNode stored, JsonNode rewritten) {
        return rewritten
                .propertyStream()
                .filter(member ->
                        !stored.has(member.getKey()) && member.getValue().isContainer())
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    /** Not if a field that was missing would be read as the same, or as good as. */
    private static boolean holdsData(JsonNode value) {
        if (value.isContainer()) {
            return !value.isEmpty();
        }
        if (value.isNumber()) {
            return value.asDouble() != 0;
        }
        return value.isBoolean()
                ? value.asBoolean()
                : value.isString() && !value.asString().isEmpty();
    }
}
