package dev.kedge.internal.state;

import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.spi.StoredState.Entry;
import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.StateRow;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One bolt's rows and entries as an operator sees them. They may be of kinds that an earlier release left. */
record ShownRows(Storage storage, @Nullable TimeRules time) {

    /** @param key as it is shown */
    Entry of(String key, Kind kind, StateRow row) {
        String value = kind.isMap() ? null : row.value();
        boolean pane = kind != Kind.VALUE && !kind.isMap() && time != null;
        return new Entry(
                key,
                kind.name().toLowerCase(Locale.ROOT),
                null,
                value == null ? null : legibleParts(value),
                pane ? Instant.ofEpochMilli(row.start()) : null,
                row.due() == StateRow.NEVER ? null : Instant.ofEpochMilli(row.due()));
    }

    Entry of(String key, Kind kind, MapEntry entry) {
        String stored = Objects.requireNonNull(entry.value());
        String value = stored.isEmpty() ? null : storage.legible(stored);
        if (kind == Kind.MAP) {
            return new Entry(key, "entry", storage.legible(entry.key()), value, null, null);
        }
        Instant at = Instant.ofEpochMilli(EntryPositions.numberOf(entry));
        if (kind == Kind.SESSIONS) {
            return new Entry(key, "session", null, value, Instant.ofEpochMilli(Long.parseLong(entry.key())), at);
        }
        if (kind == Kind.SLICES) {
            return new Entry(key, "slice", null, value, at, null);
        }
        return time instanceof IntervalJoin join
                ? new Entry(
                        key,
                        "tuple",
                        nameOf(join.sides().get(BoltState.sideOf(entry))),
                        value,
                        at,
                        at.plusMillis(join.within()))
                : new Entry(key, "tuple", null, value, at, null);
    }

    static String nameOf(IntervalJoin.Side side) {
        String stream = side.stream().name();
        return stream.equals(Stream.DEFAULT) ? side.source() : side.source() + '/' + stream;
    }

    /** The slices of a window, or the sides of a pair, are an array. */
    private String legibleParts(String value) {
        if (!Parts.isParts(value)) {
            return storage.legible(value);
        }
        List<String> parts = Parts.read(value);
        boolean pair = time instanceof IntervalJoin && parts.size() == 4;
        return (pair ? List.of(parts.get(1), parts.get(3)) : parts)
                .stream()
                        .map(part -> part.isEmpty() ? "null" : storage.legible(part))
                        .collect(Collectors.joining(",", "[", "]"));
    }
}
