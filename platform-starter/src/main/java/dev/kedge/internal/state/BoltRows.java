package dev.kedge.internal.state;

import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.StateRow;
import java.util.UUID;

/**
 * Names one bolt's rows, for one run.
 *
 * @param storedName that of its namespaces
 */
record BoltRows(Storage storage, String name, String storedName) {

    BoltRows(Storage storage, String name) {
        this(storage, name, storage.nameOf(name));
    }

    RowRef value(Object key) {
        return new RowRef(storage.ids.value(storedName, key), Kind.VALUE, 0, StateRow.NEVER, key, storage.keys());
    }

    RowRef pane(Object key, long start, long end) {
        return new RowRef(storage.ids.pane(storedName, key, start, end), Kind.PANE, start, end, key, storage.keys());
    }

    /** @param value the row of the key's value, which need not exist */
    RowRef map(Kind kind, RowRef value) {
        return value.sibling(storage.ids.map(kind, value.id()), kind, StateRow.NEVER);
    }

    /** A row whose key is known only as it is stored. */
    RowRef stored(UUID id, Kind kind, String key) {
        return RowRef.withStoredKey(id, kind, key, storage.keys());
    }
}
