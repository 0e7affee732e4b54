package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Looks at the tasks from outside. It flushes for one that is stuck in a call, has one that blocks moved off the shared
 * threads, and reports a call that runs too long.
 */
final class Watchdog implements Scheduler.Job {
    private static final long PERIOD = Scheduler.Group.INSPECTION_NANOS;

    private final Scheduler scheduler;
    private final List<Task> tasks;
    private final Scheduler.Group sharing;
    private final Scheduler.Worker worker;
    private final Activity activity;

    /** The start of the call that was last reported on each thread. */
    private final Map<Thread, Long> reported = new WeakHashMap<>();

    Watchdog(Scheduler scheduler, List<Task> tasks, Scheduler.Group sharing) {
        this.sharing = sharing;
        this.scheduler = scheduler;
        this.tasks = tasks;
        this.worker = scheduler.worker("kedge-watchdog", this);
        this.activity = new Activity(worker::wake);
    }

    Scheduler.Worker worker() {
        return worker;
    }

    Activity activity() {
        return activity;
    }

    @Override
    public boolean needsPlatformThread() {
        return true;
    }

    @Override
    public long runOnce() {
        sharing.inspect();
        long now = scheduler.nanoTime();
        AtomicBoolean busy = new AtomicBoolean();
        for (Task task : tasks) {
            task.hurryIfBusySince(now - PERIOD / 2);
            task.forEachBusyThread((thread, since) -> {
                busy.set(true);
                reportIfOverdue(task.environment(), thread, since, now);
            });
        }
        return activity.maySleep(busy.get()) ? Scheduler.NEVER : PERIOD;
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
