package dev.kedge.internal.state;

import dev.kedge.internal.engine.Ledger;
import org.jspecify.annotations.Nullable;

/**
 * What became of a row that a call was given. Null stands for no row.
 *
 * @param relied whether a change of another row rests on it, so that it must be as it was found even if it did not change
 */
record RowChange(
        RowRef ref, @Nullable RowVersion before, @Nullable RowVersion after, boolean relied) {

    /** A row that did not change keeps its version. */
    boolean isVoid() {
        return isSame(before, after);
    }

    RowChange asRelied() {
        return new RowChange(ref, before, after, true);
    }

    RowChange followedBy(RowChange next) {
        if (!isSame(after, next.before)) {
            throw new Ledger.Conflict("Two calls changed one value, and neither saw the other");
        }
        return new RowChange(ref, before, next.after, relied || next.relied);
    }

    private static boolean isSame(@Nullable RowVersion one, @Nullable RowVersion other) {
        return one == null ? other == null : other != null && one.number() == other.number();
    }
}
