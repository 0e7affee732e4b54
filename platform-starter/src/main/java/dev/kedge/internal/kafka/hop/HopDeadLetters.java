package dev.kedge.internal.kafka.hop;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.codec.wire.Frame;
import dev.kedge.internal.codec.wire.FrameCodec;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.consumer.KafkaMessage;
import dev.kedge.internal.spi.DeadLetterPublisher.Letter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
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
    private static final String FRAME = "kedge-hop-frame";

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
        Edge edge = hop.edges().get(frame.input());
        Stream stream = hop.streams().get(frame.input());
        Object key = edge.groupBy().isEmpty()
                ? frame.key()
                : stream.fields().keyReader(edge.groupBy()).apply(frame.payload());
        return new Letter(hop.bolt(), frame.id(), Keys.visible(key), frame.payload(), stream);
    }

    /** The hop's record that a letter was. Null for damaged bytes, and for the letter of a pane or a timer. */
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
