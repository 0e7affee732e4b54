package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tuples that are being gathered to run together: a handler's batch, or a ledger's round. */
final class PendingBatch {

    private static final Duration LONGEST_GATHERING = Duration.ofMillis(20);

    private static final long AT_ONCE = 0;

    private final long maxWait;
    private final @Nullable RoundPacer pacer;
    private List<Delivery> members = new ArrayList<>();
    private int size;
    private int limit;
    private long due = Scheduler.NEVER;

    private PendingBatch(int size, Duration maxWait, @Nullable RoundPacer pacer) {
        this.size = size;
        this.maxWait = maxWait.toNanos();
        this.pacer = pacer;
        this.limit = size;
    }

    static PendingBatch batch(Handler.Batching batching) {
        return new PendingBatch(batching.size(), batching.maxWait(), null);
    }

    static PendingBatch round(RoundPacer pacer) {
        return new PendingBatch(pacer.size(), LONGEST_GATHERING, pacer);
    }

    boolean isRound() {
        return pacer != null;
    }

    /** For a round. As {@link RoundPacer#ran}. */
    void ran(int gathered, int reached, long began, long ended) {
        Objects.requireNonNull(pacer).ran(gathered, reached, began, ended);
        size = pacer.size();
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

    /**
     * When it should run though it is not full.
     *
     * @param starved whether no more tuples are at hand. What has failed before then waits no longer
     */
    long due(boolean starved) {
        if (members.isEmpty()) {
            return Scheduler.NEVER;
        }
        if (starved && members.get(0).isRetry()) {
            return AT_ONCE;
        }
        if (pacer == null) {
            return due;
        }
        return starved ? pacer.readyAt() : Math.max(due, pacer.readyAt());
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
