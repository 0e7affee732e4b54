package dev.kedge.internal.kafka.hop;

import dev.kedge.Grouping;
import dev.kedge.NonRetryableException;
import dev.kedge.internal.codec.wire.Frame;
import dev.kedge.internal.codec.wire.FrameCodec;
import dev.kedge.internal.engine.Baggage;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.kafka.BaggageHeaders;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.ObjIntConsumer;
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
    private final ObjIntConsumer<Edge> sizes;
    private long nextWarning = System.nanoTime();

    HopSender(Hop hop, int input, FrameCodec codec, Packer packer, ObjIntConsumer<Edge> sizes) {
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
        byte[] frame = codec.write(new Frame(
                input,
                tuple.path(),
                tuple.sourceTask(),
                eventTimeOf(tuple),
                tuple.origins(),
                baggage.relayed(),
                // FIELDS finds the key in the payload again, and State on a GLOBAL edge has none.
                global && !edge.stateful() ? tuple.canonicalKey() : null,
                tuple.payload()));
        sizes.accept(edge, frame.length);
        if (frame.length > LARGE_BYTES) {
            warnOfSize(frame.length);
        }
        byte[] key =
                global ? HopPartitioner.GLOBAL : HopPartitioner.keyOf(Objects.requireNonNull(tuple.canonicalKey()));
        Headers trace = baggage.trace() == null ? null : BaggageHeaders.of(new Baggage(Map.of(), baggage.trace()));
        return packer.send(tuple, key, frame, trace);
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
