package dev.kedge.internal.kafka.hop;

import dev.kedge.NonRetryableException;
import dev.kedge.Origin;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.codec.wire.Frame;
import dev.kedge.internal.codec.wire.FrameCodec;
import dev.kedge.internal.engine.Baggage;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.kafka.BaggageHeaders;
import dev.kedge.internal.kafka.consumer.KafkaMessage;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The reading end of a hop. Polling, budgets and commits are those of a Kafka spout, but once a record has been read, its
 * tree answers as the tuple in it.
 */
final class HopFeed implements Feed<KafkaMessage> {

    private final Feed<KafkaMessage> records;

    HopFeed(Feed<KafkaMessage> records) {
        this.records = records;
    }

    /**
     * Emits the tuple in a record. The spout's streams are in the order of the hop's edges.
     *
     * @param onWait is run when a record has to wait for another release
     */
    static Step reader(FrameCodec codec, Runnable onWait) {
        return call -> {
            try {
                emit(call, (KafkaMessage) call.payload(), codec);
            } catch (RetryLaterException e) {
                onWait.run();
                throw e;
            }
            return null;
        };
    }

    private static void emit(Call call, KafkaMessage message, FrameCodec codec) {
        Frame frame = message.record() instanceof SplitRecord split
                ? codec.read(split.frame())
                : codec.read(Objects.requireNonNullElse(message.record().value(), new byte[0]));
        message.attach(frame);
        BaggageHeaders.carry(message.record().headers(), call);
        if (!frame.annotations().isEmpty()) {
            call.carry(Baggage.ofRelayed(frame.annotations()));
        }
        call.keyEmitsBy(frame.key());
        call.emit(frame.input(), frame.payload());
    }

    /** Null if the record could not be read. */
    static @Nullable Frame frameOf(KafkaMessage message) {
        return (Frame) message.attachment();
    }

    @Override
    public String id(KafkaMessage message) {
        Frame frame = frameOf(message);
        return frame == null ? records.id(message) : frame.id();
    }

    @Override
    public Origin origin(KafkaMessage message, long sequence) {
        return records.origin(message, sequence);
    }

    @Override
    public List<Origin> origins(KafkaMessage message, long sequence) {
        Frame frame = frameOf(message);
        return frame == null ? records.origins(message, sequence) : frame.origins();
    }

    @Override
    public long timestamp(KafkaMessage message) {
        Frame frame = frameOf(message);
        return frame == null ? NO_TIME : frame.eventTime();
    }

    @Override
    public void requireTimestamp(KafkaMessage message) {
        Frame frame = frameOf(message);
        if (frame != null && frame.eventTime() == Frame.NO_TIME) {
            throw new NonRetryableException("The event time is missing or out of range");
        }
    }

    @Override
    public int sourceTask(KafkaMessage message) {
        return Objects.requireNonNull(frameOf(message)).sourceTask();
    }

    @Override
    public void open(Intake<KafkaMessage> intake) {
        records.open(intake);
    }

    @Override
    public long poll() {
        return records.poll();
    }

    @Override
    public boolean isHeldBack() {
        return records.isHeldBack();
    }

    /** Time is kept by the spouts that records first came from. */
    @Override
    public boolean keepsTime() {
        return false;
    }

    @Override
    public void finished(KafkaMessage message, long eventTime, boolean deadLettered) {
        records.finished(message, NO_TIME, deadLettered);
    }

    @Override
    public CompletionStage<?> deadLetter(KafkaMessage message, Failure failure) {
        return records.deadLetter(message, failure);
    }

    @Override
    public void close() {
        records.close();
    }
}
