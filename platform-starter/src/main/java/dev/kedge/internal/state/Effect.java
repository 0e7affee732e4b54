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

    /**
     * The net result of effects in the order they happened: one change for each row, however many calls made it. A row
     * that was only read is left out, unless it came from the cache, so that the write must confirm it.
     */
    static List<Change> net(List<Effect> effects) {
        Map<UUID, Change> net = new HashMap<>();
        for (Effect effect : effects) {
            for (Change change : effect.changes) {
                if (!change.isVoid() || change.ref.isAssumed()) {
                    net.merge(change.ref.id(), change, Change::followedBy);
                }
            }
        }
        List<Change> inOrder = new ArrayList<>(net.values());
        // So that two writers lock rows in the same order.
        inOrder.sort(Comparator.comparing(change -> change.ref.id()));
        return inOrder;
    }

    /** @param net that of the effects */
    static Changes toWrite(List<Effect> effects, List<Change> net, Namespace namespace, long now) {
        List<Mark> marks = effects.stream().map(Effect::mark).toList();
        List<StateRow> inserts = new ArrayList<>();
        List<Changes.Update> updates = new ArrayList<>();
        List<StateRow> deletes = new ArrayList<>();
        long openUntil = StateRow.NEVER;
        for (Change change : net) {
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
