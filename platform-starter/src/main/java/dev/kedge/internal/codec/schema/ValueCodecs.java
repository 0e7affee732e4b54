package dev.kedge.internal.codec.schema;

import dev.kedge.ValueCodec;
import dev.kedge.Values;
import dev.kedge.internal.graph.Problems;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** The application's codecs, and after them the built-in ones whose libraries it has. Thread-safe. */
public final class ValueCodecs {

    public static final ValueCodecs BUILT_IN = new ValueCodecs(List.of());

    private static final Pattern NAME = Pattern.compile("[a-z0-9.-]{1,40}");

    /** Kedge builds keys and stored forms out of these. */
    private static final List<Class<?>> RESERVED = List.of(
            String.class,
            Long.class,
            Integer.class,
            Boolean.class,
            byte[].class,
            Instant.class,
            Values.class,
            ArrayList.class,
            LinkedHashSet.class,
            LinkedHashMap.class);

    private final List<ExtendedCodec<Object>> inOrder = new ArrayList<>();
    private final Map<String, ExtendedCodec<Object>> byName = new HashMap<>();
    private final Map<Class<?>, Optional<ExtendedCodec<Object>>> byClass = new ConcurrentHashMap<>();

    private ValueCodecs(List<? extends ValueCodec<?>> application) {
        application.forEach(codec -> add(adapted(codec)));
        if (isPresent("org.apache.avro.generic.GenericContainer")) {
            add(new AvroCodec());
        }
        if (isPresent("com.google.protobuf.Message")) {
            add(new ProtobufCodec());
            add(new ByteStringCodec());
        }
        add(new ByteBufferCodec());
    }

    public static ValueCodecs of(BeanFactory beans) {
        return of(beans.<ValueCodec<?>>getBeanProvider(ResolvableType.forClass(ValueCodec.class))
                .orderedStream()
                .toList());
    }

    /** Stops start-up if a codec has a name or a type that it may not have. */
    public static ValueCodecs of(List<? extends ValueCodec<?>> application) {
        Problems problems = new Problems();
        Map<String, String> owners = new HashMap<>();
        for (ValueCodec<?> codec : application) {
            String where = ClassUtils.getShortName(ClassUtils.getUserClass(codec));
            String name = codec.name();
            String other = owners.put(name, where);
            if (!NAME.matcher(name).matches() || name.startsWith(ExtendedCodec.BUILT_IN)) {
                problems.add(
                        where,
                        ("'%s' cannot name a ValueCodec. Use up to 40 lowercase letters, digits, dots and hyphens, and do"
                                        + " not start with '%s'.")
                                .formatted(name, ExtendedCodec.BUILT_IN));
            } else if (other != null) {
                problems.add(where, "the ValueCodec %s has the name '%s' too.".formatted(other, name));
            }
            RESERVED.stream()
                    .filter(codec.type()::isAssignableFrom)
                    .findFirst()
                    .ifPresent(reserved -> problems.add(
                            where,
                            "its type includes %s, whose stored form is Kedge's. Give it a narrower type."
                                    .formatted(reserved.getSimpleName())));
        }
        problems.throwIfAny();
        return application.isEmpty() ? BUILT_IN : new ValueCodecs(application);
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, ValueCodecs.class.getClassLoader());
    }

    @SuppressWarnings("unchecked") // A codec is given only the values that it handles.
    private void add(ExtendedCodec<?> codec) {
        inOrder.add((ExtendedCodec<Object>) codec);
        byName.put(codec.name(), (ExtendedCodec<Object>) codec);
    }

    private static <T> ExtendedCodec<T> adapted(ValueCodec<T> codec) {
        return new OfApplication<>(codec.name(), codec.type(), codec);
    }

    private record OfApplication<T>(String name, Class<T> type, ValueCodec<T> codec) implements ExtendedCodec<T> {

        @Override
        public byte[] encode(T value) throws IOException {
            return Objects.requireNonNull(codec.encode(value), "it returned null");
        }

        @Override
        public T decode(byte[] bytes, Class<? extends T> wanted) throws IOException {
            return Objects.requireNonNull(codec.decode(bytes, wanted), "it returned null");
        }
    }

    public List<ExtendedCodec<Object>> all() {
        return List.copyOf(inOrder);
    }

    /** The one that writes a class. */
    public @Nullable ExtendedCodec<Object> find(Class<?> type) {
        return byClass.computeIfAbsent(
                        type,
                        any -> inOrder.stream()
                                .filter(codec -> codec.handles(type))
                                .findFirst())
                .orElse(null);
    }

    /** The one that reads what was written under a name. */
    public ExtendedCodec<Object> named(String name) throws IOException {
        ExtendedCodec<Object> codec = byName.get(name);
        if (codec == null) {
            throw new IOException("it was written by the codec '" + name + "', which this application does not have");
        }
        return codec;
    }

    /**
     * The class to decode a value as.
     *
     * @param written the class that it had, if that is known
     */
    public static Class<?> target(ExtendedCodec<?> codec, @Nullable Class<?> written, Class<?> declared) {
        if (written != null && codec.handles(written) && declared.isAssignableFrom(written)) {
            return written;
        }
        return codec.handles(declared) ? declared : codec.type();
    }
}
