package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.util.Comparator;
import java.util.PriorityQueue;

/** Actions that a task owes at a later time. The task's thread owns them. */
final class Timers {

    private record Timer(long due, long order, Runnable action) {}

    private final PriorityQueue<Timer> timers =
            new PriorityQueue<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::order));
    private long added;

    void at(long due, Runnable action) {
        timers.add(new Timer(due, added++, action));
    }

    long nextDue() {
        Timer next = timers.peek();
        return next == null ? Scheduler.NEVER : next.due();
    }

    /** Runs what is due. What those actions add waits for the next call. */
    void run(long now) {
        long addedBefore = added;
        while (nextDue() <= now && timers.element().order() < addedBefore) {
            timers.remove().action().run();
        }
    }
}
