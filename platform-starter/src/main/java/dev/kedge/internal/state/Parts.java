package dev.kedge.internal.state;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.kedge.NonRetryableException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/** The value of a pane that has several parts: the slices of a window, or the two sides of a join's pair. */
public final class Parts {

    /** Starts the stored form, which is then a JSON array of texts. No JSON starts so. */
    private static final String MARKER = "@parts:1";

    private static final JsonMapper MAPPER =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final Supplier<String> stored;
    private final Supplier<List<@Nullable Object>> reader;

    Parts(Supplier<String> stored, Supplier<List<@Nullable Object>> reader) {
        this.stored = stored;
        this.reader = reader;
    }

    /** Fresh copies, since an attempt that fails may have changed those that it was given. Null is a missing partner. */
    List<@Nullable Object> values() {
        return reader.get();
    }

    /** For a dead letter: the values, or the stored form if they cannot be read. */
    @JsonValue
    public Object legible() {
        try {
            return values();
        } catch (NonRetryableException unreadable) {
            return stored.get();
        }
    }

    static String write(List<String> texts) {
        return MARKER + MAPPER.writeValueAsString(texts);
    }

    static boolean isParts(String stored) {
        return stored.startsWith(MARKER);
    }

    /** A plain value is its own only part. */
    static List<String> read(String stored) {
        return isParts(stored)
                ? List.of(MAPPER.readValue(stored.substring(MARKER.length()), String[].class))
                : List.of(stored);
    }

    static String prepend(String first, String rest) {
        return write(Stream.concat(read(first).stream(), read(rest).stream()).toList());
    }
}
