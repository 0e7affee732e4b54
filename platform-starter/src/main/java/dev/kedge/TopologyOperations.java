package dev.kedge;

import java.time.Instant;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A bean that steers this replica's topology. Thread-safe. A name that is no spout's is refused with an
 * {@link IllegalArgumentException}.
 */
public interface TopologyOperations {

    /** Stops a spout from taking in records. Open trees finish. The pause outlasts rebalances, but not the process. */
    void pause(String spout);

    /** Ends a pause. */
    void resume(String spout);

    /** The number of open trees, over all spouts. */
    long pending();

    /**
     * Stops retrying a record and dead-letters it.
     *
     * @throws IllegalArgumentException if the record has no open tree in this replica
     */
    void giveUp(Origin record);

    /**
     * A spout's dead letters that wait, oldest first, whichever replica wrote them. They are read as the stream is, so
     * close it. Those of a hop belong to the spout {@code __hop.<bolt>}, and those of a bolt's windows or timers to
     * {@code __due.<bolt>}. A {@link Source} has none. Records that were published {@link Publish#exactlyOnce} and
     * refused by their topic belong to {@code __publish-<topic>}.
     *
     * @throws IllegalArgumentException for a broadcast spout
     */
    default Stream<Letter> deadLetters(String spout) {
        throw new UnsupportedOperationException("deadLetters");
    }

    /**
     * Sends all of a spout's {@linkplain #deadLetters waiting letters} through the topology again, each once and under
     * its first id. It blocks until they are on their way, not until they are processed. Letters that arrive meanwhile
     * are left for the next call.
     *
     * @return how many were sent
     * @throws IllegalStateException if it stops early. The letters that it had not sent still wait
     */
    long replayDeadLetters(String spout);

    /**
     * As {@link #replayDeadLetters(String)}, for the letters that pass a test. The others go on waiting.
     *
     * @param which is asked on the calling thread, in no particular order
     * @param runAgain {@link Idempotent} bolts that are called anew, once for each letter, although they have taken effect
     *     for it. Their stored emits are replaced
     * @throws IllegalArgumentException if one of those bolts cannot be run again
     */
    default long replayDeadLetters(String spout, Predicate<Letter> which, String... runAgain) {
        throw new UnsupportedOperationException("replayDeadLetters");
    }

    /**
     * Ends the wait of the letters that pass a test, so that no replay sends them. Their records stay in the dead-letter
     * topic until the broker deletes them.
     *
     * @param which is asked on the calling thread, in no particular order
     * @return how many were discarded
     * @throws IllegalStateException if it stops early
     */
    default long discardDeadLetters(String spout, Predicate<Letter> which) {
        throw new UnsupportedOperationException("discardDeadLetters");
    }

    /**
     * Deletes what a bolt keeps for a key: its value, its timer and its panes, with those that are dead letters. The next
     * tuple with that key starts afresh, in every replica. What makes a tuple take effect once is kept for its retention.
     *
     * @param key as the bolt's handler sees it; a list for several fields, and null for an input that has no key
     * @throws IllegalArgumentException if the bolt has no {@link State}, {@link StateMap} or {@link Join}
     */
    default void clearState(String bolt, @Nullable Object key) {
        throw new UnsupportedOperationException("clearState");
    }

    /**
     * Empties stateful bolts, and gives them the records from a Kafka timestamp on again, in every replica. What they held
     * from earlier records is lost. Stateless bolts on the way to them and below them run again, and no other branch
     * does. It returns once the order is stored; the replicas carry it out while they run, and go on after a crash.
     *
     * @throws IllegalArgumentException if a name is no stateful bolt's
     * @throws IllegalStateException if the result could not be right. Nothing has then been deleted
     */
    default void resetAndReplay(Instant since, String... bolts) {
        throw new UnsupportedOperationException("resetAndReplay");
    }
}
