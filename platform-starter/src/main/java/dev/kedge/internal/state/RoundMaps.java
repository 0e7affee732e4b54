package dev.kedge.internal.state;

import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.Store;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The maps of one round, with the bounds on the heap that they share. Used by one call at a time. */
final class RoundMaps {

    private static final long MOST_READ = 4 << 20;
    private static final long MOST_SWEPT = 2 << 20;

    private final Store store;
    private final Map<UUID, KnownEntries> known = new HashMap<>();
    private final Set<KnownEntries> withReads = new HashSet<>();
    private long read;
    private long swept;

    RoundMaps(Store store) {
        this.store = store;
    }

    KnownEntries of(UUID map) {
        return known.computeIfAbsent(map, id -> new KnownEntries(this, id));
    }

    /** A page for the reader to keep, after all have forgotten theirs if there were too many. */
    List<MapEntry> read(KnownEntries reader, UUID map, String from, int limit) {
        if (read > MOST_READ) {
            withReads.forEach(KnownEntries::forgetReads);
            withReads.clear();
            read = 0;
        }
        List<MapEntry> page = store.entries(map, from, EntryPositions.END, limit);
        withReads.add(reader);
        read += page.stream().mapToLong(MapEntry::weight).sum();
        return page;
    }

    /** Whether the round has room for more of what time has passed. The rest is left to a later one. */
    boolean maySweep() {
        return swept < MOST_SWEPT;
    }

    void swept(long weight) {
        swept += weight;
    }
}
