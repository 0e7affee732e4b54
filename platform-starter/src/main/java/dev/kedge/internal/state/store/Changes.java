package dev.kedge.internal.state.store;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * What is written together or not at all.
 *
 * @param now when the marks count as written
 * @param marks none may exist, or be here twice
 * @param inserts none may exist
 * @param updates each must still have the version that was read
 * @param deletes each must still have the version that was read, unless it is among the inserts too. Such a row is
 *     only proved absent, and stays so until the commit
 * @param openUntil the bolt's watermark must be below this, and stay so until the commit; or {@link StateRow#NEVER}
 * @param otherInserts as {@code inserts}, into the bolt's other namespaces. Updates and deletes may be in any of them
 */
public record Changes(
        Namespace namespace,
        long now,
        List<Mark> marks,
        List<StateRow> inserts,
        List<Update> updates,
        List<StateRow> deletes,
        long openUntil,
        Map<Namespace.Kind, List<StateRow>> otherInserts,
        List<EntryChanges> maps) {

    public Changes(
            Namespace namespace,
            long now,
            List<Mark> marks,
            List<StateRow> inserts,
            List<Update> updates,
            List<StateRow> deletes,
            long openUntil) {
        this(namespace, now, marks, inserts, updates, deletes, openUntil, Map.of(), List.of());
    }

    /** The deletes of rows that were read. */
    List<StateRow> deletesOfStored() {
        if (deletes.isEmpty()) {
            return deletes;
        }
        Set<UUID> inserted = insertsByNamespace().values().stream()
                .flatMap(List::stream)
                .map(StateRow::id)
                .collect(Collectors.toSet());
        return deletes.stream().filter(row -> !inserted.contains(row.id())).toList();
    }

    /** All the inserts. */
    public Map<Namespace, List<StateRow>> insertsByNamespace() {
        Map<Namespace, List<StateRow>> all = new LinkedHashMap<>(Map.of(namespace, inserts));
        otherInserts.forEach((kind, rows) -> all.put(new Namespace(namespace.bolt(), kind), rows));
        return all;
    }

    public record Update(long readVersion, StateRow row) {}
}
