package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * The tuples whose message timeout is running: those that a manual bolt holds, or whose stage is incomplete. Settling
 * one does not touch this list, which is scanned when a timeout may be due or when it has doubled. The task's thread
 * owns it.
 */
final class TupleTimeouts {

    private static final int SMALLEST_SCAN = 16;

    /** A timeout may come this fraction late, which bounds the number of scans. */
    private static final int PRECISION = 100;

    private final long timeout;
    private final Consumer<Delivery> onTimeout;
    private List<Delivery> held = new ArrayList<>();
    private int scanAtSize = SMALLEST_SCAN;
    private long nextDue = Scheduler.NEVER;

    TupleTimeouts(Duration timeout, Consumer<Delivery> onTimeout) {
        this.timeout = timeout.toNanos();
        this.onTimeout = onTimeout;
    }

    void add(Delivery delivery, long now) {
        if (delivery.isOpen()) {
            delivery.holdUntil(now + timeout);
            held.add(delivery);
            nextDue = Math.min(nextDue, now + timeout);
        }
    }

    /** Any thread. Some may be missed, and some are settled. */
    List<Delivery> snapshot() {
        return new ArrayList<>(held).stream().filter(Objects::nonNull).toList();
    }

    long nextDue() {
        return nextDue;
    }

    void run(long now) {
        if (now >= nextDue || held.size() >= scanAtSize) {
            scan(now);
        }
    }

    void scanSoon() {
        scanAtSize = 0;
    }

    private void scan(long now) {
        List<Delivery> scanned = held;
        held = new ArrayList<>();
        long earliest = Scheduler.NEVER;
        // A tuple whose stage failed and that is running again is listed twice.
        for (Delivery delivery : new LinkedHashSet<>(scanned)) {
            long deadline = delivery.deadline();
            // A stage keeps its slot until it completes or times out, even if its trees have ended.
            boolean forgotten = delivery.call() == null && !delivery.isLive();
            if (forgotten || !delivery.isOpen() || deadline == Scheduler.NEVER) {
                continue;
            }
            if (deadline <= now) {
                onTimeout.accept(delivery);
            } else {
                held.add(delivery);
                earliest = Math.min(earliest, deadline);
            }
        }
        nextDue = Math.max(earliest, now + timeout / PRECISION);
        scanAtSize = Math.max(SMALLEST_SCAN, 2 * held.size());
    }
}
