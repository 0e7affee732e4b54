package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Tuples that are being gathered to run together: a handler's batch, or a ledger's round. */
final class PendingBatch {

    private static final int LARGEST_ROUND = 1000;
    private static final Duration LONGEST_GATHERING = Duration.ofMillis(20);

    private final long maxWait;
    private final boolean round;
    private List<Delivery> members = new ArrayList<>();
    private int size;
    private int limit;
    private long due = Scheduler.NEVER;

    private PendingBatch(int size, Duration maxWait, boolean round) {
        this.size = size;
        this.maxWait = maxWait.toNanos();
        this.round = round;
        this.limit = size;
    }

    static PendingBatch batch(Handler.Batching batching) {
        return new PendingBatch(batching.size(), batching.maxWait(), false);
    }

    static PendingBatch round() {
        return new PendingBatch(LARGEST_ROUND, LONGEST_GATHERING, true);
    }

    boolean isRound() {
        return round;
    }

    /** Sizes the next round by the last, so that a slow handler does not have many tuples loaded for each that it runs. */
    void resize(int gathered, int reached) {
        size = Math.min(LARGEST_ROUND, 2 * (reached < gathered ? Math.max(1, reached) : size));
        limit = size;
    }

    boolean hasRoomFor(Delivery delivery) {
        return members.size() < Math.min(limit, delivery.batchLimit());
    }

    boolean isFull() {
        return members.size() >= limit;
    }

    void add(Delivery delivery, long now) {
        members.add(delivery);
        limit = Math.min(limit, delivery.batchLimit());
        due = Math.min(due, now + maxWait);
    }

    long due() {
        return due;
    }

    /** Whether it should run as soon as no more tuples are at hand: a round does, and a batch that has failed before. */
    boolean runsWhenQueueIsEmpty() {
        return !members.isEmpty() && (round || members.get(0).isRetry());
    }

    boolean isEmpty() {
        return members.isEmpty();
    }

    List<Delivery> drain() {
        List<Delivery> drained = members;
        members = new ArrayList<>();
        limit = size;
        due = Scheduler.NEVER;
        return drained;
    }
}
