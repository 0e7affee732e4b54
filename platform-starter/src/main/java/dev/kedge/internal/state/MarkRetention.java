package dev.kedge.internal.state;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.state.store.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

    private @Nullable Barrier barrier;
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
            barrier = barrier == null ? new Barrier(now) : barrier;
        }
        if (barrier != null && barrier.passed()) {
            // Rounded up, so that replicas share rows.
            long at = (Math.floorDiv(now, interval) + 1) * interval;
            store.settle(bolt, barrier.setAt - clockSkew, at);
            barrier = null;
        }
        purging = purging && store.purgeMarks(bolt, now, PURGE_STEP) == PURGE_STEP;
        return purging;
    }

    private final class Barrier {
        final long setAt;
        private final Map<Progress, Map<String, Long>> ends = new HashMap<>();
        private @Nullable CompletableFuture<Void> hops;

        Barrier(long setAt) {
            this.setAt = setAt;
        }

        boolean passed() {
            if (hops == null) {
                boolean committed = true;
                for (Progress source : upstream) {
                    committed &= hasCommitted(source);
                }
                hops = committed ? hopsCleared.get() : null;
            }
            return hops != null && hops.isDone();
        }

        private boolean hasCommitted(Progress source) {
            Progress.Reading reading = source.latest();
            if (reading == null || reading.askedAt() < setAt) {
                return false;
            }
            Map<String, Long> goals = ends.computeIfAbsent(source, ignored -> new HashMap<>());
            boolean reached = true;
            for (Progress.Partition partition : reading.partitions()) {
                // The end falls back when a topic is made again.
                long goal = goals.merge(partition.name(), partition.end(), Math::min);
                reached &= partition.committed() >= goal;
            }
            return reached;
        }
    }
}
