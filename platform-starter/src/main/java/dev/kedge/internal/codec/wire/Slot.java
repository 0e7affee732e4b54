package dev.kedge.internal.codec.wire;

import dev.kedge.internal.codec.SpringMessages;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** What a stream, field or element is declared to hold. Whatever is read into it is checked against this. */
final class Slot {

    static final Slot ANY = new Slot(Object.class, null, null);

    /** Ends the descent into a type such as {@code T extends List<T>}. */
    static final int MAX_GENERIC_DEPTH = 8;

    /** The wrapper class, for a primitive. */
    final Class<?> type;

    final Class<?> declared;
    private final @Nullable Slot key;
    private final @Nullable Slot element;

    private Slot(Class<?> declared, @Nullable Slot key, @Nullable Slot element) {
        this.type = ClassUtils.resolvePrimitiveIfNecessary(declared);
        this.declared = declared;
        this.key = key;
        this.element = element;
    }

    static Slot of(ResolvableType type) {
        return of(type, 0);
    }

    private static Slot of(ResolvableType generic, int depth) {
        Class<?> raw = generic.toClass();
        if (depth == MAX_GENERIC_DEPTH) {
            return new Slot(raw, null, null);
        }
        if (Map.class.isAssignableFrom(raw)) {
            ResolvableType map = generic.asMap();
            return new Slot(raw, of(map.getGeneric(0), depth + 1), of(map.getGeneric(1), depth + 1));
        }
        if (raw.isArray()) {
            return new Slot(raw, null, of(generic.getComponentType(), depth + 1));
        }
        if (raw == Optional.class) {
            return new Slot(raw, null, of(generic.getGeneric(), depth + 1));
        }
        if (SpringMessages.isPlain(raw)) {
            return new Slot(raw, null, of(generic.getGeneric(), depth + 1));
        }
        if (Iterable.class.isAssignableFrom(raw)) {
            return new Slot(raw, null, of(generic.as(Iterable.class).getGeneric(), depth + 1));
        }
        return new Slot(raw, null, null);
    }

    /** A map's keys. */
    Slot key() {
        return key == null ? ANY : key;
    }

    /** A map's values, or the content of an array, collection, {@code Optional} or message. */
    Slot element() {
        return element == null ? ANY : element;
    }
}
