package dev.kedge.internal.engine;

import dev.kedge.Origin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task's counters, which outlast restarts, and a view of it while it runs. Any thread may read, a little late. */
@SuppressWarnings("EnumOrdinal") // The positions are never stored, and an EnumMap would box each count.
public final class TaskStats {

    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

    public enum Outcome {
        ACKED,
        FAILED,
        TIMED_OUT,
        DEAD_LETTERED
    }

    /**
     * A record whose tree is open.
     *
     * @param lastFailure null if nothing has gone wrong with it
     */
    public record OpenRecord(
            Origin origin, Duration age, @Nullable Failure lastFailure) {}

    /** A thread that has been in one call, or one pass of short calls, for this long. */
    public record Work(Thread thread, long nanos) {}

    final long[] emitted;
    long busyNanos;
    volatile @Nullable Throwable pollFailure;

    private final long[] trees = new long[Outcome.values().length];
    private final List<InputStats> inputs;
    private volatile @Nullable Task task;
    private volatile @Nullable Throwable death;

    TaskStats(int streams, int inputs) {
        this.emitted = new long[streams];
        this.inputs = IntStream.range(0, inputs).mapToObj(i -> new InputStats()).toList();
    }

    void attach(@Nullable Task running) {
        task = running;
        death = null;
        pollFailure = null;
    }

    void countTree(Outcome outcome) {
        trees[outcome.ordinal()]++;
    }

    void died(String name, Throwable cause) {
        death = cause;
        LOG.error("{} has died, and does nothing more until the topology is restarted", name, cause);
    }

    /** What a spout threw when it was last asked for a message. */
    public Optional<Throwable> pollFailure() {
        return Optional.ofNullable(pollFailure);
    }

    /** In the order of {@link Topology#inputsOf}. A spout has one, for its reading. */
    public List<InputStats> inputs() {
        return inputs;
    }

    public long emitted(int stream) {
        return emitted[stream];
    }

    public long trees(Outcome outcome) {
        return trees[outcome.ordinal()];
    }

    public long busyNanos() {
        return busyNanos;
    }

    /** What ended the task, if it has died. */
    public @Nullable Throwable death() {
        return death;
    }

    public Optional<String> threadName() {
        return Optional.ofNullable(task).map(running -> running.strand.name());
    }

    /** Tuples in its queue and its lanes. */
    public int queued() {
        Task running = task;
        return running == null ? 0 : running.queued();
    }

    /** Whether it is waiting for room in a receiver's queue. */
    public boolean isBackpressured() {
        Task running = task;
        return running != null && running.router.backlog() > 0;
    }

    /** The threads that are at work for it now. Waiting for room in a queue is not work. */
    public List<Work> work() {
        Task running = task;
        if (running == null) {
            return List.of();
        }
        List<Work> work = new ArrayList<>();
        long since = running.busySince();
        Thread own = running.passThread();
        if (own != null && since != Scheduler.NEVER) {
            work.add(new Work(own, Math.max(0, running.scheduler.nanoTime() - since)));
        }
        Dispatcher dispatcher = running.dispatcher();
        if (dispatcher != null) {
            dispatcher
                    .attempts()
                    .pooled()
                    .forEach((thread, began) ->
                            work.add(new Work(thread, Math.max(0, running.scheduler.nanoTime() - began))));
        }
        return work;
    }

    /** How long its longest running call has taken so far; 0 while it is idle or held back. */
    public long heartbeatAgeNanos() {
        return work().stream().mapToLong(Work::nanos).max().orElse(0);
    }

    /** A spout task's open trees. */
    public int pending() {
        return task instanceof SpoutTask<?> spout ? spout.open().size() : 0;
    }

    /** The age of a spout task's oldest open tree. */
    public long oldestNanos() {
        if (task instanceof SpoutTask<?> spout) {
            long now = spout.scheduler.nanoTime();
            return now
                    - spout.open().snapshot().stream()
                            .mapToLong(tree -> tree.firstRead)
                            .reduce(now, Math::min);
        }
        return 0;
    }

    public List<OpenRecord> openRecords() {
        if (task instanceof SpoutTask<?> spout) {
            List<Tree> open = spout.open().snapshot();
            long now = spout.scheduler.nanoTime();
            return open.stream()
                    .map(tree -> new OpenRecord(
                            spout.originOf(tree),
                            Duration.ofNanos(now - tree.firstRead),
                            tree.trouble().last()))
                    .toList();
        }
        return List.of();
    }
}
