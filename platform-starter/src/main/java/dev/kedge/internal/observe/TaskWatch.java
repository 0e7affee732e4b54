package dev.kedge.internal.observe;

import dev.kedge.internal.engine.InputStats;
import dev.kedge.internal.engine.TaskStats;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.StoreWaits;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;

/** Judges one task from outside: how busy it is, and whether it is hung. Thread-safe. */
final class TaskWatch {

    private static final long WORTH_A_LOOK = TimeUnit.SECONDS.toNanos(1);

    final Component component;
    final int index;
    final TaskStats stats;
    private final Scheduler scheduler;

    /** When each thread was last seen waiting for the store. */
    private final Map<Thread, Long> excusedAt = new WeakHashMap<>();

    private long busyNanos;

    /**
     * A call that has been running for a while.
     *
     * @param inApplication how much of that time is since Kedge last waited for the store; 0 if it is
     *     waiting now
     */
    record LongCall(Duration age, Duration inApplication, String thread, List<StackTraceElement> stack) {}

    TaskWatch(Component component, int index, TaskStats stats, Scheduler scheduler) {
        this.component = component;
        this.index = index;
        this.stats = stats;
        this.scheduler = scheduler;
    }

    String name() {
        return "Task %d of '%s'".formatted(index, component.name());
    }

    /** A spout that has no reader makes no calls, so a spout's work is counted in trees. */
    long executed() {
        if (component.isSpout()) {
            return Arrays.stream(TaskStats.Outcome.values())
                    .mapToLong(stats::trees)
                    .sum();
        }
        return stats.inputs().stream().mapToLong(InputStats::executed).sum();
    }

    /**
     * The time in which it could have taken no more, calls that are still running included. The task's thread is one
     * limit, and its slots for concurrent calls and stages are another; a sink has slots without number.
     */
    synchronized long busyNanos() {
        // The totals are read first, so that a call which ends meanwhile is missed for once and never counted twice.
        long thread = stats.busyNanos();
        long slots = stats.inputs().stream().mapToLong(InputStats::executeNanos).sum();
        long running = stats.work().stream().mapToLong(TaskStats.Work::nanos).sum();
        long busy = thread + (component.concurrency() == 1 ? running : 0);
        if (component.kind() == Component.Kind.BOLT) {
            busy = Math.max(busy, (slots + running) / component.concurrency());
        }
        busyNanos = Math.max(busyNanos, busy);
        return busyNanos;
    }

    /** Of the calls that have run for a second or for {@code atLeast}, the one that is longest in the application. */
    synchronized Optional<LongCall> longCall(Duration atLeast) {
        return stats.work().stream()
                .filter(work -> work.nanos() >= Math.min(WORTH_A_LOOK, atLeast.toNanos()))
                .map(this::examine)
                .reduce((one, other) -> one.inApplication().compareTo(other.inApplication()) >= 0 ? one : other);
    }

    private LongCall examine(TaskStats.Work work) {
        long now = scheduler.nanoTime();
        if (StoreWaits.isWaiting(work.thread())) {
            excusedAt.put(work.thread(), now);
        }
        Long excused = excusedAt.get(work.thread());
        long inApplication = excused == null ? work.nanos() : Math.min(work.nanos(), now - excused);
        return new LongCall(
                Duration.ofNanos(work.nanos()),
                Duration.ofNanos(inApplication),
                work.thread().getName(),
                Arrays.asList(work.thread().getStackTrace()));
    }
}
