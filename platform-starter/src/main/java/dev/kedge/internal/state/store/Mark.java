package dev.kedge.internal.state.store;

import org.jspecify.annotations.Nullable;

/**
 * Says that a tuple, or a business key, has been applied. Written once and never changed.
 *
 * @param tuple a digest of the id of the tuple that was applied; of no account for a {@link MarkId.Position}
 * @param emits what it emitted, if anything
 * @param retention how many milliseconds it is kept after its record is committed
 * @param writtenAt the {@link Changes#now} that it was written with, if it was read from the store
 */
public record Mark(MarkId id, long tuple, @Nullable String emits, long retention, long writtenAt) {
    /** The retention of a mark that is never deleted. */
    public static final long FOR_EVER = 0;

    /** One that has yet to be written. */
    public Mark(MarkId id, long tuple, @Nullable String emits, long retention) {
        this(id, tuple, emits, retention, Long.MAX_VALUE);
    }

    Mark writtenAt(long time) {
        return new Mark(id, tuple, emits, retention, time);
    }
}
