package dev.kedge.internal.kafka.consumer;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.kafka.BaggageHeaders;
import dev.kedge.internal.kafka.Codecs;
import dev.kedge.internal.kafka.SerdeFailures;
import java.lang.reflect.Type;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.log.LogAccessor;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.kafka.support.serializer.SerializationUtils;
import org.springframework.util.ClassUtils;

/** Decodes a record and calls a spout's {@code @Read} method. It runs as a step, so an outage is retried in order. */
public final class RecordReader implements Step {

    private static final LogAccessor LOG = new LogAccessor(RecordReader.class);

    /**
     * What the method takes, and the annotation's deserializers.
     *
     * @param keyType null unless it takes a {@code ConsumerRecord}
     */
    public record Takes(
            @Nullable Type keyType,
            Type valueType,
            boolean nulls,
            @Nullable Class<?> keyDeserializer,
            @Nullable Class<?> valueDeserializer) {}

    /** The method. */
    @FunctionalInterface
    public interface Target {
        @Nullable
        CompletionStage<?> invoke(Call call, @Nullable Object argument) throws Throwable;
    }

    private final Target method;
    private final RetryRules retry;
    private final LongAdder skippedNulls;
    private final Part key;
    private final Part value;
    private final boolean takesRecord;
    private final boolean takesNull;
    private final boolean copiesHeaders;

    /** @param failureHeader where Spring's {@code ErrorHandlingDeserializer} leaves a failure in place of throwing it */
    private record Part(String name, Codecs.Decoder decoder, Class<?> type, String failureHeader) {}

    public RecordReader(Takes takes, Target method, Codecs codecs, RetryRules retry, LongAdder skippedNulls) {
        Type keyType = Objects.requireNonNullElse(takes.keyType(), Object.class);
        this.method = method;
        this.retry = retry;
        this.skippedNulls = skippedNulls;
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
        this.takesRecord = takes.keyType() != null;
        this.takesNull = takes.nulls();
        this.copiesHeaders = takesRecord
                || key.decoder() instanceof Codecs.ForeignDecoder
                || value.decoder() instanceof Codecs.ForeignDecoder;
    }

    @Override
    public @Nullable CompletionStage<?> run(Call call) throws Throwable {
        return read(call, ((KafkaMessage) call.payload()).record());
    }

    public @Nullable CompletionStage<?> read(Call call, ConsumerRecord<byte[], byte[]> record) throws Throwable {
        // The application's code may change them, and a retry or a dead letter needs them as they came.
        Headers headers = copiesHeaders ? new RecordHeaders(record.headers().toArray()) : record.headers();
        Object decodedValue = decode(value, record, headers, record.value());
        if (decodedValue == null && !takesNull) {
            skippedNulls.increment();
            return null;
        }
        Object decodedKey = decode(key, record, headers, record.key());
        if (decodedKey != null) {
            call.keyEmitsBy(Keys.canonical(decodedKey));
        }
        BaggageHeaders.carry(record.headers(), call);
        return method.invoke(call, takesRecord ? with(record, decodedKey, decodedValue, headers) : decodedValue);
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

    private static ConsumerRecord<?, ?> with(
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
