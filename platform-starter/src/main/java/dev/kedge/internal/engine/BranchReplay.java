package dev.kedge.internal.engine;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.graph.Edge;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * Records that are read again for one branch of the graph.
 *
 * @param id greater than that of any earlier replay
 * @param skipped the edges that their tuples do not take
 * @param generations for each bolt that has ever been reset, what comes before its step in a tuple's id
 * @param isForgotten whether a later replay is one that the store has lost, and not one that this run has yet to learn of
 */
public record BranchReplay(long id, Set<Edge> skipped, Map<String, String> generations, LongPredicate isForgotten) {
    public static final long NO_ID = 0;
    public static final BranchReplay NONE = new BranchReplay(NO_ID, Set.of(), Map.of(), any -> true);

    /** Whether a tuple that is read again for some replay leaves out an edge. */
    boolean skips(long replay, Edge edge) {
        if (replay <= id) {
            return replay == id && skipped.contains(edge);
        }
        if (!isForgotten.test(replay)) {
            throw new RetryLaterException("A branch has been reset, and this replica has yet to follow");
        }
        return true;
    }

    /** Tells a spout's feed when its position is being moved. No method blocks, and any thread may call. */
    public interface Gate {
        Gate OPEN = new Gate() {
            @Override
            public boolean isOpen() {
                return true;
            }

            @Override
            public boolean admits(long replay) {
                return true;
            }
        };

        /** While it is not, the feed finishes what is open, commits it, and lets go of its partitions. */
        boolean isOpen();

        /** Whether this run may read a partition that was last rewound for that replay. Ask again if not. */
        boolean admits(long replay);

        /** Has the action run whenever the gate may have opened, for a feed that does not poll. */
        default void whenChanged(Runnable action) {}
    }
}
