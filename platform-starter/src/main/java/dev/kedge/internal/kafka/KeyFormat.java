package dev.kedge.internal.kafka;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import org.springframework.util.ClassUtils;
import org.springframework.util.NumberUtils;

/**
 * How a spout's keys were written, as far as its deserializer tells. It is worked out from the wiring, so a key gets the
 * same bytes again after a hop, a window or a timer, which keep only its value.
 *
 * @param deserializer null if keys are text, JSON or plain bytes
 */
public record KeyFormat(@Nullable Class<?> deserializer) {

    public static final KeyFormat PLAIN = new KeyFormat(null);

    private static final Set<Class<?>> BINARY = Set.of(
            Long.class,
            Integer.class,
            Short.class,
            Double.class,
            Float.class,
            Boolean.class,
            Bytes.class,
            ByteBuffer.class);

    /** By the spout's own {@code keyDeserializer}, if it declares one, and else by its factory's. */
    public static KeyFormat of(Clients reading, @Nullable Class<?> declared) {
        ConsumerFactory<?, ?> factory = reading.applicationConsumers();
        Map<String, Object> config = factory.getConfigurationProperties();
        Class<?> used = declared == null
                ? classOf(factory.getKeyDeserializer(), config.get(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG))
                : declared;
        if (used == ErrorHandlingDeserializer.class) {
            Class<?> delegate = classOf(null, config.get(ErrorHandlingDeserializer.KEY_DESERIALIZER_CLASS));
            used = delegate == null ? used : delegate;
        }
        KeyFormat format = new KeyFormat(used);
        boolean plain = used == null
                || (isKafkas(used) && format.binaryType() == null)
                || used.getSimpleName().endsWith("JsonDeserializer");
        return plain ? PLAIN : format;
    }

    /** Whether the application has chosen how keys are written. Boot sets Kafka's string class unless told otherwise. */
    public static boolean isOverriddenBy(Clients writing) {
        ProducerFactory<?, ?> factory = writing.applicationProducers();
        Class<?> used = classOf(
                factory.getKeySerializer(),
                factory.getConfigurationProperties().get(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG));
        return used != null && used != StringSerializer.class && used != ByteArraySerializer.class;
    }

    /** False for a deserializer whose serializer Kedge does not know. */
    public boolean isWritable() {
        return deserializer == null || binaryType() != null;
    }

    /** Writes the keys that this format can hold, and leaves the rest to the other encoder. */
    @SuppressWarnings("unchecked") // It gets only instances of the type.
    public Codecs.Encoder before(Codecs.Encoder other) {
        Class<?> type = binaryType();
        if (type == null) {
            return other;
        }
        Serializer<Object> serializer =
                (Serializer<Object>) Serdes.serdeFrom(type).serializer();
        boolean whole = type == Long.class || type == Integer.class || type == Short.class;
        return (topic, headers, key) -> {
            // A tuple's key is a Long, whichever integral type it was read as.
            Object typed = whole && (key instanceof Long || key instanceof Integer || key instanceof Short)
                    ? NumberUtils.convertNumberToTargetClass((Number) key, type.asSubclass(Number.class))
                    : key;
            return type.isInstance(typed)
                    ? serializer.serialize(topic, headers, typed)
                    : other.encode(topic, headers, key);
        };
    }

    private @Nullable Class<?> binaryType() {
        if (deserializer == null || !isKafkas(deserializer)) {
            return null;
        }
        Class<?> type = ResolvableType.forClass(Deserializer.class, deserializer)
                .getGeneric()
                .toClass();
        return BINARY.contains(type) ? type : null;
    }

    private static boolean isKafkas(Class<?> type) {
        return type.getPackageName().equals(Deserializer.class.getPackageName());
    }

    private static @Nullable Class<?> classOf(@Nullable Object instance, @Nullable Object configured) {
        if (instance != null) {
            return instance.getClass();
        }
        if (configured == null || configured instanceof Class) {
            return (Class<?>) configured;
        }
        return ClassUtils.resolveClassName(configured.toString().trim(), null);
    }
}
