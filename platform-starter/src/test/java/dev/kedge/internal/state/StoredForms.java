package dev.kedge.internal.state;

import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Lets tests in other packages read what is stored for maps and joins. */
public final class StoredForms {

    private StoredForms() {}

    /** Those in the table, and those in the map's row. */
    public static List<MapEntry> entriesOf(Store store, StateRow map) {
        List<MapEntry> all =
                new ArrayList<>(store.entries(map.id(), EntryPositions.FIRST, EntryPositions.END, Integer.MAX_VALUE));
        Map<String, MapEntry> small = MapRow.read(map.value()).entries();
        if (small != null) {
            all.addAll(small.values());
        }
        return all;
    }

    /** From the ids of the two tuples, with null for a missing partner. */
    public static UUID pairId(Storage storage, String join, String left, String right) {
        return storage.ids.pair(storage.nameOf(join), digest(storage, left), digest(storage, right));
    }

    private static String digest(Storage storage, String tuple) {
        return tuple == null ? "" : EntryPositions.hex(storage.ids.joined(tuple));
    }
}
