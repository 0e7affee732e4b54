package dev.kedge.internal.state;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/**
 * The values that this replica wrote last, so that the next round need not read them. An entry may be stale: whatever is
 * done with it counts only once the store has confirmed its version. A round takes its entries out, and puts back what it
 * has committed, so a round that is refused reads the store next time. Thread-safe.
 */
final class ValueCache {
    /** What an entry takes on the heap beside its texts and its object. */
    private static final int ENTRY_BYTES = 256;

    /** The text of a value, and its object, which may well be larger. */
    private static final int BYTES_PER_CHARACTER = 4;

    private final long mostBytes;
    private final Map<UUID, Entry> oldestFirst = new LinkedHashMap<>();
    private long bytes;

    private record Entry(String key, RowVersion version, long bytes) {}

    ValueCache(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    /** Begins those of the rows that it has, and returns the ids of the others. */
    synchronized List<UUID> take(Collection<RowRef> rows) {
        List<UUID> missing = new ArrayList<>();
        for (RowRef row : rows) {
            Entry entry = oldestFirst.remove(row.id());
            if (entry == null) {
                missing.add(row.id());
            } else {
                bytes -= entry.bytes();
                row.assume(entry.key(), entry.version());
            }
        }
        return missing;
    }

    /**
     * Takes in committed changes, whose rounds are over.
     *
     * @param watermark the bolt's; a closed pane is of no more use
     */
    synchronized void put(Collection<RowChange> committed, long watermark) {
        for (RowChange change : committed) {
            RowRef row = change.ref();
            RowVersion version = change.after();
            // A value that was only read is likely to be only read again, and one with a timer is moved behind our
            // back.
            if (version != null && !change.isVoid() && version.due() == row.end()) {
                long weight = ENTRY_BYTES
                        + row.key().length()
                        + (long) BYTES_PER_CHARACTER
                                * Objects.requireNonNullElse(version.json(), "").length();
                Entry replaced = oldestFirst.put(row.id(), new Entry(row.key(), version, weight));
                bytes += weight - (replaced == null ? 0 : replaced.bytes());
            }
        }
        for (Iterator<Entry> entries = oldestFirst.values().iterator(); entries.hasNext(); ) {
            Entry oldest = entries.next();
            long due = oldest.version().due();
            if (bytes <= mostBytes && due > watermark) {
                return;
            }
            entries.remove();
            bytes -= oldest.bytes();
        }
    }

    synchronized void clear() {
        oldestFirst.clear();
        bytes = 0;
    }
}
