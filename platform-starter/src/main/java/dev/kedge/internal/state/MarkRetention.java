package dev.kedge.internal.state;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.spi.CommitBarrier;
import dev.kedge.internal.state.store.Store;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Forgets one bolt's marks, counting their retention from the commit of their records. A mark does not know its
 * record's position. Instead, this notes a moment, waits until all that was written upstream by then is committed, and
 * stores both times: every older mark is settled from then on. A record that is stuck, or an application that is down,
 * therefore keeps its marks for as long as it takes. Confined to one thread at a time.
 */
public final class MarkRetention {

    private static final int PURGE_STEP = 2_000;

    private final Store store;
    private final String bolt;
    private final List<Progress> upstream;
    private final Supplier<CompletableFuture<Void>> hopsCleared;
    private final long interval;

    /**
     * How far behind another replica's clock may be, which dates the marks that it writes. Each mark is kept this much
     * longer for it.
     */
    private final long clockSkew;

    private @Nullable Settlement settlement;
    private long nextStart = Long.MIN_VALUE;
    private boolean purging;

    /** @param upstream everything whose records may reach the bolt again until they are committed */
    public MarkRetention(
            Store store,
            String bolt,
            long shortestRetention,
            List<Progress> upstream,
            Supplier<CompletableFuture<Void>> hopsCleared) {
        this.store = store;
        this.bolt = bolt;
        this.upstream = upstream;
        this.hopsCleared = hopsCleared;
        this.interval = Math.max(1_000, Math.min(shortestRetention / 400, 60_000));
        this.clockSkew = Math.max(1_000, Math.min(shortestRetention / 100, 300_000));
    }

    /** Does a bounded amount of work, and says whether more is waiting. */
    public boolean step(long now) {
        if (now >= nextStart) {
            nextStart = now + interval;
            purging = true;
            settlement = settlement == null ? new Settlement(now) : settlement;
        }
        if (settlement != null && settlement.passed()) {
            // Rounded up, so that replicas share rows.
            long at = (Math.floorDiv(now, interval) + 1) * interval;
            store.settle(bolt, settlement.setAt - clockSkew, at);
            settlement = null;
        }
        purging = purging && store.purgeMarks(bolt, now, PURGE_STEP) == PURGE_STEP;
        return purging;
    }

    private final class Settlement {
        final long setAt;
        private final List<CommitBarrier> spouts;
        private @Nullable CompletableFuture<Void> hops;

        Settlement(long setAt) {
            this.setAt = setAt;
            this.spouts = upstream.stream()
                    .map(spout -> new CommitBarrier(spout, setAt))
                    .toList();
        }

        boolean passed() {
            if (hops == null) {
                boolean committed = true;
                for (CommitBarrier spout : spouts) {
                    committed &= spout.isPassed();
                }
                hops = committed ? hopsCleared.get() : null;
            }
            return hops != null && hops.isDone();
        }
    }
}
