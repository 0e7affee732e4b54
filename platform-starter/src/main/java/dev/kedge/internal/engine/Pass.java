package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The pass that a task is in, if any. The task begins and ends it; any thread may look at it or cut it short. */
final class Pass {
    /** Published by {@link #busySince}. Other threads may read a stale value, but never see themselves. */
    private @Nullable Thread thread;

    /** When the pass began or last waited for room; NEVER between passes. */
    private volatile long busySince = Scheduler.NEVER;

    private volatile boolean cutShort;

    void begin(long now) {
        cutShort = false;
        thread = Thread.currentThread();
        busySince = now;
    }

    void end() {
        thread = null;
        busySince = Scheduler.NEVER;
    }

    boolean isOnThisThread() {
        return thread == Thread.currentThread();
    }

    /** Waiting for room does not count as being busy. */
    void waitedUntil(long now) {
        busySince = now;
    }

    long busySince() {
        return busySince;
    }

    /** Gives the thread that is in the pass, and since when. */
    void ifBusy(ObjLongConsumer<Thread> action) {
        long since = busySince;
        Thread busy = thread;
        if (since != Scheduler.NEVER && busy != null) {
            action.accept(busy, since);
        }
    }

    /** Ends the pass after its current call. */
    void cutShort() {
        cutShort = true;
    }

    boolean isCutShort() {
        return cutShort;
    }
}
