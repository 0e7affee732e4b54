package dev.kedge.internal.spi;

import dev.kedge.Letter;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The dead letters that wait, at a cost that does not grow with their number. Thread-safe. */
public interface WaitingLetters {

    /** The spouts that can have any, with Kedge's own for hops, windows and timers. It never blocks. */
    List<String> spouts();

    /**
     * How many wait, by spout, as of a few seconds ago or of this replica's last replay or discard. It never blocks:
     * counting begins in the background with the first call. A spout is left out until it has been counted, while it
     * cannot be, and while the topology is stopped.
     */
    Map<String, Long> counts();

    /**
     * The next letters that pass a filter, oldest first. It blocks.
     *
     * @param after the {@link Page#next} of the page before, or null for the first
     * @param limit the most letters to return
     * @param scanLimit the most records to look at, whether or not they are this spout's letters
     * @throws IllegalArgumentException for a name that is no spout's, a broadcast spout, or a cursor that no page gave
     */
    Page page(String spout, @Nullable String after, Predicate<Letter> filter, int limit, int scanLimit);

    /**
     * Some of the letters that wait.
     *
     * @param scanned how many waiting letters the filter was asked about
     * @param next null when nothing is left to look at. A page may be short, or empty, and still have one
     */
    record Page(List<Letter> letters, int scanned, @Nullable String next) {}
}
