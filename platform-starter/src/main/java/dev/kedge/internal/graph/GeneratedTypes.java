package dev.kedge.internal.graph;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What keys need to know of Avro's and Protobuf's types. They are found by name, since neither is a dependency. */
final class GeneratedTypes {

    private static final String PROTOBUF_MESSAGE = "com.google.protobuf.MessageLite";
    private static final String AVRO_CLASS = "org.apache.avro.specific.SpecificRecord";
    private static final String AVRO_RECORD = "org.apache.avro.generic.GenericRecord";

    private static final ClassValue<Optional<Fields.Reader>> PLAIN_FORMS = new ClassValue<>() {
        @Override
        protected Optional<Fields.Reader> computeValue(Class<?> type) {
            if (ByteBuffer.class.isAssignableFrom(type)) {
                return Optional.of(buffer -> bytesOf((ByteBuffer) buffer));
            }
            return getter(type, "com.google.protobuf.ByteString", "toByteArray")
                    .or(() -> getter(type, "org.apache.avro.generic.GenericFixed", "bytes"))
                    .or(() -> getter(type, "org.apache.avro.generic.GenericData$EnumSymbol", "toString"));
        }
    };

    private static final ClassValue<Optional<Fields.Reader>> MESSAGE_BYTES = new ClassValue<>() {
        @Override
        protected Optional<Fields.Reader> computeValue(Class<?> type) {
            return getter(type, PROTOBUF_MESSAGE, "toByteArray");
        }
    };

    private GeneratedTypes() {}

    /** Such a class has the getter {@code getOrderId} for its schema's field {@code order_id}. */
    static boolean isGenerated(Class<?> type) {
        return supertype(type, PROTOBUF_MESSAGE).isPresent()
                || supertype(type, AVRO_CLASS).isPresent();
    }

    /** Whether only its instances know their fields. */
    static boolean isGenericRecord(Class<?> type) {
        return supertype(type, AVRO_RECORD).isPresent() && !isGenerated(type);
    }

    static Fields.Reader genericField(Class<?> type, String name) {
        Method get = method(supertype(type, AVRO_RECORD).orElseThrow(), "get", String.class);
        return record -> {
            try {
                return get.invoke(record, name);
            } catch (InvocationTargetException e) {
                RuntimeException absent = FieldPaths.absent(name, "The Avro record");
                absent.addSuppressed(e.getCause());
                throw absent;
            } catch (IllegalAccessException e) {
                throw new IllegalStateException("Cannot call " + get, e);
            }
        };
    }

    static boolean hasPlainForm(Class<?> type) {
        return PLAIN_FORMS.get(type).isPresent();
    }

    /** Bytes and the symbols of enums as an array and as text, which can be stored. Anything else is itself. */
    static @Nullable Object plain(Object value) {
        Optional<Fields.Reader> form = PLAIN_FORMS.get(value.getClass());
        return form.isPresent() ? form.get().read(value) : value;
    }

    /** A Protobuf message's own hash code differs from one JVM to the next. */
    static int stableHash(Object key) {
        Optional<Fields.Reader> bytes = MESSAGE_BYTES.get(key.getClass());
        if (bytes.isEmpty()) {
            return key.hashCode();
        }
        // Equal messages may write the entries of a map in different orders.
        int hash = 0;
        for (byte each : (byte[]) Objects.requireNonNull(bytes.get().read(key))) {
            hash += Keys.spread(each);
        }
        return hash;
    }

    private static byte[] bytesOf(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        return bytes;
    }

    private static Optional<Fields.Reader> getter(Class<?> type, String owner, String name) {
        return supertype(type, owner)
                .map(found -> Fields.accessor(name, method(found, name)).reader());
    }

    private static Method method(Class<?> type, String name, Class<?>... parameters) {
        try {
            return type.getMethod(name, parameters);
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("This version of " + type.getName() + " has no method " + name, e);
        }
    }

    private static Optional<Class<?>> supertype(Class<?> type, String name) {
        if (type.getName().equals(name)) {
            return Optional.of(type);
        }
        return Arrays.stream(type.getInterfaces())
                .flatMap(parent -> supertype(parent, name).stream())
                .findFirst()
                .or(() -> Optional.ofNullable(type.getSuperclass()).flatMap(parent -> supertype(parent, name)));
    }
}
