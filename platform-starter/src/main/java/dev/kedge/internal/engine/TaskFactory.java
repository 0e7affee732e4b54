package dev.kedge.internal.engine;

import dev.kedge.CustomGrouping;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the engine runs. It asks for each task's parts once per run, before any task starts. */
public interface TaskFactory {

    OfSpout<?> spout(Component spout, int task);

    /** For bolts and sinks. */
    OfBolt bolt(Component bolt, int task);

    /** A new instance for one sender of a custom-grouped edge. */
    CustomGrouping grouping(Edge edge);

    TaskLimits limits(Component component);

    /** Whether each of its tasks must make all its calls on one thread, and share that with no task but a paired one. */
    default boolean keepsThreads(Component component) {
        return false;
    }

    /** The last one, whose records may still be coming. */
    default BranchReplay replay() {
        return BranchReplay.NONE;
    }

    /**
     * One task of a spout.
     *
     * @param reader turns the messages that the feed {@linkplain Intake#admit admits} into tuples; null if it emits
     * @param retry the backoff for a feed that throws, a root that cannot be routed, and dead letters that fail
     */
    record OfSpout<M>(Feed<M> feed, @Nullable Handler reader, RetryRules retry) {}

    /** One task of a bolt or sink, with a handler for each input. Edges that share a handler share its batches. */
    record OfBolt(Map<Edge, Handler> handlers, List<Ticker> tickers) {}

    record Ticker(String name, Duration period, Step step) {}
}
