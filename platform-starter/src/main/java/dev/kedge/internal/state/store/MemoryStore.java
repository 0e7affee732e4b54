package dev.kedge.internal.state.store;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A store on the heap, lost with the process. One lock guards everything. */
public final class MemoryStore implements Store {

    private static final Comparator<Cell> BY_DUE =
            Comparator.comparingLong(Cell::due).thenComparing(Cell::id);

    private final Map<UUID, Mark> marks = new HashMap<>();
    private final Map<UUID, Shelved> cells = new HashMap<>();
    private final Map<Shelf, NavigableSet<Cell>> timed = new HashMap<>();
    private final Map<String, Bolt> bolts = new HashMap<>();
    private long moved;

    private record Shelved(Shelf shelf, Cell cell) {}

    private record Written(long at, UUID mark) {}

    private static final class Bolt {
        final NavigableMap<Long, Queue<Written>> marksByRetention = new TreeMap<>();
        final NavigableMap<Long, Long> settledThrough = new TreeMap<>();
        long watermark = NO_WATERMARK;
        long leaseHolder;
        long leaseUntil = Long.MIN_VALUE;
    }

    @Override
    public synchronized Snapshot read(String bolt, Collection<UUID> markIds, Collection<UUID> cellIds) {
        Snapshot found = new Snapshot(new HashMap<>(), new HashMap<>(), watermark(bolt));
        markIds.forEach(id -> found.marks().computeIfAbsent(id, marks::get));
        cellIds.forEach(id -> find(id).ifPresent(cell -> found.cells().put(id, cell)));
        return found;
    }

    @Override
    public synchronized boolean write(Changes changes) {
        Shelf shelf = changes.shelf();
        Bolt bolt = bolt(shelf.bolt());
        if (bolt.watermark >= changes.openUntil()
                || changes.marks().stream().anyMatch(mark -> marks.containsKey(mark.id()))
                || changes.inserts().stream().anyMatch(cell -> cells.containsKey(cell.id()))
                || !changes.updates().stream().allMatch(update -> has(update.cell(), update.readVersion()))
                || !changes.deletes().stream().allMatch(cell -> has(cell, cell.version()))) {
            return false;
        }
        for (Mark mark : changes.marks()) {
            marks.put(mark.id(), mark);
            bolt.marksByRetention
                    .computeIfAbsent(
                            mark.retention(), ignored -> new PriorityQueue<>(Comparator.comparingLong(Written::at)))
                    .add(new Written(changes.now(), mark.id()));
        }
        changes.inserts().forEach(cell -> put(shelf, cell));
        changes.updates().forEach(update -> put(shelf, update.cell()));
        changes.deletes().forEach(cell -> remove(cell.id()));
        return true;
    }

    private boolean has(Cell cell, long version) {
        return find(cell.id()).filter(stored -> stored.version() == version).isPresent();
    }

    @Override
    public synchronized Optional<Cell> find(UUID id) {
        return Optional.ofNullable(cells.get(id)).map(Shelved::cell);
    }

    @Override
    public synchronized void put(Shelf shelf, Cell cell) {
        remove(cell.id());
        cells.put(cell.id(), new Shelved(shelf, cell));
        if (cell.due() != Cell.NEVER) {
            timed(shelf).add(cell);
        }
    }

    @Override
    public synchronized void delete(Collection<UUID> ids) {
        ids.forEach(this::remove);
    }

    private void remove(UUID id) {
        Shelved old = cells.remove(id);
        if (old != null) {
            timed(old.shelf()).remove(old.cell());
        }
    }

    @Override
    public synchronized long watermark(String bolt) {
        return bolt(bolt).watermark;
    }

    @Override
    public synchronized void advanceWatermark(String bolt, long time) {
        bolt(bolt).watermark = Math.max(watermark(bolt), time);
    }

    @Override
    public synchronized long earliestDue(Shelf shelf) {
        NavigableSet<Cell> all = timed(shelf);
        return all.isEmpty() ? Cell.NEVER : all.first().due();
    }

    @Override
    public synchronized List<Cell> due(Shelf shelf, long time, @Nullable Cell after, int limit) {
        List<Cell> due = new ArrayList<>();
        for (Cell cell : after == null ? timed(shelf) : timed(shelf).tailSet(after, false)) {
            if (cell.due() > time || due.size() == limit) {
                break;
            }
            due.add(cell);
        }
        return due;
    }

    @Override
    public synchronized int moveDue(Shelf from, Shelf to, long time, int limit) {
        List<Cell> due = due(from, time, null, limit);
        for (Cell cell : due) {
            remove(cell.id());
            // Counted, not random, so that a seeded simulation repeats itself.
            UUID id = new UUID(cell.id().getMostSignificantBits(), ++moved);
            put(to, new Cell(id, cell.version(), cell.key(), cell.value(), cell.start(), cell.due()));
        }
        return due.size();
    }

    @Override
    public synchronized int move(Collection<UUID> ids, Shelf to) {
        List<Cell> found = ids.stream().flatMap(id -> find(id).stream()).toList();
        found.forEach(cell -> put(to, cell));
        return found.size();
    }

    @Override
    public synchronized int deleteDue(Shelf shelf, long time, int limit) {
        List<Cell> due = due(shelf, time, null, limit);
        due.forEach(cell -> remove(cell.id()));
        return due.size();
    }

    @Override
    public synchronized boolean lease(String name, long holder, long now, long until) {
        Bolt bolt = bolt(name);
        if (bolt.leaseHolder != holder && bolt.leaseUntil > now) {
            return false;
        }
        bolt.leaseHolder = holder;
        bolt.leaseUntil = until;
        return true;
    }

    @Override
    public synchronized void settle(String bolt, long through, long at) {
        bolt(bolt).settledThrough.putIfAbsent(at, through);
    }

    @Override
    public synchronized int purgeMarks(String name, long now, int limit) {
        Bolt bolt = bolt(name);
        int purged = 0;
        long oldestUseful = now;
        for (Map.Entry<Long, Queue<Written>> group :
                bolt.marksByRetention.tailMap(Mark.FOR_EVER, false).entrySet()) {
            oldestUseful = now - group.getKey();
            long through = bolt.settledThrough.headMap(oldestUseful, true).values().stream()
                    .reduce(Long.MIN_VALUE, Math::max);
            Queue<Written> oldestFirst = group.getValue();
            while (purged < limit
                    && !oldestFirst.isEmpty()
                    && oldestFirst.element().at() < through) {
                marks.remove(oldestFirst.remove().mark());
                purged++;
            }
        }
        if (purged < limit) {
            bolt.settledThrough.headMap(oldestUseful, true).clear();
        }
        return purged;
    }

    private Bolt bolt(String name) {
        return bolts.computeIfAbsent(name, ignored -> new Bolt());
    }

    private NavigableSet<Cell> timed(Shelf shelf) {
        return timed.computeIfAbsent(shelf, ignored -> new TreeSet<>(BY_DUE));
    }
}
