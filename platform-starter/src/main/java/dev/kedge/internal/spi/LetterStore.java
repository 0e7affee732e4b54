package dev.kedge.internal.spi;

import dev.kedge.Letter;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One spout's dead letters. Thread-safe, and its methods may block. Calls from several replicas never act on the same
 * letter. When a predicate or a consumer throws, what was done before is recorded, and its letter goes on waiting.
 */
public interface LetterStore {

    /**
     * Begins to read them, oldest first.
     *
     * @param cursor that of an earlier scan, or null for the start
     * @throws IllegalArgumentException if no scan gave that cursor
     */
    Scan scan(@Nullable String cursor);

    /** How many wait. It is called every few seconds, while the topology runs. */
    long count();

    /** Returns how many it sent. */
    long replay(Predicate<Letter> which, Consumer<Letter> beforeSending);

    default long replayAll() {
        return replay(letter -> true, letter -> {});
    }

    /** Returns how many it discarded. */
    long discard(Predicate<Letter> which);

    /** What a replay or a discarding throws when it ends early. */
    static IllegalStateException stopped(boolean discarding, String spout, long done, RuntimeException cause) {
        return new IllegalStateException(
                "The %s of '%s' stopped after %d dead letters: %s"
                        .formatted(discarding ? "discarding" : "replay", spout, done, cause.getMessage()),
                cause);
    }

    static IllegalArgumentException unknownCursor() {
        return new IllegalArgumentException("The cursor is not one that a page of this spout's letters gave");
    }

    /** Confined to one thread at a time. */
    interface Scan extends AutoCloseable {

        boolean hasNext();

        /** Null for a record that is no waiting letter of this spout, so that each call costs about the same. */
        @Nullable
        Letter next();

        /** Where a later scan can go on from. */
        String cursor();

        @Override
        default void close() {}
    }
}
