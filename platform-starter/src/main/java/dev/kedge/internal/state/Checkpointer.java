package dev.kedge.internal.state;

import dev.kedge.internal.spi.GroupOffsets;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.state.store.WriteHistory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps in the store, and so in each backup of it, offsets below which every record has had its whole effect on state.
 * A commit is not enough for that, since its tuples may still be in a hop. It also reports what successive checkpoints
 * show of recreated topics. One thread at a time takes steps, and any may ask for the troubles.
 */
public final class Checkpointer implements Troubles {

    private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long PRUNE_INTERVAL = TimeUnit.HOURS.toMillis(1);

    private final WriteHistory history;
    private final GroupOffsets groups;
    private final Supplier<CompletableFuture<Void>> hopsCleared;
    private final long interval;
    private final TroubleLog recreated = new TroubleLog();

    private @Nullable Candidate candidate;
    private long nextStart = Long.MIN_VALUE;
    private long nextPrune = Long.MIN_VALUE;

    private record Candidate(String checkpoint, long takenAt, CompletableFuture<Void> cleared) {}

    /** @param hopsCleared waits for all the hops that lead to state */
    public Checkpointer(
            WriteHistory history,
            GroupOffsets groups,
            Supplier<CompletableFuture<Void>> hopsCleared,
            Duration retention) {
        this.history = history;
        this.groups = groups;
        this.hopsCleared = hopsCleared;
        this.interval = Math.max(1_000, Math.min(Times.millis(retention) / 400, 60_000));
    }

    /** Returns the nanoseconds until the next step. */
    long step(long now) {
        if (nextStart == Long.MIN_VALUE) {
            history.checkpoint().ifPresent(stored -> checkTopics(stored.offsets(), stored.takenAt()));
        }
        if (candidate == null && now >= nextStart) {
            String offsets = groups.checkpoint();
            candidate = new Candidate(offsets, now, hopsCleared.get());
            nextStart = now + interval;
            checkTopics(offsets, now);
        }
        if (candidate != null && candidate.cleared().isDone()) {
            // Other replicas made some of these commits, on writes that this store may have lost.
            groups.tokens().forEach(history::expect);
            history.saveCheckpoint(candidate.checkpoint(), candidate.takenAt());
            candidate = null;
        }
        if (now >= nextPrune) {
            history.prune();
            nextPrune = now + PRUNE_INTERVAL;
        }
        return PERIOD;
    }

    private void checkTopics(String checkpoint, long takenAt) {
        recreated.replace(this, groups.recreated(checkpoint, takenAt));
    }

    @Override
    public List<String> troubles() {
        return recreated.troubles();
    }
}
