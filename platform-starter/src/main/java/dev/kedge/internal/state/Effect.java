package dev.kedge.internal.state;

import dev.kedge.internal.engine.Emission;
import dev.kedge.internal.engine.Ledger;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What one call did, until it is written. It has a change for each row that the call was given, changed or not. */
record Effect(Mark mark, List<Change> changes, List<Emission> emissions) {

    /** Null stands for no row. */
    record Change(
            RowRef ref,
            @Nullable RowVersion before,
            @Nullable RowVersion after) {

        /** A row that did not change keeps its version. */
        boolean isVoid() {
            return isSame(before, after);
        }

        Change followedBy(Change next) {
            if (!isSame(after, next.before)) {
                throw new Ledger.Conflict("Two calls changed one value, and neither saw the other");
            }
            return new Change(ref, before, next.after);
        }

        private static boolean isSame(@Nullable RowVersion one, @Nullable RowVersion other) {
            return one == null ? other == null : other != null && one.number() == other.number();
        }
    }

    /** The net result of effects in the order they happened: one write for each row, however many calls changed it. */
    static Changes together(List<Effect> effects, Namespace namespace, long now) {
        Map<UUID, Change> net = new HashMap<>();
        List<Mark> marks = new ArrayList<>(effects.size());
        for (Effect effect : effects) {
            marks.add(effect.mark);
            for (Change change : effect.changes) {
                if (!change.isVoid()) {
                    net.merge(change.ref.id(), change, Change::followedBy);
                }
            }
        }
        List<StateRow> inserts = new ArrayList<>();
        List<Changes.Update> updates = new ArrayList<>();
        List<StateRow> deletes = new ArrayList<>();
        long openUntil = StateRow.NEVER;
        List<Change> inOrder = new ArrayList<>(net.values());
        // So that two writers lock rows in the same order.
        inOrder.sort(Comparator.comparing(change -> change.ref.id()));
        for (Change change : inOrder) {
            openUntil = Math.min(openUntil, change.ref.end());
            if (change.before != null && change.after != null) {
                updates.add(new Changes.Update(change.before.number(), change.ref.toStored(change.after)));
            } else if (change.before != null) {
                deletes.add(change.ref.toStored(change.before));
            } else if (change.after != null) {
                inserts.add(change.ref.toStored(change.after));
            }
        }
        return new Changes(namespace, now, marks, inserts, updates, deletes, openUntil);
    }
}
