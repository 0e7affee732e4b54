package dev.kedge.internal.window;

import static dev.kedge.internal.engine.Progress.NONE;

import dev.kedge.internal.state.store.Store;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Raises one bolt's stored watermark. Every replica does so by itself, from the same committed facts, and the highest
 * wins. The order matters: the spouts' time is read first, then what upstream bolts have yet to deliver, and only when
 * all that was between replicas by then has been processed is the result stored. Confined to one thread at a time.
 */
final class Watermark {

    private static final int MOST_WAITING = 4;

    private final Store store;
    private final String bolt;
    private final long lateness;
    private final List<Clock> timeSources;
    private final List<LongSupplier> holds;
    private final Supplier<CompletableFuture<Void>> hopsCleared;
    private final StallDetector stall;
    private final Runnable movedElsewhere;
    private final Deque<Candidate> waiting = new ArrayDeque<>();
    private volatile long stored = NONE;

    /** What was last read or written here, even by a write that threw. No watermark is above its first value. */
    private long known = Long.MAX_VALUE;

    /** A clock that may move the bolt's time, and when the first pane or timer that waits for it is due. */
    record Clock(EventClock clock, LongSupplier firstDue) {}

    private record Candidate(long time, CompletableFuture<Void> cleared) {}

    /**
     * @param timeSources the bolt's own first
     * @param holds times that the watermark may not pass
     * @param movedElsewhere is run when another replica has raised it
     */
    Watermark(
            Store store,
            String bolt,
            long lateness,
            List<Clock> timeSources,
            List<LongSupplier> holds,
            Supplier<CompletableFuture<Void>> hopsCleared,
            StallDetector stall,
            Runnable movedElsewhere) {
        this.store = store;
        this.bolt = bolt;
        this.lateness = lateness;
        this.timeSources = timeSources;
        this.holds = holds;
        this.hopsCleared = hopsCleared;
        this.stall = stall;
        this.movedElsewhere = movedElsewhere;
    }

    /** As of the last {@link #advance}, or {@link dev.kedge.internal.engine.Progress#NONE}. Any thread. */
    long stored() {
        return stored;
    }

    /**
     * Says whether it has moved.
     *
     * @param timing the bolt's own, just read
     */
    boolean advance(LongSupplier clock, Store.Timing timing) {
        long before = stored;
        long reached = timing.watermark();
        if (reached > known) {
            movedElsewhere.run();
        }
        known = reached;
        long ownTime = ownTime(clock, reached, timing.earliestDue());
        long candidate = ownTime;
        for (int i = 0; i < holds.size() && candidate > reached; i++) {
            candidate = Math.min(candidate, holds.get(i).getAsLong());
        }
        long highest = waiting.isEmpty() ? reached : Math.max(reached, waiting.getLast().time);
        if (candidate > highest && waiting.size() < MOST_WAITING) {
            waiting.add(new Candidate(candidate, hopsCleared.get()));
        }
        long cleared = reached;
        while (!waiting.isEmpty() && waiting.getFirst().cleared.isDone()) {
            cleared = Math.max(cleared, waiting.removeFirst().time);
        }
        if (cleared > reached) {
            known = cleared;
            store.advanceWatermark(bolt, cleared);
        }
        stored = cleared;
        long now = clock.getAsLong();
        stall.passed(now, cleared != before ? null : obstacle(now, ownTime > reached));
        return cleared != before;
    }

    private @Nullable String obstacle(long now, boolean spoutsAreAhead) {
        if (!waiting.isEmpty()) {
            return "a hop above it has unfinished records";
        }
        return spoutsAreAhead
                ? "it waits for the results of a window or timer upstream"
                : timeSources.get(0).clock.obstacle(now);
    }

    private long ownTime(LongSupplier clock, long reached, long ownFirstDue) {
        long time = NONE;
        for (int i = 0; i < timeSources.size(); i++) {
            Clock timeSource = timeSources.get(i);
            LongSupplier firstDue = i == 0 ? () -> ownFirstDue : timeSource.firstDue;
            time = Math.max(
                    time,
                    timeSource.clock.read(
                            clock.getAsLong(),
                            reached == NONE ? NONE : reached + lateness,
                            () -> plusLateness(firstDue)));
        }
        // Older than any window can be, and too old to subtract from.
        return time < NONE + lateness ? NONE : time - lateness;
    }

    private long plusLateness(LongSupplier firstDue) {
        return Math.min(firstDue.getAsLong(), Long.MAX_VALUE - lateness) + lateness;
    }

    void close() {
        waiting.forEach(candidate -> candidate.cleared.cancel(false));
    }
}
