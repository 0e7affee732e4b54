package dev.kedge.internal.observe;

import dev.kedge.Origin;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of the endpoint {@code topology}. Counts are since the application started; rates are per second and, like
 * shares and latencies, over the last ten seconds.
 *
 * @param alive false if liveness fails
 * @param troubles dead, hung and slow tasks, and what is wrong with the broker or the database
 * @param stuck the oldest records that have failed or have been open for more than a second
 * @param reset the last one, if there was any
 */
public record TopologyReport(
        String name,
        String phase,
        boolean alive,
        boolean valuesShown,
        boolean writable,
        List<String> troubles,
        List<Node> components,
        List<Link> edges,
        List<Partition> partitions,
        List<OpenRecord> stuck,
        @Nullable Reset reset) {

    /**
     * A component.
     *
     * @param serves for a component that Kedge adds to a bolt, that bolt
     * @param busy the share of its busiest task
     * @param failureRate of attempts in it: a spout's to read a record, or a bolt's on any of its edges
     * @param skewed whether one task did ten times the work of another in the last minute
     */
    public record Node(
            String name,
            String kind,
            String declaredBy,
            @Nullable String serves,
            int parallelism,
            int concurrency,
            double busy,
            double failureRate,
            boolean skewed,
            @Nullable Double watermarkLagMillis,
            @Nullable Trees trees,
            @Nullable Letters letters,
            @Nullable State state,
            boolean resettable,
            List<Output> streams,
            List<Task> tasks) {}

    /** A spout's tuple trees. */
    public record Trees(
            boolean paused,
            long pending,
            double oldestMillis,
            long acked,
            long failed,
            long timedOut,
            long deadLettered,
            double rate,
            double failureRate,
            @Nullable Double p50Millis,
            @Nullable Double p99Millis) {}

    /**
     * That a spout can have dead letters.
     *
     * @param waiting in all replicas, a few seconds ago; null while they are not counted
     */
    public record Letters(@Nullable Long waiting) {}

    /** That a bolt has state, as {@link dev.kedge.internal.spi.StoredState.Bolt}. */
    public record State(
            List<String> keyFields,
            boolean windowed,
            String kind,
            @Nullable String timing) {}

    /** As {@link dev.kedge.internal.spi.Resets.Status}. */
    public record Reset(
            String startedAt,
            String since,
            List<String> bolts,
            String phase,
            long replayed,
            long records,
            @Nullable String reason) {}

    public record Output(String name, String type, List<Field> fields, long emitted, double rate) {}

    /**
     * One of a stream's fields.
     *
     * @param missingRatio null if nothing takes the stream
     */
    public record Field(String name, String type, @Nullable Double missingRatio) {}

    public record Task(
            int task,
            @Nullable String thread,
            String state,
            int queued,
            double busy,
            double heartbeatAgeMillis,
            long executed,
            double rate) {}

    /**
     * An edge.
     *
     * @param executeMillis the mean; null if nothing ran lately
     */
    public record Link(
            String source,
            String stream,
            String target,
            String grouping,
            List<String> groupBy,
            boolean crossesReplicas,
            long acked,
            long failed,
            long duplicates,
            long late,
            double rate,
            double failureRate,
            @Nullable Double executeMillis,
            List<HotKey> hotKeys) {}

    /** A key's part of an edge's tuples, and of the time that its handler takes. */
    public record HotKey(String key, double share, double timeShare) {}

    /**
     * A partition that this replica reads.
     *
     * @param holding the record that the commit cannot pass
     */
    public record Partition(
            String spout,
            int task,
            String topic,
            int partition,
            long committed,
            long lag,
            boolean full,
            boolean paused,
            @Nullable OpenRecord holding) {}

    /**
     * A record whose tree is open, and where it is: if no tuple of it was found, where it last failed, if anywhere.
     *
     * @param error its latest failure
     */
    public record OpenRecord(
            Origin origin,
            double ageMillis,
            @Nullable String state,
            @Nullable String component,
            @Nullable Integer task,
            @Nullable Integer attempt,
            @Nullable FailureReport error) {}
}
