package dev.kedge.test;

import dev.kedge.internal.codec.schema.ExtendedCodec;
import dev.kedge.internal.codec.schema.ValueCodecs;
import dev.kedge.internal.kafka.Codecs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * The Avro records and Protobuf messages that a test sends without a serializer. Only the spout's deserializer knows
 * how its topic frames them, perhaps with a registry's id, so it is passed by and the spout is handed a copy.
 */
final class HandedValues {

    private final IdentityHashMap<byte[], Supplier<Object>> copies = new IdentityHashMap<>();

    /** Writes what the encoder cannot in its format's own encoding, which suits a spout that takes bytes. */
    Codecs.Encoder after(Codecs.Encoder encoder) {
        return (topic, headers, value) -> {
            try {
                return encoder.encode(topic, headers, value);
            } catch (JacksonException notJson) {
                ExtendedCodec<Object> codec = ValueCodecs.BUILT_IN.find(value.getClass());
                if (codec == null) {
                    throw notJson;
                }
                return hand(value, codec);
            }
        };
    }

    private byte[] hand(Object value, ExtendedCodec<Object> codec) {
        try {
            byte[] whole = codec.encode(value);
            // A new array, since it stands for the value.
            byte[] bare = codec.bare(value).clone();
            copies.put(bare, () -> copy(codec, whole, value.getClass()));
            return bare;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Object copy(ExtendedCodec<Object> codec, byte[] whole, Class<?> type) {
        try {
            return codec.decode(whole, type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Any object that an annotation or a property names, wrapped if it is a deserializer and not one of Kafka's. */
    Object around(Object created) {
        return created instanceof Deserializer<?> deserializer
                        && created.getClass().getPackage() != Deserializer.class.getPackage()
                ? new Passing(deserializer)
                : created;
    }

    private final class Passing implements Deserializer<Object> {

        private final Deserializer<?> deserializer;

        Passing(Deserializer<?> deserializer) {
            this.deserializer = deserializer;
        }

        @Override
        public void configure(Map<String, ?> config, boolean isKey) {
            deserializer.configure(config, isKey);
        }

        @Override
        public @Nullable Object deserialize(String topic, byte[] data) {
            Supplier<Object> copy = copies.get(data);
            return copy == null ? deserializer.deserialize(topic, data) : copy.get();
        }

        @Override
        public @Nullable Object deserialize(String topic, Headers headers, byte[] data) {
            Supplier<Object> copy = copies.get(data);
            return copy == null ? deserializer.deserialize(topic, headers, data) : copy.get();
        }

        @Override
        public void close() {
            deserializer.close();
        }
    }
}
