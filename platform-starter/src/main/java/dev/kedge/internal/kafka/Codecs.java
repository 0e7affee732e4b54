package dev.kedge.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.codec.json.LegibleJson;
import dev.kedge.internal.graph.Stream;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.ResolvableType;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.NumberUtils;

/**
 * Chooses how keys and values become bytes and back: by the annotation's class, else by the application's, else by
 * their type. Boot configures Kafka's string classes unless told otherwise, so those and the byte array ones count as
 * the application's choice only for the type that they can handle. Each result is for one task.
 */
public final class Codecs {

    private static final Logger LOG = LoggerFactory.getLogger(Codecs.class);

    private final Clients clients;
    private final JsonCodec json;
    private final ListenerSettings listeners;
    private final Function<Class<?>, Object> instances;
    private final Queue<AutoCloseable> made = new ConcurrentLinkedQueue<>();

    public interface Encoder {
        byte @Nullable [] encode(String topic, Headers headers, Object value);
    }

    public Codecs(Clients clients, JsonCodec json, ListenerSettings listeners, Function<Class<?>, Object> instances) {
        this.clients = clients;
        this.json = json;
        this.listeners = listeners;
        this.instances = instances;
    }

    public ListenerSettings listeners() {
        return listeners;
    }

    /** The annotation's, or else the application's; null if there is neither. */
    public @Nullable Deserializer<?> deserializer(@Nullable Class<?> declared, boolean isKey) {
        ConsumerFactory<?, ?> factory = clients.applicationConsumers();
        Map<String, Object> config = factory.getConfigurationProperties();
        String property =
                isKey ? ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG : ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG;
        Deserializer<?> chosen = (Deserializer<?>) choose(
                declared,
                () -> isKey ? factory.getKeyDeserializer() : factory.getValueDeserializer(),
                config.get(property));
        if (chosen != null) {
            chosen.configure(config, isKey);
        }
        return chosen;
    }

    public Encoder keyEncoder() {
        Serializer<Object> serializer = serializer(null, true, Object.class);
        if (serializer == null) {
            return (topic, headers, key) -> plainKey(key);
        }
        // A tuple's key is a Long, whichever integral type it was read as.
        Class<?> takes = ResolvableType.forClass(Serializer.class, serializer.getClass())
                .getGeneric()
                .toClass();
        boolean narrows = takes == Integer.class || takes == Short.class;
        Encoder encoder = encoderOf(serializer);
        return (topic, headers, key) -> encoder.encode(
                topic,
                headers,
                narrows && key instanceof Long number
                        ? NumberUtils.convertNumberToTargetClass(number, takes.asSubclass(Number.class))
                        : key);
    }

    byte[] plainKey(Object key) {
        if (key instanceof byte[] bytes) {
            return bytes;
        }
        if (key instanceof Enum<?> constant) {
            return constant.name().getBytes(UTF_8);
        }
        return key instanceof CharSequence || key instanceof UUID
                ? key.toString().getBytes(UTF_8)
                : json.write(key, List.of());
    }

    public Encoder valueEncoder(@Nullable Class<?> declared, Stream stream) {
        Serializer<Object> serializer = serializer(declared, false, stream.type());
        if (serializer != null) {
            return encoderOf(serializer);
        }
        List<String> fields = stream.fields().names();
        return (topic, headers, value) -> {
            if (value instanceof byte[] bytes) {
                return bytes;
            }
            return value instanceof CharSequence ? value.toString().getBytes(UTF_8) : json.write(value, fields);
        };
    }

    private static Encoder encoderOf(Serializer<Object> serializer) {
        return (topic, headers, value) -> {
            try {
                return serializer.serialize(topic, headers, value);
            } catch (RuntimeException e) {
                throw SerdeFailures.translate(e);
            }
        };
    }

    byte[] letterKey(Object key) {
        try {
            return plainKey(key);
        } catch (RuntimeException e) {
            return LegibleJson.orText(key);
        }
    }

    /** A letter must be written even if JSON is what failed, or its tree would hold up the topology for good. */
    byte[] letterValue(Object value, @Nullable Stream stream) {
        try {
            return json.write(
                    value, stream == null ? List.of() : stream.fields().names());
        } catch (RuntimeException e) {
            return LegibleJson.orText(value);
        }
    }

    @SuppressWarnings("unchecked") // A serializer of another type fails the tuple with a ClassCastException.
    private @Nullable Serializer<Object> serializer(@Nullable Class<?> declared, boolean isKey, Class<?> type) {
        ProducerFactory<?, ?> factory = clients.applicationProducers();
        Map<String, Object> config = factory.getConfigurationProperties();
        String property =
                isKey ? ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG : ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG;
        Object chosen = choose(
                declared,
                () -> isKey ? factory.getKeySerializer() : factory.getValueSerializer(),
                config.get(property));
        if (chosen == null
                || (declared == null
                        && (chosen.getClass() == ByteArraySerializer.class
                                || (chosen.getClass() == StringSerializer.class && type != String.class)))) {
            return null;
        }
        Serializer<Object> serializer = (Serializer<Object>) chosen;
        serializer.configure(config, isKey);
        return serializer;
    }

    /** An instance that is set on the application's factory may be shared, so it is not closed here. */
    private @Nullable Object choose(
            @Nullable Class<?> declared, Supplier<@Nullable Object> ofFactory, @Nullable Object configured) {
        Object shared = declared == null ? ofFactory.get() : null;
        Object named = declared == null ? configured : declared;
        if (shared != null || named == null) {
            return shared;
        }
        Object instance = instances.apply(
                named instanceof Class<?> type
                        ? type
                        : ClassUtils.resolveClassName(named.toString().trim(), null));
        made.add((AutoCloseable) instance);
        return instance;
    }

    public void closeAll() {
        for (AutoCloseable instance = made.poll(); instance != null; instance = made.poll()) {
            try {
                instance.close();
            } catch (Exception e) {
                LOG.warn("{} failed to close", instance.getClass().getName(), e);
            }
        }
    }
}
