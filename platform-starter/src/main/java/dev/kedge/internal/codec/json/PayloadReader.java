package dev.kedge.internal.codec.json;

import dev.kedge.internal.codec.UndecodableException;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;

/**
 * Reads a record's JSON value as one type. Nesting and the lengths of numbers and names are bounded by the application's
 * mapper: by default to 500 levels, 1,000 digits and 50,000 characters.
 */
public final class PayloadReader<T> {

    /** The largest value that is read. */
    public static final int MAX_BYTES = 16 * 1024 * 1024;

    private final ObjectReader reader;

    PayloadReader(ObjectReader reader) {
        this.reader = reader;
    }

    /**
     * The value that these bytes hold, never null.
     *
     * @throws UndecodableException if they hold none, or it would not be the one that was written
     */
    public T read(byte[] json) {
        if (json.length > MAX_BYTES) {
            throw new UndecodableException(cannotRead(reader.getValueType()) + ": it has " + json.length
                    + " bytes, and the limit is " + MAX_BYTES);
        }
        T value;
        try {
            value = reader.readValue(json);
        } catch (JacksonException e) {
            throw undecodable(reader.getValueType(), e);
        }
        if (value == null) {
            throw new UndecodableException(cannotRead(reader.getValueType()) + ": it is the literal null");
        }
        return value;
    }

    static UndecodableException undecodable(JavaType type, JacksonException failure) {
        String path = failure.getPath().stream()
                .limit(16)
                .map(step -> step.getPropertyName() != null ? step.getPropertyName() : String.valueOf(step.getIndex()))
                .collect(Collectors.joining("."));
        // Jackson's advice to switch a feature off does not apply to Kedge's copy of the mapper.
        String reason = String.valueOf(failure.getOriginalMessage());
        reason = reason.contains("FAIL_ON_NULL_FOR_PRIMITIVES") ? RequiredPrimitives.ABSENT : reason;
        return new UndecodableException(
                cannotRead(type) + (path.isEmpty() ? "" : " at '" + path + "'") + ": " + reason, failure);
    }

    private static String cannotRead(JavaType type) {
        return "Cannot read JSON as " + type.getRawClass().getSimpleName();
    }
}
