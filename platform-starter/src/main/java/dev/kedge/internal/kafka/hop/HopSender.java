package dev.kedge.internal.kafka.hop;

import dev.kedge.Grouping;
import dev.kedge.NonRetryableException;
import dev.kedge.internal.codec.wire.Frame;
import dev.kedge.internal.codec.wire.FrameCodec;
import dev.kedge.internal.codec.wire.FrameId;
import dev.kedge.internal.codec.wire.SplitFrame;
import dev.kedge.internal.engine.Baggage;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.kafka.BaggageHeaders;
import dev.kedge.internal.kafka.consumer.KafkaMessage;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task's writing end of one crossing edge. The tuple is acked when the broker confirms it. */
final class HopSender implements Sink {

    private static final int LARGE_BYTES = 64 * 1024;
    private static final Duration WARNING_INTERVAL = Duration.ofMinutes(10);
    private static final Logger LOG = LoggerFactory.getLogger(HopSender.class);

    private final Edge edge;
    private final int input;
    private final FrameCodec codec;
    private final Packer packer;
    private final BooleanSupplier compact;
    private final IntConsumer sizes;
    private long nextWarning = System.nanoTime();

    /** @param compact whether every reader of the hop can open a {@link CompactParcel} */
    HopSender(Hop hop, int input, FrameCodec codec, Packer packer, BooleanSupplier compact, IntConsumer sizes) {
        this.compact = compact;
        this.edge = hop.edges().get(input);
        this.input = input;
        this.codec = codec;
        this.packer = packer;
        this.sizes = sizes;
    }

    @Override
    public CompletionStage<?> send(Delivery tuple) {
        boolean global = edge.grouping() == Grouping.GLOBAL;
        Baggage baggage = tuple.baggage();
        FrameId id = idOf(tuple);
        Frame frame = new Frame(
                input,
                id,
                tuple.sourceTask(),
                eventTimeOf(tuple),
                baggage.relayed(),
                // FIELDS finds the key in the payload again, and State on a GLOBAL edge has none.
                global && !edge.stateful() ? tuple.canonicalKey() : null,
                tuple.payload());
        byte[] key =
                global ? HopPartitioner.GLOBAL : HopPartitioner.keyOf(Objects.requireNonNull(tuple.canonicalKey()));
        if (id instanceof FrameId.Numbered numbered && baggage.trace() == null && compact.getAsBoolean()) {
            SplitFrame split = codec.split(frame, numbered);
            noteSize(split.body().length);
            return packer.send(tuple, key, split);
        }
        byte[] whole = codec.write(frame);
        noteSize(whole.length);
        Headers trace = baggage.trace() == null ? null : BaggageHeaders.of(new Baggage(Map.of(), baggage.trace()));
        return packer.send(tuple, key, whole, trace);
    }

    private static FrameId idOf(Delivery tuple) {
        if (tuple.message() instanceof KafkaMessage message) {
            Frame earlier = HopFeed.frameOf(message);
            if (earlier == null) {
                ConsumerRecord<byte[], byte[]> record = message.record();
                String spout = tuple.origins().get(0).spout();
                return new FrameId.Numbered(
                        new FrameId.Stem(spout, record.topic(), record.partition(), tuple.steps()),
                        record.offset(),
                        record.timestamp());
            }
            if (earlier.frameId() instanceof FrameId.Numbered numbered) {
                return numbered.followedBy(tuple.steps());
            }
        }
        return new FrameId.Text(tuple.path(), tuple.origins());
    }

    private void noteSize(int bytes) {
        sizes.accept(bytes);
        if (bytes > LARGE_BYTES) {
            warnOfSize(bytes);
        }
    }

    /** A tuple with no usable time fails only where one is asked of it, as it would in one replica. */
    private static long eventTimeOf(Delivery tuple) {
        try {
            return tuple.eventTimeMillis();
        } catch (NonRetryableException e) {
            return Frame.NO_TIME;
        }
    }

    private void warnOfSize(int bytes) {
        long now = System.nanoTime();
        if (now - nextWarning >= 0) {
            nextWarning = now + WARNING_INTERVAL.toNanos();
            LOG.warn(
                    "A tuple on stream '{}' of '{}' takes {} bytes between replicas; its largest field is '{}'. Put big"
                            + " objects in the StateStore, and send their keys",
                    edge.stream(),
                    edge.source(),
                    bytes,
                    codec.largestField().isEmpty() ? "value" : codec.largestField());
        }
    }
}
