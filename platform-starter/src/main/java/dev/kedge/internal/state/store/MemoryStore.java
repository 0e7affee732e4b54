package dev.kedge.internal.state.store;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A store on the heap, lost with the process. One lock guards everything. */
public final class MemoryStore implements Store {

    private static final Comparator<StateRow> BY_DUE =
            Comparator.comparingLong(StateRow::due).thenComparing(StateRow::id);

    private final Map<UUID, Stored> rows = new HashMap<>();
    private final Map<Namespace, NavigableSet<StateRow>> ordered = new HashMap<>();
    private final Map<String, Bolt> bolts = new HashMap<>();
    private final Map<UUID, NavigableMap<String, MapEntry>> entries = new HashMap<>();
    private final OutboxStore outboxes = new MemoryOutboxes(this);
    private long moved;

    private record Stored(Namespace namespace, StateRow row) {}

    private static final class Bolt {
        final MemoryMarks marks = new MemoryMarks();
        long watermark = NO_WATERMARK;
        long leaseHolder;
        long leaseUntil = Long.MIN_VALUE;
    }

    @Override
    public synchronized Snapshot read(String bolt, Collection<MarkId> markIds, Collection<UUID> rowIds) {
        Snapshot found = new Snapshot(bolt(bolt).marks.find(markIds), new HashMap<>(), watermark(bolt));
        rowIds.forEach(id -> find(id).ifPresent(row -> found.rows().put(id, row)));
        return found;
    }

    @Override
    public synchronized boolean write(Changes changes) {
        Namespace namespace = changes.namespace();
        Bolt bolt = bolt(namespace.bolt());
        if (bolt.watermark >= changes.openUntil()
                || changes.insertsByNamespace().values().stream()
                        .flatMap(List::stream)
                        .anyMatch(row -> rows.containsKey(row.id()))
                || !changes.updates().stream().allMatch(update -> has(update.row(), update.readVersion()))
                || !changes.deletesOfStored().stream().allMatch(row -> has(row, row.version()))
                || !bolt.marks.add(changes.marks(), changes.now())) {
            return false;
        }
        changes.insertsByNamespace().forEach((into, inserts) -> inserts.forEach(row -> put(into, row)));
        changes.updates()
                .forEach(update ->
                        put(Objects.requireNonNull(rows.get(update.row().id())).namespace(), update.row()));
        changes.deletes().forEach(row -> remove(row.id()));
        changes.maps().forEach(this::write);
        return true;
    }

    private void write(EntryChanges changes) {
        NavigableMap<String, MapEntry> map = entries.computeIfAbsent(changes.map(), id -> new TreeMap<>());
        if (changes.cleared()) {
            map.clear();
        }
        changes.entries()
                .forEach(entry -> map.compute(entry.position(), (at, old) -> entry.value() == null ? null : entry));
        if (map.isEmpty()) {
            entries.remove(changes.map());
        }
    }

    @Override
    public synchronized List<MapEntry> entries(UUID map, String from, String to, int limit) {
        // A stream of a view would count the whole view first.
        List<MapEntry> page = new ArrayList<>();
        for (MapEntry entry : entries.getOrDefault(map, Collections.emptyNavigableMap())
                .subMap(from, to)
                .values()) {
            if (page.size() == limit) {
                break;
            }
            page.add(entry);
        }
        return page;
    }

    private boolean has(StateRow row, long version) {
        return find(row.id()).filter(stored -> stored.version() == version).isPresent();
    }

    @Override
    public OutboxStore outboxes() {
        return outboxes;
    }

    @Override
    public synchronized Optional<StateRow> find(UUID id) {
        return Optional.ofNullable(rows.get(id)).map(Stored::row);
    }

    @Override
    public synchronized void put(Namespace namespace, StateRow row) {
        remove(row.id());
        rows.put(row.id(), new Stored(namespace, row));
        inOrder(namespace).add(row);
    }

    @Override
    public synchronized void delete(Collection<UUID> ids) {
        ids.forEach(this::remove);
        ids.forEach(entries::remove);
    }

    private void remove(UUID id) {
        Stored old = rows.remove(id);
        if (old != null) {
            inOrder(old.namespace()).remove(old.row());
        }
    }

