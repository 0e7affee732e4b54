package dev.kedge.internal.kafka.hop;

import dev.kedge.NonRetryableException;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.codec.wire.FrameCodec;
import dev.kedge.internal.codec.wire.SplitFrame;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.kafka.producer.TopicWriter;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Gathers one task's frames for a hop into a {@link Parcel} per partition, for a moment. The task's thread owns it. */
final class Packer {

    private static final long LINGER = TimeUnit.MILLISECONDS.toNanos(1);

    private final String topic;
    private final TopicWriter writer;
    private @Nullable Open[] byPartition = new Open[0];
    private boolean flushDue;

    /** Tuples fail with this until the next flush, so that none overtakes a parcel that was refused at once. */
    private @Nullable RuntimeException refusal;

    private static final class Open {
        final Parcel plain = new Parcel();
        final CompactParcel compact = new CompactParcel();

        /** The one of those that may hold tuples. */
        OpenParcel parcel = plain;

        CompletableFuture<Void> confirmed = new CompletableFuture<>();
    }

    Packer(String topic, TopicWriter writer) {
        this.topic = topic;
        this.writer = writer;
    }

    /** As {@link TopicWriter#send}. The tuples of a parcel are given the same stage. */
    CompletionStage<?> send(Delivery tuple, byte[] key, byte[] frame, @Nullable Headers trace) {
        Open open = openFor(tuple, key);
        // A retry goes alone, so that the broker's verdict is on that tuple.
        boolean alone = trace != null || tuple.isRetry() || !Parcel.suits(frame);
        if (open != null && (alone || open.parcel != open.plain || !open.plain.hasRoomFor(frame))) {
            seal(open);
        }
        throwIfRefused();
        if (alone || open == null) {
            return writer.send(new ProducerRecord<>(topic, null, key, frame, trace));
        }
        open.parcel = open.plain;
        open.plain.add(key, frame);
        return open.confirmed;
    }

    /** The same for a tuple that has no trace, and may go in a compact parcel. */
    CompletionStage<?> send(Delivery tuple, byte[] key, SplitFrame frame) {
        Open open = openFor(tuple, key);
        if (open == null || tuple.isRetry() || !CompactParcel.suits(frame)) {
            return send(tuple, key, FrameCodec.join(frame), null);
        }
        if (open.parcel != open.compact || !open.compact.hasRoom()) {
            seal(open);
        }
        throwIfRefused();
        open.parcel = open.compact;
        open.compact.add(key, frame);
        return open.confirmed;
    }

    private void throwIfRefused() {
        if (refusal != null) {
            throw refusal;
        }
    }

    /** Null while the topic's partitions are not known. */
    private @Nullable Open openFor(Delivery tuple, byte[] key) {
        if (!flushDue) {
            flushDue = true;
            tuple.defer(LINGER, this::flush);
            byPartition = Arrays.copyOf(byPartition, writer.partitions());
        }
        return byPartition.length == 0 ? null : openFor(HopPartitioner.place(key, byPartition.length));
    }

    private Open openFor(int partition) {
        Open open = byPartition[partition];
        if (open == null) {
            open = new Open();
            byPartition[partition] = open;
        }
        return open;
    }

    private void flush() {
        for (Open open : byPartition) {
            if (open != null) {
                seal(open);
            }
        }
        flushDue = false;
        refusal = null;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It only passes the answer on.
    private void seal(Open open) {
        int tuples = open.parcel.tuples();
        if (tuples == 0) {
            return;
        }
        CompletableFuture<Void> confirmed = open.confirmed;
        open.confirmed = new CompletableFuture<>();
        try {
            writer.send(new ProducerRecord<>(topic, open.parcel.key(), open.parcel.seal()))
                    .handle((metadata, failure) -> failure == null
                            ? confirmed.complete(null)
                            : confirmed.completeExceptionally(blame(failure, tuples)));
        } catch (RuntimeException e) {
            refusal = new RetryLaterException(String.valueOf(e.getMessage()), e);
            confirmed.completeExceptionally(blame(e, tuples));
        }
    }

    /** No tuple is to blame if the broker refuses a record that holds several. */
    private static Throwable blame(Throwable failure, int tuples) {
        return tuples > 1 && failure instanceof NonRetryableException
                ? new RetryLaterException(String.valueOf(failure.getMessage()), failure)
                : failure;
    }
}
