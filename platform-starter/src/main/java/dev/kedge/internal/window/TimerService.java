package dev.kedge.internal.window;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.state.MarkRetention;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.store.Store;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * All that one stateful bolt does in the background: it raises the watermark, ends the panes and timers behind it, and
 * forgets old marks. Each run takes one bounded step of each, so none waits for another's backlog.
 */
final class TimerService implements Scheduler.Job {

    private static final int STEP = 1_000;

    private final Store store;
    private final Scheduler scheduler;
    private final DueRows rows;
    private final @Nullable Watermark watermark;
    private final @Nullable DueSender sender;
    private final MarkRetention retention;
    private final Runnable wakeDownstream;
    private final long period;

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
            MarkRetention retention,
            Runnable wakeDownstream) {
        this.store = storage.store();
        this.scheduler = storage.scheduler();
        this.rows = rows;
        this.watermark = watermark;
        this.sender = sender;
        this.retention = retention;
        this.wakeDownstream = wakeDownstream;
        this.period = sender != null && scheduler.isThreaded() ? 250 : 1_000;
    }

    @Override
    public long runOnce() {
        long now = scheduler.currentTimeMillis();
        // On a virtual clock no time need pass between a record and the window that it closes.
        boolean fullPass = now >= nextPass || now < nextPass - period || !scheduler.isThreaded();
        if (fullPass) {
            nextPass = (Math.floorDiv(now, period) + 1) * period;
        }
        boolean moved = sender != null && sender.removeEnded();
        if (watermark != null) {
            moved |= fullPass && watermark.advance(scheduler::currentTimeMillis);
            if (watermark.stored() != Progress.NONE) {
                endDue(watermark.stored(), fullPass);
            }
        }
        if (moved) {
            wakeDownstream.run();
        }
        boolean purging = retention.step(now);
        return purging || expiring || (sender != null && sender.canGoOn())
                ? 0
                : TimeUnit.MILLISECONDS.toNanos(nextPass - now);
    }

    private void endDue(long time, boolean fullPass) {
        boolean look = fullPass || expiring;
        if (sender == null) {
            expiring = look && (store.deleteDue(rows.open, time, STEP) == STEP);
            return;
        }
        if (look && !rows.closed.equals(rows.open)) {
            expiring = store.moveDue(rows.open, rows.closed, time, STEP) == STEP;
        }
        if (look || sender.canGoOn()) {
            sender.send(time, scheduler.currentTimeMillis());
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
