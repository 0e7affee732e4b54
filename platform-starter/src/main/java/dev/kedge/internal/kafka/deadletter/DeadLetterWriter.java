package dev.kedge.internal.kafka.deadletter;

import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.kafka.Connections;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.deadletter.DeadLetterFormat.Detail;
import dev.kedge.internal.kafka.producer.TopicSpec;
import dev.kedge.internal.spi.TroubleLog;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnsupportedCompressionTypeException;
import org.apache.kafka.common.errors.UnsupportedForMessageFormatException;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** Writes dead letters, smaller and smaller until one fits. The producer chooses the partition. Thread-safe. */
public final class DeadLetterWriter {

    /**
     * Letters repeat each other's headers, so a batch of them shrinks to a fraction. And a topic's limit is on compressed
     * bytes, so a source record may be far larger than it.
     */
    public static final Map<String, Object> COMPRESSED =
            Map.of(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip", ProducerConfig.LINGER_MS_CONFIG, 20);

    private static final Logger LOG = LoggerFactory.getLogger(DeadLetterWriter.class);

    /** Some brokers take no compressed batch, and some records grow by compression. */
    private static final List<Attempt> ATTEMPTS = Arrays.stream(Detail.values())
            .flatMap(detail -> Stream.of(new Attempt(detail, COMPRESSED), new Attempt(detail, Map.of())))
            .toList();

    private record Attempt(Detail detail, Map<String, Object> producer) {}

    private final Connections connections;
    private final TroubleLog troubles;

    public DeadLetterWriter(Connections connections, TroubleLog troubles) {
        this.connections = connections;
        this.troubles = troubles;
    }

    public CompletionStage<?> write(
            Subscription subscription, ConsumerRecord<byte[], byte[]> record, boolean readAgain, Failure failure) {
        // A bare letter that was replayed has the dead-letter topic as its origin, and goes back there.
        String source = Optional.ofNullable(Subscription.sourceOfLetters(record.topic()))
                .filter(subscription::reads)
                .orElse(record.topic());
        return write(TopicSpec.deadLettersOf(source), record.key(), record.value(), detail -> {
            Headers headers = DeadLetterFormat.headersFor(record, subscription.groupId(), failure, detail);
            // Other branches had a reset's record long ago, and may have forgotten it.
            return readAgain && detail != Detail.BARE
                    ? DeadLetterFormat.firstFailedAt(headers, record.timestamp())
                    : headers;
        });
    }

    public CompletionStage<?> write(
            TopicSpec topic, byte @Nullable [] key, byte @Nullable [] value, Function<Detail, Headers> headers) {
        Function<Attempt, CompletableFuture<RecordMetadata>> send = attempt -> connections
                .writer(topic, attempt.producer())
                .post(new ProducerRecord<>(topic.name(), null, key, value, headers.apply(attempt.detail())))
                .thenApply(letter -> {
                    if (attempt.detail() == Detail.BARE) {
                        LOG.warn(
                                "The dead letter at {} had no room for its origin and cause, so a replay would send it under"
                                        + " a new id. Raise the topic's max.message.bytes",
                                letter);
                    }
                    return letter;
                });
        CompletableFuture<RecordMetadata> written = send.apply(ATTEMPTS.get(0));
        for (Attempt smaller : ATTEMPTS.subList(1, ATTEMPTS.size())) {
            written = written.exceptionallyCompose(failure ->
                    mayFitOtherwise(failure) ? send.apply(smaller) : CompletableFuture.failedFuture(failure));
        }
        return written.whenComplete((metadata, failure) -> {
            if (failure == null) {
                troubles.clear(topic);
            } else {
                troubles.raise(
                        topic,
                        "A dead letter cannot be written to '" + topic.name() + "', and holds up its commit",
                        failure);
            }
        });
    }

    private static boolean mayFitOtherwise(Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        return cause instanceof RecordTooLargeException
                || cause instanceof RecordBatchTooLargeException
                || cause instanceof UnsupportedCompressionTypeException
                || cause instanceof UnsupportedForMessageFormatException;
    }
}
