package dev.kedge.internal.graph;

import dev.kedge.Values;
import java.lang.reflect.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of a component's outputs.
 *
 * @param genericType the type as declared, with its type arguments
 */
public record Stream(String name, Class<?> type, Type genericType, Fields fields) {

    public static final String DEFAULT = "default";

    public Stream {
        fields = fields.declaredAs(genericType);
    }

    Stream with(Fields others) {
        return new Stream(name, type, genericType, others);
    }

    public static Stream of(String name, Class<?> type) {
        return new Stream(name, type, type, Fields.of(type));
    }

    public static Stream ofValues(String name, List<String> fields) {
        return new Stream(name, Values.class, Values.class, Fields.ofValues(fields));
    }

    /** Returns the value, if this stream can carry it. */
    public Object check(@Nullable Object value) {
        if (value == null) {
            throw new IllegalArgumentException("Null was emitted on stream '" + name + "'");
        }
        if (!type.isInstance(value)) {
            throw new IllegalArgumentException("Stream '%s' carries %s, but %s was emitted on it"
                    .formatted(name, type.getName(), value.getClass().getName()));
        }
        if (type == Values.class && ((Values) value).size() != fields.names().size()) {
            throw new IllegalArgumentException("Stream '%s' has the fields %s, but %d values were emitted on it"
                    .formatted(name, fields.names(), ((Values) value).size()));
        }
        return value;
    }
}
