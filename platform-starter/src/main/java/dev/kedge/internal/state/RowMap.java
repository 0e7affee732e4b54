package dev.kedge.internal.state;

import dev.kedge.internal.spi.Undoable;
import dev.kedge.internal.state.store.EntryChanges;
import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One attempt's view of one map, and of its timer. A stage may use it. */
final class RowMap implements Undoable {

    /** Far fewer than a row can hold, so that a map does not move to and fro. */
    private static final int FEW = 12;

    private final String bolt;
    private final RowRef ref;
    private final RoundMaps round;
    private final @Nullable RowVersion found;
    private final boolean wasLarge;
    private final List<StateRow> closed = new ArrayList<>();

    /** The whole map, or else what the attempt has put and removed. */
    private NavigableMap<String, MapEntry> own;

    private boolean whole;

    /** Whether others have {@link #own} too, so that a change needs a copy. */
    private boolean shared = true;

    /** No entry is before this, which spares a map that is used as a queue from passing its removals again and again. */
    private String lowest = EntryPositions.FIRST;

    private long due;

    /** Whether the row must be written. A read of the table counts, since only the row's version can vouch for it. */
    private boolean touched;

    private @Nullable RuntimeException failedRead;
    private boolean ended;

    RowMap(String bolt, RowRef ref, RoundMaps round) {
        this.bolt = bolt;
        this.ref = ref;
        this.round = round;
        this.found = ref.current();
        NavigableMap<String, MapEntry> small =
                found == null ? null : found.map().entries();
        this.wasLarge = found != null && small == null;
        this.whole = !wasLarge;
        this.own = small == null ? Collections.emptyNavigableMap() : small;
        this.due = found == null ? StateRow.NEVER : found.due();
    }

    RowRef ref() {
        return ref;
    }

    @Nullable
    MapEntry get(String position) {
        return first(position, position + "00");
    }

    @Nullable
    MapEntry first() {
        return first(EntryPositions.FIRST, EntryPositions.END);
    }

    /** The first entry from one position up to but not including another. */
    synchronized @Nullable MapEntry first(String from, String to) {
        requireOpen();
        if (whole) {
            return KnownEntries.within(own, from, to);
        }
        boolean fromLowest = from.compareTo(lowest) <= 0;
        for (String at = fromLowest ? lowest : from; ; ) {
            MapEntry changed = KnownEntries.within(own, at, to);
            MapEntry stored = stored(at, changed == null ? to : changed.position());
            MapEntry next = stored == null ? changed : stored;
            if (next == null || next.value() != null) {
                return next;
            }
            at = next.next();
            lowest = fromLowest ? at : lowest;
        }
    }

    private @Nullable MapEntry stored(String from, String to) {
        touched = true;
        ref.doubt();
        try {
            return round.of(ref.id()).first(from, to);
        } catch (RuntimeException e) {
            failedRead = e;
            throw e;
        }
    }

    /** Each entry is looked for when it is asked for, so the map may change meanwhile. */
    Stream<MapEntry> range(String from, String to) {
        return Stream.iterate(first(from, to), Objects::nonNull, last -> first(last.next(), to));
    }

    synchronized void put(MapEntry entry) {
        requireOpen();
        if (!whole || !entry.equals(own.get(entry.position()))) {
            changing().put(entry.position(), entry);
            lowest = entry.position().compareTo(lowest) < 0 ? entry.position() : lowest;
        }
    }

    synchronized void remove(String position) {
        requireOpen();
        if (!whole) {
            changing().put(position, new MapEntry(position, "", null));
        } else if (own.containsKey(position)) {
            changing().remove(position);
        }
    }

    synchronized void clear() {
        requireOpen();
        touched |= !whole || !own.isEmpty();
        own = Collections.emptyNavigableMap();
        shared = true;
        whole = true;
    }

    private NavigableMap<String, MapEntry> changing() {
        own = shared ? new TreeMap<>(own) : own;
        shared = false;
        touched = true;
        return own;
    }

    /** {@link StateRow#NEVER} if it has no timer. The timer goes with the last entry. */
    synchronized long due() {
        return due;
    }

    synchronized void dueAt(long time) {
        touched |= time != due;
        due = time;
    }

    boolean maySweep() {
        return round.maySweep();
    }

    /** Removes an entry that time has passed. */
    void sweep(MapEntry entry) {
        remove(entry.position());
        round.swept(entry.weight());
    }

    /** Leaves a pane of the map's key, to be sent when the watermark has reached its end. */
    synchronized void close(UUID id, long start, long end, String value) {
        closed.add(new StateRow(id, ThreadLocalRandom.current().nextLong(), ref.key(), value, start, end));
        round.swept(value.length());
    }

    @Override
    public synchronized Runnable savepoint() {
        NavigableMap<String, MapEntry> then = own;
        boolean wasWhole = whole;
        shared = true;
        return () -> restore(then, wasWhole);
    }

    private synchronized void restore(NavigableMap<String, MapEntry> then, boolean wasWhole) {
        own = then;
        whole = wasWhole;
        shared = true;
        lowest = EntryPositions.FIRST;
    }

    private void requireOpen() {
        if (ended) {
            throw new IllegalStateException("'" + bolt + "' used its StateMap after its call was over");
        }
    }

    /**
     * Ends the attempt's use of it, and says what it did.
     *
     * @param openUntil as {@link Changes#openUntil}
     */
    synchronized Writes end(long openUntil) {
        if (failedRead != null) {
            throw failedRead; // The handler has caught it, and gone on without the entries.
        }
        shrink();
        ended = true;
        RowVersion left = found;
        EntryChanges entries = null;
        if (touched && whole && MapRow.canHold(own.values())) {
            left = own.isEmpty() ? null : RowVersion.ofMap(new MapRow(own, 0), due);
            entries = wasLarge ? new EntryChanges(ref.id(), true, List.of()) : null;
        } else if (touched) {
            left = RowVersion.ofMap(new MapRow(null, ThreadLocalRandom.current().nextLong()), due);
            entries = new EntryChanges(ref.id(), whole, List.copyOf(own.values()));
        }
        return new Writes(List.of(new RowChange(ref, found, left, false)), entries, closed, openUntil);
    }

    /** Takes a large map back into its row if the attempt has left it with only a few entries. */
    private void shrink() {
        if (whole
                || 2
                                * own.values().stream()
                                        .filter(entry -> entry.value() == null)
                                        .count()
                        <= own.size()) {
            return;
        }
        List<MapEntry> rest =
                range(EntryPositions.FIRST, EntryPositions.END).limit(FEW + 1).toList();
        if (rest.size() <= FEW && MapRow.canHold(rest)) {
            clear();
            rest.forEach(this::put);
        }
    }
}
