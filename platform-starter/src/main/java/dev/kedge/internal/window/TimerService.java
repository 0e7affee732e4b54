package dev.kedge.internal.window;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.state.MarkRetention;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.Sweeper;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * All that one stateful bolt does in the background: it raises the watermark, ends the panes and timers behind it, and
 * forgets old marks. Each run takes one bounded step of each, so none waits for another's backlog.
 */
final class TimerService implements Scheduler.Job {

    private static final int STEP = 1_000;
    private static final long SHORT_PERIOD = 250;
    private static final long USUAL_PERIOD = 1_000;
    private static final long LONG_PERIOD = 4_000;

    private final Storage storage;
    private final Store store;
    private final Scheduler scheduler;
    private final DueRows rows;
    private final @Nullable Watermark watermark;
    private final @Nullable DueSender sender;
    private final @Nullable Sweeper sweeper;
    private final MarkRetention retention;
    private final Runnable wakeDownstream;

    /** Milliseconds between full passes, each of which takes a transaction or two. */
    private long period = USUAL_PERIOD;

    private long nextPass = Long.MIN_VALUE;
    private boolean expiring;

    /**
     * @param watermark null if the bolt has marks and no values
     * @param sender null if nothing takes what is due, which is then just deleted
     */
    TimerService(
            Storage storage,
            DueRows rows,
            @Nullable Watermark watermark,
            @Nullable DueSender sender,
            @Nullable Sweeper sweeper,
            MarkRetention retention,
            Runnable wakeDownstream) {
        this.storage = storage;
        this.store = storage.store();
        this.scheduler = storage.scheduler();
        this.rows = rows;
        this.watermark = watermark;
        this.sender = sender;
        this.sweeper = sweeper;
        this.retention = retention;
        this.wakeDownstream = wakeDownstream;
    }

    @Override
    public long runOnce() {
        long now = scheduler.currentTimeMillis();
        // On a virtual clock no time need pass between a record and the window that it closes.
        boolean fullPass = now >= nextPass || now < nextPass - period || !scheduler.isThreaded();
        boolean moved = sender != null && sender.removeEnded();
        if (watermark != null) {
            // A timer that was set again may be due already.
            boolean anyDue = moved && sender != null && sender.firesInPlace();
            if (fullPass) {
                Store.Timing timing = rows.timing();
                if (timing.watermark() == Store.RETIRED) {
                    return TimeUnit.MILLISECONDS.toNanos(USUAL_PERIOD);
                }
                long before = watermark.stored();
                moved |= watermark.advance(scheduler::currentTimeMillis, timing);
                anyDue |= timing.earliestDue() <= watermark.stored();
                period = periodFor(timing.earliestDue(), before, watermark.stored());
            }
            if (watermark.stored() != Progress.NONE) {
                endDue(watermark.stored(), anyDue);
            }
        }
        if (fullPass) {
            nextPass = (Math.floorDiv(now, period) + 1) * period;
        }
        if (moved) {
            wakeDownstream.run();
        }
        boolean purging = !storage.keepsMarks() && retention.step(now);
        return purging || expiring || (sender != null && sender.canGoOn())
                ? 0
                : TimeUnit.MILLISECONDS.toNanos(nextPass - now);
    }

    /** Short while a result is about to be sent or time leaps through a backlog, and long if nothing waits for it. */
    private long periodFor(long earliestDue, long before, long time) {
        if (!scheduler.isThreaded()) {
            return USUAL_PERIOD;
        }
        if (sender == null) {
            return earliestDue == StateRow.NEVER ? LONG_PERIOD : USUAL_PERIOD;
        }
        boolean leaps = earliestDue != StateRow.NEVER && time > before + 2 * period;
        return leaps || earliestDue <= time + USUAL_PERIOD ? SHORT_PERIOD : USUAL_PERIOD;
    }

    private void endDue(long time, boolean anyDue) {
        boolean look = anyDue || expiring;
        if (sender == null) {
            expiring = look && (store.deleteDue(rows.open, time, STEP) == STEP);
            return;
        }
        if (look && sweeper != null) {
            expiring = sender.holdLease(scheduler.currentTimeMillis()) && sweeper.step(time);
        } else if (look && !rows.closed.equals(rows.open) && !sender.firesInPlace()) {
            expiring = store.moveDue(rows.open, rows.closed, time, STEP) == STEP;
        }
        if (look || sender.canGoOn()) {
            sender.send(sweeper == null ? time : sweeper.sweptUpTo(time), scheduler.currentTimeMillis());
        }
    }

    @Override
    public void finish() {
        if (watermark != null) {
            watermark.close();
        }
        if (sender != null) {
            sender.close(scheduler.currentTimeMillis());
        }
    }
}
