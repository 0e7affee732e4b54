package dev.kedge.internal.state;

import dev.kedge.internal.state.store.EntryChanges;
import dev.kedge.internal.state.store.MapEntry;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a round knows of a map that is in the table of entries: the pages that it has read, and what its calls wrote. */
final class KnownEntries {

    private static final int FIRST_PAGE = 16;
    private static final int LARGEST_PAGE = 1_024;
    private static final long PAGE_WEIGHT = 1 << 20;

    private final RoundMaps round;
    private final UUID map;
    private final NavigableMap<String, MapEntry> written = new TreeMap<>();
    private final Set<String> removed = new HashSet<>();

    /** Those that were read and have not changed since. */
    private final NavigableMap<String, MapEntry> read = new TreeMap<>();

    /** The starts and ends of the ranges of which {@link #read} is complete. No two touch. */
    private final NavigableMap<String, String> covered = new TreeMap<>();

    private boolean cleared;

    /** Where the last page ended, and how large one may be that goes on from there. */
    private String lastEnd = EntryPositions.END;

    private int nextPage = FIRST_PAGE;

    KnownEntries(RoundMaps round, UUID map) {
        this.round = round;
        this.map = map;
    }

    /** The first entry from one position up to but not including another. */
    @Nullable
    MapEntry first(String from, String to) {
        MapEntry own = within(written, from, to);
        String until = own == null ? to : own.position();
        for (String at = from; !cleared && at.compareTo(until) < 0; ) {
            String end = cover(at);
            MapEntry stored = within(read, at, end.compareTo(until) < 0 ? end : until);
            if (stored != null) {
                return stored;
            }
            at = end;
        }
        return own;
    }

    static @Nullable MapEntry within(NavigableMap<String, MapEntry> entries, String from, String to) {
        Map.Entry<String, MapEntry> next = entries.ceilingEntry(from);
        return next == null || next.getKey().compareTo(to) >= 0 ? null : next.getValue();
    }

    /** Reads from a position unless that is covered, and returns the end of its range. */
    private String cover(String at) {
        Map.Entry<String, String> range = covered.floorEntry(at);
        if (range != null && range.getValue().compareTo(at) > 0) {
            return range.getValue();
        }
        int limit = at.equals(lastEnd) ? nextPage : Math.min(nextPage, FIRST_PAGE);
        List<MapEntry> page = round.read(this, map, at, limit);
        long weight = page.stream().mapToLong(MapEntry::weight).sum();
        nextPage = (int) Math.max(1, Math.min(Math.min(4L * limit, LARGEST_PAGE), limit * PAGE_WEIGHT / (weight + 1)));
        lastEnd = page.size() < limit ? EntryPositions.END : page.get(limit - 1).next();
        for (MapEntry entry : page) {
            if (!removed.contains(entry.position()) && !written.containsKey(entry.position())) {
                read.put(entry.position(), entry);
            }
        }
        return addRange(at, lastEnd);
    }

    private String addRange(String from, String to) {
        Map.Entry<String, String> before = covered.floorEntry(from);
        String start = before != null && before.getValue().equals(from) ? before.getKey() : from;
        NavigableMap<String, String> joined = covered.subMap(start, true, to, true);
        String end = joined.isEmpty()
                ? to
                : Collections.max(List.of(to, joined.lastEntry().getValue()));
        joined.clear();
        covered.put(start, end);
        return end;
    }

    void forgetReads() {
        read.clear();
        covered.clear();
    }

    void apply(EntryChanges changes) {
        if (changes.cleared()) {
            cleared = true;
            written.clear();
        }
        for (MapEntry entry : changes.entries()) {
            read.remove(entry.position());
            if (entry.value() == null) {
                written.remove(entry.position());
                removed.add(entry.position());
            } else {
                written.put(entry.position(), entry);
            }
        }
    }
}
