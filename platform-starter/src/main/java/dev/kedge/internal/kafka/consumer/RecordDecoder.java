package dev.kedge.internal.kafka.consumer;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.kafka.Codecs;
import dev.kedge.internal.kafka.ListenerSettings;
import dev.kedge.internal.kafka.SerdeFailures;
import java.lang.reflect.Type;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.log.LogAccessor;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.converter.ConversionException;
import org.springframework.kafka.support.converter.MessagingMessageConverter;
import org.springframework.kafka.support.converter.RecordMessageConverter;
import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.kafka.support.serializer.SerializationUtils;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.util.function.SingletonSupplier;

/**
 * Decodes a spout's keys and values, on one thread at a time. It throws {@link NonRetryableException} for bytes that are
 * at fault, and anything else for an outage.
 */
public final class RecordDecoder {

    private static final LogAccessor LOG = new LogAccessor(RecordDecoder.class);

    private final RetryRules retry;
    private final ListenerSettings listeners;
    private final Type valueType;
    private final Class<?> parameterType;
    private final PartDecoder key;
    private final PartDecoder value;

    /** Null unless it is followed, and has to be called for each value. */
    private final @Nullable RecordMessageConverter converter;

    /** Whether a value that a deserializer gave in the declared type is final. A listener converts even those. */
    private final boolean keepsFitting;

    private final SingletonSupplier<RecordMessageConverter> headerMapper;

    /** The headers that the converter gave with the last value, if it was called. */
    private @Nullable MessageHeaders converted;

    public RecordDecoder(RecordReader.Takes takes, Codecs codecs, RetryRules retry) {
        this.retry = retry;
        this.listeners = codecs.listeners();
        this.valueType = takes.valueType();
        this.parameterType = takes.payload().getParameterType();
        this.keepsFitting = takes.keyType() != null || takes.valueDeserializer() != null;
        Type keyType = Objects.requireNonNullElse(takes.keyType(), Object.class);
        Deserializer<?> keys = codecs.deserializer(takes.keyDeserializer(), true);
        if (takes.keyDeserializer() == null && PartDecoder.isNeedless(keys, keyType, true)) {
            keys = null;
        }
        this.key = new PartDecoder(new PartDecoder.Spec(keyType, true, keys, false, false), listeners, takes.where());

        RecordMessageConverter followed = listeners.converter();
        boolean readsJson = listeners.jsonConverter() != null;
        this.converter = readsJson ? null : followed;
        this.headerMapper = SingletonSupplier.of(() -> followed == null ? new MessagingMessageConverter() : followed);
        Deserializer<?> values = codecs.deserializer(takes.valueDeserializer(), false);
        if (converter != null) {
            values = values == null ? new StringDeserializer() : values;
        } else if (takes.valueDeserializer() == null && PartDecoder.isNeedless(values, valueType, false)) {
            values = null;
        }
        // The first release read whatever an Optional holds as JSON.
        boolean asJson = !keepsFitting && (listeners.follows() ? readsJson : takes.isOptional());
        this.value = new PartDecoder(
                new PartDecoder.Spec(valueType, false, values, asJson, takes.nulls()), listeners, takes.where());
    }

    boolean mayChangeHeaders() {
        return converter != null || key.mayChangeHeaders() || value.mayChangeHeaders();
    }

    /** What is wrong, if no record could ever be decoded. */
    Optional<String> whyUnreadable() {
        return whyUnreadable(value).or(() -> whyUnreadable(key));
    }

    private Optional<String> whyUnreadable(PartDecoder part) {
        String remedy = !part.isKey() && listeners.passesOverConverter()
                ? "Set kedge.kafka.follow-listener-settings=true, so that the application's converter reads it"
                : "Name a " + part.name() + "Deserializer, or give the type a constructor or @JsonTypeInfo";
        return part.whyUnbuildable()
                .map(reason ->
                        "no record's %s could be read. %s. Jackson says: %s".formatted(part.name(), remedy, reason));
    }

    /** The headers are the record's, or a copy for the deserializer to change. */
    public @Nullable Object key(ConsumerRecord<byte[], byte[]> record, Headers headers) {
        return decode(key, record, headers, record.key());
    }

    public @Nullable Object value(ConsumerRecord<byte[], byte[]> record, Headers headers) {
        converted = null;
        return decode(value, record, headers, record.value());
    }

    /** The headers that a listener's {@code Message} has. Ask after {@link #value}, for the same record. */
    MessageHeaders messageHeaders(ConsumerRecord<byte[], byte[]> record, @Nullable Object decodedKey, Headers headers) {
        return converted != null
                ? converted
                : headerMapper
                        .obtain()
                        .toMessage(with(record, decodedKey, null, headers), null, null, valueType)
                        .getHeaders();
    }

    private @Nullable Object decode(
            PartDecoder part, ConsumerRecord<byte[], byte[]> record, Headers headers, byte @Nullable [] data) {
        if (data == null) {
            return null;
        }
        try {
            Object given = part.deserialize(record.topic(), headers, data);
            if (given == null) {
                throwHiddenFailure(part, record, headers);
                return null;
            }
            if (!part.isKey() && ReadArguments.isWhole(given, parameterType)) {
                return given;
            }
            if (converter != null && !part.isKey() && !(keepsFitting && part.fits(given))) {
                given = convert(converter, record, headers, given);
            }
            return given instanceof KafkaNull ? null : part.adapt(given, headers, data);
        } catch (NonRetryableException e) {
            throw e;
        } catch (RuntimeException e) {
            RuntimeException failure = SerdeFailures.translate(e);
            if (retry.classifier().apply(failure) == RetryRules.Kind.OUTAGE) {
                throw failure;
            }
            Throwable reason = e instanceof ConversionException ? NestedExceptionUtils.getMostSpecificCause(e) : e;
            throw new NonRetryableException("Cannot deserialize the " + part.name() + ": " + reason.getMessage(), e);
        }
    }

    private Object convert(
            RecordMessageConverter bean, ConsumerRecord<byte[], byte[]> record, Headers headers, Object given) {
        Object decodedKey = key(record, new RecordHeaders(headers.toArray()));
        Message<?> message = bean.toMessage(with(record, decodedKey, given, headers), null, null, valueType);
        converted = message.getHeaders();
        return message.getPayload();
    }

    /** Spring's {@code ErrorHandlingDeserializer} leaves a failure in a header in place of throwing it. */
    private static void throwHiddenFailure(PartDecoder part, ConsumerRecord<byte[], byte[]> record, Headers headers) {
        String header = part.isKey()
                ? KafkaUtils.KEY_DESERIALIZER_EXCEPTION_HEADER
                : KafkaUtils.VALUE_DESERIALIZER_EXCEPTION_HEADER;
        DeserializationException hidden =
                SerializationUtils.getExceptionFromHeader(with(record, null, null, headers), header, LOG);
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
