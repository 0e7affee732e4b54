package dev.kedge.internal.engine;

import dev.kedge.Origin;
import dev.kedge.internal.graph.Edge;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Hears of events that counters cannot describe. It is called on the engine's threads, and must be quick. */
public interface Observer {

    Observer NONE = new Observer() {};

    /**
     * A tree was fully processed, this long after its record was first read. Each spout task reports its first 10,000
     * trees in a second, and one in 256 after that.
     */
    default void completed(String spout, long nanos) {}

    /** An attempt failed. The task's tuples are locked, so the tuple may only be looked at. */
    default void failed(Delivery tuple, Failure failure) {}

    /** A tuple was acked. Plain calls are reported only if their step asked for its {@linkplain Call#input input}. */
    default void acked(Delivery tuple) {}

    /** Offers a record that is about to be read as a sample. Each spout task offers one a second at most. */
    default @Nullable Probe probe(Origin record) {
        return null;
    }

    /** What sees every emitted value, if anything does. It is asked once per task and run. */
    default @Nullable Tap tap() {
        return null;
    }

    /** Whether to ask {@link #trace} for each root. It is asked once per run. */
    default boolean isTracing() {
        return false;
    }

    /** The {@linkplain Baggage#trace() trace} of a root that a feed has emitted without a reader. */
    default @Nullable Object trace(Origin record) {
        return null;
    }

    /** What hears the bytes of each tuple that crosses a declared edge between replicas. It is asked once per task and run. */
    default IntConsumer crossingsOf(Edge edge) {
        return bytes -> {};
    }
}
