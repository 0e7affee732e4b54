package dev.kedge.internal.spi;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Empties stateful bolts and gives them their records again. Thread-safe. A name that is no stateful bolt's is refused
 * with an {@link IllegalArgumentException}, and a reset that cannot be made right with an {@link IllegalStateException}.
 */
public interface Resets {
    /** The bolts that may be named. It never blocks. */
    List<String> bolts();

    /** Says what {@link #start} would do, or throws as it would, and changes nothing. */
    Preview preview(Instant since, List<String> bolts);

    /** Returns once the order is stored. The replicas carry it out. */
    Preview start(Instant since, List<String> bolts);

    /** Of the last reset, as this replica saw it a moment ago. It never blocks. */
    Optional<Status> status();

    /**
     * What a reset touches.
     *
     * @param emptied the bolts whose state is lost
     * @param spouts those that are rewound. They take no new record, for any branch, until they have caught up
     * @param records how many offsets they read again
     * @param calledAgain the bolts whose handlers see tuples again
     * @param repeating the stateful bolts on the way, which only repeat what they emitted
     * @param topics those that are published to again
     */
    record Preview(
            List<String> emptied,
            List<String> spouts,
            long records,
            List<String> calledAgain,
            List<String> repeating,
            List<String> topics) {}

    /**
     * How far a reset has got.
     *
     * @param phase {@code stopping}, {@code rewinding}, {@code switching}, {@code replaying}, {@code done} or {@code
     *     abandoned}
     * @param records 0 until the spouts have stopped
     * @param reason why it was abandoned, which leaves all state as it was
     */
    record Status(
            Instant startedAt,
            Instant since,
            List<String> bolts,
            String phase,
            long replayed,
            long records,
            @Nullable String reason) {}
}
