package dev.kedge.internal.state.store;

import org.jspecify.annotations.Nullable;

/**
 * Says that a tuple, or a business key, has been applied. Written once and never changed.
 *
 * @param tuple a digest of the id of the tuple that was applied; of no account for a {@link MarkId.Position}
 * @param emits what it emitted, if anything
 * @param retention how many milliseconds it is kept after its record is committed
 */
public record Mark(MarkId id, long tuple, @Nullable String emits, long retention) {
    /** The retention of a mark that is never deleted. */
    public static final long FOR_EVER = 0;
}
