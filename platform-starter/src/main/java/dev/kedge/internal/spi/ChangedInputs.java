package dev.kedge.internal.spi;

import dev.kedge.internal.graph.Edge;
import java.util.Optional;

/** Knows which of a bolt's inputs has taken the place of one that another release has. Thread-safe. */
@FunctionalInterface
public interface ChangedInputs {

    ChangedInputs NONE = (bolt, tupleId) -> Optional.empty();

    /**
     * The input, as declared, by which this release would bring the tuple. It may wait for the store, and throws a
     * {@link dev.kedge.RetryLaterException} if that is down.
     *
     * @param tupleId in full, as the other release made it
     */
    Optional<Edge> inputFor(String bolt, String tupleId);
}
