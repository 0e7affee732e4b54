package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.kafka.BaggageHeaders;
import dev.kedge.internal.kafka.Codecs;
import java.lang.reflect.Type;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Decodes a record and calls a spout's {@code @Read} method. It runs as a step, so an outage is retried in order. */
public final class RecordReader implements Step {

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
    private final LongAdder skippedNulls;
    private final RecordDecoder decoder;
    private final boolean takesRecord;
    private final boolean takesNull;
    private final boolean copiesHeaders;

    public RecordReader(Takes takes, Target method, Codecs codecs, RetryRules retry, LongAdder skippedNulls) {
        this.method = method;
        this.skippedNulls = skippedNulls;
        this.decoder = new RecordDecoder(takes, codecs, retry);
        this.takesRecord = takes.keyType() != null;
        this.takesNull = takes.nulls();
        this.copiesHeaders = takesRecord || decoder.mayChangeHeaders();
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
                call, takesRecord ? RecordDecoder.with(record, decodedKey, decodedValue, headers) : decodedValue);
    }
}
