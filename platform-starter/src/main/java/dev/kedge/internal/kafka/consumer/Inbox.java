package dev.kedge.internal.kafka.consumer;

import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** One partition's records that are fetched and not yet admitted. The poll thread adds, and the spout's thread takes. */
final class Inbox {

    /**
     * Records from one poll.
     *
     * @param next the offset to fetch after them, which is past any transaction markers
     * @param leaderEpoch that of the record or marker at or before that offset
     */
    record Fetched(
            List<ConsumerRecord<byte[], byte[]>> records, long next, Optional<Integer> leaderEpoch, long bytes) {}

    private final Queue<Fetched> batches = new ConcurrentLinkedQueue<>();
    private final AtomicLong bytes = new AtomicLong();

    /** How many records of the first batch have been taken. */
    private int taken;

    void add(Fetched batch) {
        bytes.addAndGet(batch.bytes());
        batches.add(batch);
    }

    @Nullable
    Fetched first() {
        return batches.peek();
    }

    boolean hasMoreOf(Fetched first) {
        return taken < first.records().size();
    }

    ConsumerRecord<byte[], byte[]> takeFrom(Fetched first) {
        return first.records().get(taken++);
    }

    void removeFirst() {
        taken = 0;
        bytes.addAndGet(-batches.remove().bytes());
    }

    void clear() {
        batches.clear();
    }

    boolean isEmpty() {
        return batches.isEmpty();
    }

    long bytes() {
        return bytes.get();
    }
}
