package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.spi.CommitBarrier;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongSupplier;

/**
 * Waits for what was in hops at some moment to be finished. It goes by the broker's account of each hop's group, so it
 * needs nothing from other replicas: one that is slow, frozen or dead has not committed, and holds it back.
 *
 * <p>A tuple's tree is committed only after the broker has confirmed what it sent on. So once a hop's commits have reached
 * the ends that it had, all of that is in the next hop, whose ends are only then read.
 */
final class HopBarriers {

    private final LongSupplier wallClock;
    private final Queue<Barrier> waiting = new ConcurrentLinkedQueue<>();

    HopBarriers(LongSupplier wallClock) {
        this.wallClock = wallClock;
    }

    /** Any thread. */
    CompletableFuture<Void> after(List<Progress> hopsUpstreamFirst) {
        if (hopsUpstreamFirst.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        Barrier barrier = new Barrier(hopsUpstreamFirst);
        waiting.add(barrier);
        return barrier.passed;
    }

    /** One thread at a time. */
    void advance() {
        waiting.forEach(Barrier::advance);
        waiting.removeIf(barrier -> barrier.passed.isDone());
    }

    private final class Barrier {

        final CompletableFuture<Void> passed = new CompletableFuture<>();

        private final List<Progress> hops;

        private int hop;
        private CommitBarrier current;

        Barrier(List<Progress> hops) {
            this.hops = hops;
            this.current = new CommitBarrier(hops.get(0), wallClock.getAsLong());
        }

        void advance() {
            if (!current.isPassed()) {
                return;
            }
            if (hop + 1 == hops.size()) {
                passed.complete(null);
            } else {
                current = new CommitBarrier(hops.get(++hop), wallClock.getAsLong());
            }
        }
    }
}