    @Override
    public synchronized Timing timing(String bolt, List<Namespace> namespaces) {
        return new Timing(
                bolt(bolt).watermark,
                namespaces.stream()
                        .map(this::inOrder)
                        .filter(rows -> !rows.isEmpty())
                        .mapToLong(rows -> rows.first().due())
                        .reduce(StateRow.NEVER, Math::min));
    }

    @Override
    public synchronized void advanceWatermark(String bolt, long time) {
        bolt(bolt).watermark = Math.max(watermark(bolt), time);
    }

    @Override
    public synchronized List<StateRow> due(Namespace namespace, long time, @Nullable StateRow after, int limit) {
        List<StateRow> due = new ArrayList<>();
        for (StateRow row :
                after == null ? inOrder(namespace) : inOrder(namespace).tailSet(after, false)) {
            if (row.due() > time || due.size() == limit) {
                break;
            }
            due.add(row);
        }
        return due;
    }

    @Override
    public synchronized List<StateRow> page(Namespace namespace, @Nullable UUID after, int limit) {
        return inOrder(namespace).stream()
                .filter(row -> after == null || row.id().compareTo(after) > 0)
                .sorted(Comparator.comparing(StateRow::id))
                .limit(limit)
                .toList();
    }

    @Override
    public synchronized List<StateRow> rowsOf(Namespace namespace, String key) {
        return inOrder(namespace).stream().filter(row -> row.key().equals(key)).toList();
    }

    @Override
    public synchronized int erase(Collection<UUID> ids) {
        int before = rows.size();
        delete(ids);
        return before - rows.size();
    }

    @Override
    public synchronized List<String> bolts(String prefix) {
        return bolts.keySet().stream()
                .filter(name -> name.startsWith(prefix))
                .sorted()
                .toList();
    }

    @Override
    public synchronized boolean hasRows(Namespace namespace) {
        return !inOrder(namespace).isEmpty();
    }

    @Override
    public synchronized boolean hasMarks(String bolt) {
        return bolts.containsKey(bolt) && !bolt(bolt).marks.isEmpty();
    }

    @Override
    public synchronized boolean dropMarks(String bolt, int limit) {
        bolt(bolt).marks.clear();
        return false;
    }

    @Override
    public synchronized int moveDue(Namespace from, Namespace to, long time, int limit) {
        List<StateRow> due = due(from, time, null, limit);
        for (StateRow row : due) {
            remove(row.id());
            // Counted, not random, so that a seeded simulation repeats itself.
            UUID id = new UUID(row.id().getMostSignificantBits(), ++moved);
            put(to, new StateRow(id, row.version(), row.key(), row.value(), row.start(), row.due()));
        }
        return due.size();
    }

    @Override
    public synchronized int move(Collection<UUID> ids, Namespace to) {
        List<StateRow> found = ids.stream().flatMap(id -> find(id).stream()).toList();
        found.forEach(row -> put(to, row));
        return found.size();
    }

    @Override
    public synchronized int moveFrom(Namespace from, Collection<UUID> ids, Namespace to) {
        return move(
                ids.stream()
                        .filter(id -> Optional.ofNullable(rows.get(id))
                                .filter(stored -> stored.namespace().equals(from))
                                .isPresent())
                        .toList(),
                to);
    }

    @Override
    public synchronized long count(Namespace namespace) {
        return inOrder(namespace).size();
    }

    @Override
    public synchronized int deleteDue(Namespace namespace, long time, int limit) {
        List<StateRow> due = due(namespace, time, null, limit);
        delete(due.stream().map(StateRow::id).toList());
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
        bolt(bolt).marks.settle(through, at);
    }

    @Override
    public synchronized int purgeMarks(String bolt, long now, int limit) {
        return bolt(bolt).marks.purge(now, limit);
    }

    private Bolt bolt(String name) {
        return bolts.computeIfAbsent(name, ignored -> new Bolt());
    }

    private NavigableSet<StateRow> inOrder(Namespace namespace) {
        return ordered.computeIfAbsent(namespace, ignored -> new TreeSet<>(BY_DUE));
    }
}
