package dev.kedge.internal.observe;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * All the parameters of one request, from its query and its body. One that is not fit for use is refused with an
 * {@link IllegalArgumentException}. It notes which were asked for, so that the others can be refused. Not thread-safe.
 */
public final class Parameters {

    private final Map<String, @Nullable Object> given;
    private final Set<String> known = new TreeSet<>();
    private final Set<String> confidential = new TreeSet<>();

    Parameters(Map<String, ? extends @Nullable Object> given) {
        this.given = new TreeMap<>(given);
    }

    /** Takes out one that says nothing about the operation. */
    void ignore(String name) {
        given.remove(name);
    }

    /** Takes a null for no value. Otherwise it is refused, since a filter that is left out widens a write. */
    void allowNull(String name) {
        given.remove(name, null);
    }

    @Nullable
    String optional(String name) {
        known.add(name);
        if (!given.containsKey(name)) {
            return null;
        }
        Object value = given.get(name);
        if (value instanceof List) {
            throw new IllegalArgumentException("'" + name + "' is given more than once");
        }
        if (value == null || value.toString().isEmpty()) {
            throw new IllegalArgumentException("'" + name + "' is empty. Give it a value, or leave it out");
        }
        return value.toString();
    }

    String required(String name) {
        String value = optional(name);
        if (value == null) {
            throw new IllegalArgumentException("'" + name + "' is missing");
        }
        return value;
    }

    /** One that is compared with the application's values, so that the answer would tell of them. It is never logged. */
    @Nullable
    String confidential(String name, boolean valuesShown) {
        confidential.add(name);
        String value = optional(name);
        if (value != null && !valuesShown) {
            throw new IllegalArgumentException("'" + name + "' cannot be used while " + Labels.WHY_HIDDEN);
        }
        return value;
    }

    /** Names or ids with commas between them; empty if it is left out. */
    List<String> list(String name) {
        String text = optional(name);
        List<String> items = text == null
                ? List.of()
                : Arrays.stream(text.split(",", -1)).map(String::strip).toList();
        if (items.contains("")) {
            throw new IllegalArgumentException("'" + name + "' has an empty item");
        }
        return items;
    }

    boolean flag(String name) {
        return Boolean.TRUE.equals(parsed(name, "true or false", text -> switch (text) {
            case "true" -> true;
            case "false" -> false;
            default -> throw new IllegalArgumentException();
        }));
    }

    @Nullable
    Long number(String name, long least, long most) {
        return parsed(name, "a whole number from " + least + " to " + most, text -> {
            long number = Long.parseLong(text);
            if (number < least || number > most) {
                throw new IllegalArgumentException();
            }
            return number;
        });
    }

    /** How many rows a page may have. */
    int limit() {
        Long limit = number("limit", 1, 500);
        return limit == null ? 50 : limit.intValue();
    }

    @Nullable
    Instant time(String name) {
        return parsed(name, "a time such as 2026-03-01T12:00:00Z", Instant::parse);
    }

    private <T> @Nullable T parsed(String name, String expected, Function<String, T> parser) {
        String text = optional(name);
        try {
            return text == null ? null : parser.apply(text);
        } catch (IllegalArgumentException | DateTimeParseException e) {
            throw new IllegalArgumentException("'" + name + "' must be " + expected, e);
        }
    }

    /** Refuses any that has not been asked for. */
    void refuseOthers() {
        for (String name : given.keySet()) {
            if (!known.contains(name)) {
                throw new IllegalArgumentException("There is no parameter '%s'. This request takes %s"
                        .formatted(Labels.ofValue(name), String.join(", ", known)));
            }
        }
    }

    /** For the log. */
    @Override
    public String toString() {
        return given.keySet().stream()
                .map(name ->
                        name + '=' + (confidential.contains(name) ? Labels.HIDDEN : Labels.ofLine(given.get(name))))
                .collect(Collectors.joining(", ", "{", "}"));
    }
}
