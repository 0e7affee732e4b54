package dev.kedge.internal.state;

import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.Snapshot;
import dev.kedge.internal.state.store.StateRow;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Limits one bolt's rounds by the bytes that the last ones read and wrote for each tuple. Thread-safe. */
final class RoundWeight {

    private static final int MOST_TUPLES = 10_000;
    private static final long MOST_BYTES = 8 << 20;

    /** About what a row takes on the heap beside its JSON. */
    private static final int ROW_BYTES = 256;

    private volatile int byReads = MOST_TUPLES;
    private volatile int byWrites = MOST_TUPLES;

    void read(int tuples, Snapshot found) {
        byReads = limit(
                tuples, ofMarks(found.marks().values()) + ofRows(found.rows().values()));
    }

    void wrote(Changes changes) {
        long updates =
                ofRows(changes.updates().stream().map(Changes.Update::row).toList());
        long inserts = changes.insertsByNamespace().values().stream()
                .mapToLong(RoundWeight::ofRows)
                .sum();
        long entries = changes.maps().stream()
                .flatMap(map -> map.entries().stream())
                .mapToLong(MapEntry::weight)
                .sum();
        byWrites = limit(changes.marks().size(), ofMarks(changes.marks()) + inserts + updates + entries);
    }

    int largestRound() {
        return Math.min(byReads, byWrites);
    }

    private static int limit(int tuples, long bytes) {
        return (int) Math.max(1, Math.min(MOST_TUPLES, MOST_BYTES * tuples / Math.max(1, bytes)));
    }

    private static long ofMarks(Collection<Mark> marks) {
        return marks.stream().mapToLong(mark -> length(mark.emits())).sum();
    }

    private static long ofRows(Collection<StateRow> rows) {
        return rows.stream()
                .mapToLong(row -> ROW_BYTES + row.key().length() + length(row.value()))
                .sum();
    }

    private static long length(@Nullable String json) {
        return json == null ? 0 : json.length();
    }
}
