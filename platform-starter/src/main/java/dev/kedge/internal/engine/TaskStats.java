package dev.kedge.internal.engine;

import dev.kedge.Origin;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One task's counters, which outlast restarts, and a view of it while it runs. Any thread may read, a little late. */
@SuppressWarnings("EnumOrdinal") // The positions are never stored, and an EnumMap would box each count.
public final class TaskStats {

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

    /** A task while it runs. Any thread may ask. Only a spout's has open trees. */
    interface Running {
        String threadName();

        int queued();

        boolean isBackpressured();

        List<Work> work();

        default int pending() {
            return 0;
        }

        default long oldestNanos() {
            return 0;
        }

        default List<OpenRecord> openRecords() {
            return List.of();
        }
    }

    private final long[] emitted;
    private long busyNanos;
    private volatile @Nullable Throwable pollFailure;

    private final long[] trees = new long[Outcome.values().length];
    private final List<InputStats> inputs;
    private volatile @Nullable Running task;
    private volatile @Nullable Throwable death;

    TaskStats(int streams, int inputs) {
        this.emitted = new long[streams];
        this.inputs = IntStream.range(0, inputs).mapToObj(i -> new InputStats()).toList();
    }

    void attach(@Nullable Running running) {
        task = running;
        death = null;
        pollFailure = null;
    }

    void countEmit(int stream) {
        emitted[stream]++;
    }

    void addBusyNanos(long nanos) {
        busyNanos += nanos;
    }

    void pollFailed(Throwable cause) {
        pollFailure = cause;
        inputs.get(0).countFailure(Failure.Reason.EXCEPTION);
    }

    void pollSucceeded() {
        if (pollFailure != null) {
            pollFailure = null;
        }
    }

    void countTree(Outcome outcome) {
        trees[outcome.ordinal()]++;
    }

    void died(String name, Throwable cause) {
        death = cause;
        FailureLog.LOG.error("{} has died, and does nothing more until the topology is restarted", name, cause);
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
        return running().map(Running::threadName);
    }

    /** Tuples in its queue and its lanes. */
    public int queued() {
        return running().map(Running::queued).orElse(0);
    }

    /** Whether it is waiting for room in a receiver's queue. */
    public boolean isBackpressured() {
        return running().map(Running::isBackpressured).orElse(false);
    }

    /** The threads that are at work for it now. Waiting for room in a queue is not work. */
    public List<Work> work() {
        return running().map(Running::work).orElse(List.of());
    }

    /** How long its longest running call has taken so far; 0 while it is idle or held back. */
    public long heartbeatAgeNanos() {
        return work().stream().mapToLong(Work::nanos).max().orElse(0);
    }

    /** A spout task's open trees. */
    public int pending() {
        return running().map(Running::pending).orElse(0);
    }

    /** The age of a spout task's oldest open tree. */
    public long oldestNanos() {
        return running().map(Running::oldestNanos).orElse(0L);
    }

    public List<OpenRecord> openRecords() {
        return running().map(Running::openRecords).orElse(List.of());
    }

    private Optional<Running> running() {
        return Optional.ofNullable(task);
    }
}
