package dev.kedge.internal.kafka.consumer;

import dev.kedge.InvalidTopologyException;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.kafka.BaggageHeaders;
import dev.kedge.internal.kafka.Codecs;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Payload;

/** Decodes a record and calls a spout's {@code @Read} method. It runs as a step, so an outage is retried in order. */
public final class RecordReader implements Step {

    /**
     * What the method takes, and the annotation's deserializers.
     *
     * @param keyType null unless it takes a {@code ConsumerRecord}
     * @param where the method, for messages
     * @param payload the parameter that takes the value, alone or in a holder
     * @param parts the parameters that take headers or metadata
     */
    public record Takes(
            @Nullable Type keyType,
            Type valueType,
            boolean nulls,
            @Nullable Class<?> keyDeserializer,
            @Nullable Class<?> valueDeserializer,
            String where,
            MethodParameter payload,
            List<MethodParameter> parts) {

        public Takes {
            Payload annotation = payload.getParameterAnnotation(Payload.class);
            Class<?> holder = payload.getParameterType();
            nulls |= holder == Optional.class
                    || (holder == Message.class && valueType == Object.class)
                    || (annotation != null
                            && !annotation.required()
                            && holder != Message.class
                            && !holder.isPrimitive());
        }

        boolean isOptional() {
            return payload.getParameterType() == Optional.class;
        }
    }

    /** The method. If it takes parts of the record, its argument is an array with a place for each parameter. */
    @FunctionalInterface
    public interface Target {
        @Nullable
        CompletionStage<?> invoke(Call call, @Nullable Object argument) throws Throwable;
    }

    private final Target method;
    private final LongAdder skippedNulls;
    private final RecordDecoder decoder;
    private final String where;

    /** Null if the method takes the bare value and nothing is validated. */
    private final @Nullable ReadArguments arguments;

    private final boolean takesNull;
    private final boolean copiesHeaders;

    public RecordReader(Takes takes, Target method, Codecs codecs, RetryRules retry, LongAdder skippedNulls) {
        this.method = method;
        this.skippedNulls = skippedNulls;
        this.decoder = new RecordDecoder(takes, codecs, retry);
        this.where = takes.where();
        this.arguments = ReadArguments.of(takes, decoder, codecs.listeners());
        this.takesNull = takes.nulls();
        this.copiesHeaders = takes.keyType() != null || decoder.mayChangeHeaders();
    }

    /** Returns itself, or refuses a method for which no record could ever be decoded. */
    public RecordReader checked() {
        decoder.whyUnreadable().ifPresent(problem -> {
            throw new InvalidTopologyException(List.of(where + ": " + problem));
        });
        return this;
    }

    @Override
    public @Nullable CompletionStage<?> run(Call call) throws Throwable {
        return read(call, ((KafkaMessage) call.payload()).record());
    }

    public @Nullable CompletionStage<?> read(Call call, ConsumerRecord<byte[], byte[]> record) throws Throwable {
        // The application's code may change them, and a retry or a dead letter needs them as they came.
        Headers headers = copiesHeaders ? new RecordHeaders(record.headers().toArray()) : record.headers();
        Object decodedValue = decoder.value(record, headers);
        if (decodedValue == null && !takesNull) {
            skippedNulls.increment();
            return null;
        }
        Object decodedKey = decoder.key(record, headers);
        if (decodedKey != null) {
            call.keyEmitsBy(Keys.canonical(decodedKey));
        }
        BaggageHeaders.carry(record.headers(), call);
        return method.invoke(
                call, arguments == null ? decodedValue : arguments.resolve(record, decodedKey, decodedValue, headers));
    }
}
