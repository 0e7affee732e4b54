package dev.kedge.internal.kafka.hop;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.codec.wire.Frame;
import dev.kedge.internal.codec.wire.FrameCodec;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.consumer.KafkaMessage;
import dev.kedge.internal.kafka.deadletter.ReplayRoute;
import dev.kedge.internal.kafka.producer.TopicSpec;
import dev.kedge.internal.spi.DeadLetterPublisher.Letter;
import dev.kedge.internal.spi.LetterStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * The dead letters of a hop's reading end. A letter is the tuple as JSON, for people, with the hop's record in two headers,
 * for a replay. A record that cannot be read, or has no room beside its JSON, is its own letter.
 */
final class HopDeadLetters {

    private static final String KEY = "kedge-hop-key";
    static final String FRAME = "kedge-hop-frame";

    private final Hop hop;
    private final Kafka kafka;

    HopDeadLetters(Hop hop, Kafka kafka) {
        this.hop = hop;
        this.kafka = kafka;
    }

    CompletionStage<?> write(KafkaMessage message, Failure failure) {
        ConsumerRecord<byte[], byte[]> record = message.record();
        Frame frame = HopFeed.frameOf(message);
        if (frame == null) {
            return kafka.postBytes(hop.bolt(), message.id(), record, failure);
        }
        List<Header> original = List.of(new RecordHeader(KEY, record.key()), new RecordHeader(FRAME, record.value()));
        return CompletableFuture.completedStage(frame)
                .thenCompose(
                        tuple -> kafka.post(letterOf(tuple), failure, original).thenRun(() -> {}))
                .exceptionallyCompose(refusal -> refusal.getCause() instanceof RetryLaterException
                        ? CompletableFuture.failedStage(refusal)
                        : kafka.postBytes(hop.bolt(), frame.id(), record, failure)
                                .thenRun(() -> {}));
    }

    private Letter letterOf(Frame frame) {
        return new Letter(
                hop.bolt(),
                frame.id(),
                keyOf(hop, frame),
                frame.payload(),
                hop.streams().get(frame.input()));
    }

    /** As the bolt sees it. */
    static @Nullable Object keyOf(Hop hop, Frame frame) {
        Edge edge = hop.edges().get(frame.input());
        return Keys.visible(
                edge.groupBy().isEmpty()
                        ? frame.key()
                        : hop.streams()
                                .get(frame.input())
                                .fields()
                                .keyReader(edge.groupBy())
                                .apply(frame.payload()));
    }

    /** Those that wait. A replay writes them to the hop again, so that each goes to the replica that has its key. */
    LetterStore waiting(
            Subscription subscription, TopicSpec topic, Map<String, Object> producer, Supplier<FrameCodec> codec) {
        return kafka.lettersOf(
                subscription,
                new ReplayRoute(List.of(kafka.letterTopicOf(hop.bolt())), topic, producer, this::recordOf),
                new HopLetterReader(hop, codec));
    }

    /** The hop's record that a letter was. Null for damaged bytes. */
    @Nullable
    ProducerRecord<byte[], byte[]> recordOf(ConsumerRecord<byte[], byte[]> letter) {
        Header key = letter.headers().lastHeader(KEY);
        Header frame = letter.headers().lastHeader(FRAME);
        if (key != null && frame != null) {
            return new ProducerRecord<>(hop.topic(), key.value(), frame.value());
        }
        byte[] value = letter.value();
        return value != null && FrameCodec.isSound(value)
                ? new ProducerRecord<>(hop.topic(), letter.key(), value)
                : null;
    }
}
