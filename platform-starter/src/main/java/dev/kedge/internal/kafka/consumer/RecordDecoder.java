package dev.kedge.internal.kafka.consumer;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.kafka.Codecs;
import dev.kedge.internal.kafka.SerdeFailures;
import java.lang.reflect.Type;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.log.LogAccessor;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.kafka.support.serializer.SerializationUtils;
import org.springframework.util.ClassUtils;

/**
 * Decodes a spout's keys and values, on one thread at a time. It throws {@link NonRetryableException} for bytes that are
 * at fault, and anything else for an outage.
 */
public final class RecordDecoder {

    private static final LogAccessor LOG = new LogAccessor(RecordDecoder.class);

    private final RetryRules retry;
    private final Part key;
    private final Part value;

    /** @param failureHeader where Spring's {@code ErrorHandlingDeserializer} leaves a failure in place of throwing it */
    private record Part(String name, Codecs.Decoder decoder, Class<?> type, String failureHeader) {}

    public RecordDecoder(RecordReader.Takes takes, Codecs codecs, RetryRules retry) {
        Type keyType = Objects.requireNonNullElse(takes.keyType(), Object.class);
        this.retry = retry;
        this.key = new Part(
                "key",
                codecs.decoder(takes.keyDeserializer(), keyType, true),
                ResolvableType.forType(keyType).toClass(),
                KafkaUtils.KEY_DESERIALIZER_EXCEPTION_HEADER);
        this.value = new Part(
                "value",
                codecs.decoder(takes.valueDeserializer(), takes.valueType(), false),
                ClassUtils.resolvePrimitiveIfNecessary(
                        ResolvableType.forType(takes.valueType()).toClass()),
                KafkaUtils.VALUE_DESERIALIZER_EXCEPTION_HEADER);
    }

    boolean mayChangeHeaders() {
        return key.decoder() instanceof Codecs.ForeignDecoder || value.decoder() instanceof Codecs.ForeignDecoder;
    }

    /** The headers are the record's, or a copy for the deserializer to change. */
    public @Nullable Object key(ConsumerRecord<byte[], byte[]> record, Headers headers) {
        return decode(key, record, headers, record.key());
    }

    public @Nullable Object value(ConsumerRecord<byte[], byte[]> record, Headers headers) {
        return decode(value, record, headers, record.value());
    }

    private @Nullable Object decode(
            Part part, ConsumerRecord<byte[], byte[]> record, Headers headers, byte @Nullable [] data) {
        if (data == null) {
            return null;
        }
        Object decoded;
        try {
            decoded = part.decoder().decode(record.topic(), headers, data);
            if (decoded == null) {
                throwHiddenFailure(part, record, headers);
                return null;
            }
        } catch (NonRetryableException e) {
            throw e;
        } catch (RuntimeException e) {
            RuntimeException failure = SerdeFailures.translate(e);
            if (retry.classifier().apply(failure) == RetryRules.Kind.OUTAGE) {
                throw failure;
            }
            throw new NonRetryableException("Cannot deserialize the " + part.name() + ": " + e.getMessage(), e);
        }
        if (!part.type().isInstance(decoded)) {
            throw new NonRetryableException("The %s was deserialized as %s, but the @Read method takes %s"
                    .formatted(
                            part.name(),
                            decoded.getClass().getName(),
                            part.type().getName()));
        }
        return decoded;
    }

    private static void throwHiddenFailure(Part part, ConsumerRecord<byte[], byte[]> record, Headers headers) {
        DeserializationException hidden =
                SerializationUtils.getExceptionFromHeader(with(record, null, null, headers), part.failureHeader(), LOG);
        if (hidden != null) {
            throw hidden;
        }
    }

    static ConsumerRecord<?, ?> with(
            ConsumerRecord<byte[], byte[]> record, @Nullable Object key, @Nullable Object value, Headers headers) {
        return new ConsumerRecord<>(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                record.serializedKeySize(),
                record.serializedValueSize(),
                key,
                value,
                headers,
                record.leaderEpoch());
    }
}
