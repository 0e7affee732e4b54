package dev.kedge.internal.assembly;

import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.spi.LetterStore;
import java.util.Optional;

/**
 * A bean that adds to the topology or changes how it runs: Kafka, state, hops, observation, the test kit. Features are
 * applied in the order of their beans, so a later one wraps an earlier one.
 */
public interface Feature {

    /** The order of the features that supply feeds and sinks. */
    int SUPPLY = 100;

    int STATE = 200;
    int HOPS = 300;
    int LETTERS = 350;
    int OBSERVE = 400;

    /** Whether only some of the application's components are present, so that properties may name others. */
    default boolean isSlice() {
        return false;
    }

    /** Notes its own wiring errors. The declared topology may be unsound, since all errors are reported at once. */
    default void check(TopologyDefinition definition, Problems problems) {}

    /** Adds Kedge's own components and edges to a topology that is sound. */
    default Topology extend(Topology topology, TopologyDefinition definition, Problems problems) {
        return topology;
    }

    /** Called once, when the engine exists and before it first starts. */
    default void attach(Engine engine, TopologyDefinition definition) {}

    /** Called at each start, before any feature is opened. */
    default void prepare(RunContext run) {}

    /** Called at each start. Returns the parts for this run, which fall back on those of the earlier features. */
    default TaskFactory open(TaskFactory earlier, RunContext run) {
        return earlier;
    }

    /** Where this feature keeps a spout's dead letters, if it does. Asked once for each spout, after {@link #attach}. */
    default Optional<LetterStore> lettersOf(String spout, TopologyDefinition definition) {
        return Optional.empty();
    }
}
