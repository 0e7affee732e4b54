package dev.kedge.internal.state;

import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.EntryChanges;
import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/** The net result of several {@link Writes}: one change for each row and entry, however many calls made it. */
final class NetWrites {

    private final Map<UUID, RowChange> rows = new HashMap<>();
    private final Map<UUID, Map<String, MapEntry>> entries = new TreeMap<>();
    private final Set<UUID> cleared = new HashSet<>();
    private final Map<UUID, StateRow> closed = new TreeMap<>();
    private long openUntil = StateRow.NEVER;

    /** Takes them in the order in which they happened. */
    void add(Writes writes) {
        for (RowChange change : writes.rows()) {
            // The write must confirm a row that came from the cache.
            if (!change.isVoid() || change.relied() || change.ref().isAssumed()) {
                rows.merge(change.ref().id(), change, RowChange::followedBy);
                openUntil = Math.min(openUntil, change.ref().end());
            }
        }
        openUntil = Math.min(openUntil, writes.openUntil());
        writes.closed().forEach(pane -> closed.put(pane.id(), pane));
        EntryChanges changes = writes.entries();
        if (changes != null) {
            Map<String, MapEntry> ofMap = entries.computeIfAbsent(changes.map(), map -> new TreeMap<>());
            if (changes.cleared()) {
                ofMap.clear();
                cleared.add(changes.map());
            }
            changes.entries().forEach(entry -> ofMap.put(entry.position(), entry));
        }
    }

    Collection<RowChange> rows() {
        return rows.values();
    }

    /** It reads the store if there are closed panes. */
    Changes toChanges(Storage storage, Namespace namespace, List<Mark> marks) {
        Map<Kind, List<StateRow>> inserts = new EnumMap<>(Kind.class);
        List<Changes.Update> updates = new ArrayList<>();
        List<StateRow> deletes = new ArrayList<>();
        List<RowChange> inOrder = new ArrayList<>(rows.values());
        // So that two writers lock rows in the same order.
        inOrder.sort(Comparator.comparing(change -> change.ref().id()));
        for (RowChange change : inOrder) {
            RowRef ref = change.ref();
            if (change.before() != null && change.after() != null) {
                updates.add(new Changes.Update(change.before().number(), ref.toStored(change.after())));
            } else if (change.before() != null) {
                deletes.add(ref.toStored(change.before()));
            } else if (change.after() != null) {
                of(inserts, ref.kind()).add(ref.toStored(change.after()));
            } else if (change.relied()) {
                // Only an insert proves that a row is still absent.
                StateRow probe = ref.toStored(RowVersion.ofJson(null, StateRow.NEVER));
                of(inserts, ref.kind()).add(probe);
                deletes.add(probe);
            }
        }
        addClosed(storage.store(), namespace, inserts, updates);
        List<StateRow> own = Objects.requireNonNullElse(inserts.remove(namespace.kind()), List.of());
        long now = storage.scheduler().currentTimeMillis();
        return new Changes(namespace, now, marks, own, updates, deletes, openUntil, inserts, entryChanges());
    }

    /** A window has a pane already if it was open when its bolt gained a {@code @Merge}. That is its first part. */
    private void addClosed(
            Store store, Namespace namespace, Map<Kind, List<StateRow>> inserts, List<Changes.Update> updates) {
        Map<UUID, StateRow> existing = closed.isEmpty()
                ? Map.of()
                : store.read(namespace.bolt(), List.of(), closed.keySet()).rows();
        for (StateRow pane : closed.values()) {
            StateRow old = existing.get(pane.id());
            if (old == null) {
                of(inserts, Kind.PANE).add(pane);
            } else if (namespace.kind() == Kind.SLICES) {
                String value = Parts.prepend(Objects.requireNonNull(old.value()), Objects.requireNonNull(pane.value()));
                updates.add(new Changes.Update(
                        old.version(),
                        new StateRow(pane.id(), pane.version(), pane.key(), value, pane.start(), pane.due())));
            }
        }
    }

    private static List<StateRow> of(Map<Kind, List<StateRow>> inserts, Kind kind) {
        return inserts.computeIfAbsent(kind, any -> new ArrayList<>());
    }

    private List<EntryChanges> entryChanges() {
        List<EntryChanges> all = new ArrayList<>();
        entries.forEach((map, changed) -> {
            // With no row before, there is nothing to clear, and no version to guard another writer's entries.
            boolean clears = cleared.contains(map)
                    && Objects.requireNonNull(rows.get(map)).before() != null;
            if (clears || !changed.isEmpty()) {
                all.add(new EntryChanges(map, clears, List.copyOf(changed.values())));
            }
        });
        return all;
    }
}
