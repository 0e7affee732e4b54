package dev.kedge.internal.state;

import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads the entries of a map from outside any call, and so with no promise that they are those of one moment. */
public record MapContents(Store store, StateRow row) {

    /** It reads so many at a time, as they are asked for. */
    public Iterator<MapEntry> all(int atOnce) {
        Stream<List<MapEntry>> pages = Stream.iterate(
                from(EntryPositions.FIRST, atOnce),
                page -> !page.isEmpty(),
                page -> page.size() < atOnce
                        ? List.of()
                        : from(page.get(atOnce - 1).next(), atOnce));
        return pages.flatMap(List::stream).iterator();
    }

    List<MapEntry> from(String position, int limit) {
        NavigableMap<String, MapEntry> small =
                MapRow.read(Objects.requireNonNull(row.value())).entries();
        if (small != null) {
            return small.tailMap(position).values().stream().limit(limit).toList();
        }
        return position.compareTo(EntryPositions.END) < 0
                ? store.entries(row.id(), position, EntryPositions.END, limit)
                : List.of();
    }
}
