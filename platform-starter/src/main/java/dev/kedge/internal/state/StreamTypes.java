package dev.kedge.internal.state;

import dev.kedge.internal.codec.SpringMessages;
import dev.kedge.internal.codec.json.StoredJson;
import dev.kedge.internal.graph.Stream;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** The type that a stream's payload is stored as: the stream's own, or a class that is named beside the value. */
final class StreamTypes {

    private static final Set<Class<?>> UNTYPED_CONTAINERS = Set.of(Map.class, List.class, Set.class, Collection.class);

    private StreamTypes() {}

    /** Null if the value is stored as the {@linkplain #declared declared} type. */
    static @Nullable Class<?> toName(Object value, Stream stream) {
        Class<?> actual = StoredJson.classOf(value);
        boolean named = actual != stream.type()
                && mayBeNamed(actual, stream)
                && !(SpringMessages.isPlain(actual) && SpringMessages.isPlain(stream.type()));
        return named ? actual : null;
    }

    /** A list or map of anything is stored as an {@code Object} is, which keeps the types of what is in it. */
    static Type declared(Stream stream) {
        boolean ofAnything = UNTYPED_CONTAINERS.contains(stream.type())
                && Arrays.stream(ResolvableType.forType(stream.genericType()).resolveGenerics(Object.class))
                        .anyMatch(Object.class::equals);
        return ofAnything ? Object.class : stream.genericType();
    }

    static Type named(@Nullable String name, Stream stream) throws ClassNotFoundException {
        if (name == null) {
            return declared(stream);
        }
        Class<?> named = ClassUtils.forName(name, stream.type().getClassLoader());
        if (!mayBeNamed(named, stream)) {
            throw new ClassNotFoundException(name + " does not belong on the stream");
        }
        return named;
    }

    /** A stored name yields only a subtype of one of the application's own types, or a record or an enum. */
    private static boolean mayBeNamed(Class<?> type, Stream stream) {
        return stream.type().isAssignableFrom(type)
                && !type.isHidden()
                && !type.isAnonymousClass()
                && (type.isRecord() || type.isEnum() || !KeyJson.isOfTheJdk(stream.type()));
    }
}
