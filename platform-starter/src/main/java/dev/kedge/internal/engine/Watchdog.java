package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;

/** Looks at the tasks from outside: it flushes for one that is stuck in a call, and reports a call that runs too long. */
final class Watchdog implements Scheduler.Job {
    private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(50);

    private final Scheduler scheduler;
    private final List<Task> tasks;

    /** The start of the call that was last reported on each thread. */
    private final Map<Thread, Long> reported = new WeakHashMap<>();

    Watchdog(Scheduler scheduler, List<Task> tasks) {
        this.scheduler = scheduler;
        this.tasks = tasks;
    }

    @Override
    public boolean needsPlatformThread() {
        return true;
    }

    @Override
    public long runOnce() {
        long now = scheduler.nanoTime();
        for (Task task : tasks) {
            task.hurryIfBusySince(now - PERIOD / 2);
            task.forEachBusyThread((thread, since) -> reportIfOverdue(task.environment(), thread, since, now));
        }
        return PERIOD;
    }

    private void reportIfOverdue(TaskEnvironment task, Thread thread, long since, long now) {
        if (task.stats().death() == null
                && now - since > task.limits().messageTimeout().toNanos()
                && !Objects.equals(reported.put(thread, since), since)) {
            Throwable stack = new Throwable("The stack of " + thread.getName());
            stack.setStackTrace(thread.getStackTrace());
            task.log()
                    .warn(
                            "overdue",
                            stack,
                            () -> "%s has been in one call for %d ms; it is left to run"
                                    .formatted(task, TimeUnit.NANOSECONDS.toMillis(now - since)));
        }
    }
}
