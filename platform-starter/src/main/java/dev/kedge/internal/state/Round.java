package dev.kedge.internal.state;

import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.MarkId;
import dev.kedge.internal.state.store.Snapshot;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The store as one round of calls sees it: what was read for them, and what those that have succeeded did since. Nothing
 * is kept from one round to the next, so nothing can go stale when a key moves to another task or replica and back. Used
 * by one call at a time.
 */
final class Round {

    private final Map<MarkId, Mark> marks = new HashMap<>();
    private final Map<UUID, StateRow> rows = new HashMap<>();
    private long watermark = Store.NO_WATERMARK;

    void begin(Snapshot stored) {
        marks.putAll(stored.marks());
        rows.putAll(stored.rows());
        watermark = stored.watermark();
    }

    @Nullable
    Mark mark(MarkId id) {
        return marks.get(id);
    }

    @Nullable
    StateRow row(StateCall.RowRef ref) {
        return rows.get(ref.row());
    }

    boolean isOpen(StateCall.RowRef ref) {
        return ref.end() > watermark;
    }

    void apply(Effect effect) {
        marks.put(effect.mark().id(), effect.mark());
        effect.changes().forEach(change -> rows.compute(change.ref().row(), (id, before) -> change.after()));
    }
}
