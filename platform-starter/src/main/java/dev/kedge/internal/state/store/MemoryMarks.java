package dev.kedge.internal.state.store;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;

/** One bolt's marks on the heap, in the forms that a database keeps them in. Not thread-safe. */
final class MemoryMarks {

    private final Map<MarkId, Mark> rows = new HashMap<>();

    /** By log and last offset. */
    private final Map<String, NavigableMap<Long, List<Dated>>> runs = new HashMap<>();

    private final NavigableMap<Long, Queue<Written>> byRetention = new TreeMap<>();
    private final NavigableMap<Long, Long> settledThrough = new TreeMap<>();

    private record Dated(MarkRun.Bounded bounded, long at) {}

    private record Written(long at, Runnable removal) {}

    Map<MarkId, Mark> find(Collection<MarkId> ids) {
        Map<MarkId, Mark> found = new HashMap<>();
        ids.stream().filter(MarkId.Digest.class::isInstance).forEach(id -> found.computeIfAbsent(id, rows::get));
        for (Span span : Span.of(ids)) {
            runs.getOrDefault(span.log(), new TreeMap<>()).subMap(span.first(), span.blockEnd() + 1).values().stream()
                    .flatMap(List::stream)
                    .filter(each -> each.bounded().first().offset() <= span.last())
                    .forEach(each -> each.bounded().run().find(span, each.at(), mark -> found.put(mark.id(), mark)));
        }
        return found;
    }

    /** Adds none, and says so, if one exists or is there twice. */
    boolean add(List<Mark> marks, long now) {
        List<MarkId> ids = marks.stream().map(Mark::id).toList();
        if (new HashSet<>(ids).size() < ids.size() || !find(ids).isEmpty()) {
            return false;
        }
        for (Mark mark : marks) {
            if (mark.id() instanceof MarkId.Digest id) {
                rows.put(id, mark.writtenAt(now));
                expire(mark.retention(), new Written(now, () -> rows.remove(id)));
            }
        }
        MarkRun.of(marks).forEach(run -> add(run, now));
        return true;
    }

    private void add(MarkRun.Bounded run, long now) {
        String name = run.last().log();
        long last = run.last().offset();
        NavigableMap<Long, List<Dated>> log = runs.computeIfAbsent(name, any -> new TreeMap<>());
        List<Dated> endingThere = log.computeIfAbsent(last, any -> new ArrayList<>(1));
        Dated dated = new Dated(run, now);
        endingThere.add(dated);
        expire(run.run().retention(), new Written(now, () -> {
            endingThere.remove(dated);
            if (endingThere.isEmpty()) {
                log.remove(last);
            }
            if (log.isEmpty()) {
                runs.remove(name);
            }
        }));
    }

    private void expire(long retention, Written written) {
        byRetention
                .computeIfAbsent(retention, any -> new PriorityQueue<>(Comparator.comparingLong(Written::at)))
                .add(written);
    }

    boolean isEmpty() {
        return rows.isEmpty() && runs.isEmpty();
    }

    void clear() {
        rows.clear();
        runs.clear();
        byRetention.clear();
    }

    /** As {@link Store#settle}. */
    void settle(long through, long at) {
        settledThrough.putIfAbsent(at, through);
    }

    /** As {@link Store#purgeMarks}. */
    int purge(long now, int limit) {
        int purged = 0;
        long oldestUseful = now;
        for (Map.Entry<Long, Queue<Written>> group :
                byRetention.tailMap(Mark.FOR_EVER, false).entrySet()) {
            oldestUseful = now - group.getKey();
            long through =
                    settledThrough.headMap(oldestUseful, true).values().stream().reduce(Long.MIN_VALUE, Math::max);
            Queue<Written> oldestFirst = group.getValue();
            while (purged < limit
                    && !oldestFirst.isEmpty()
                    && oldestFirst.element().at() < through) {
                oldestFirst.remove().removal().run();
                purged++;
            }
        }
        if (purged < limit) {
            settledThrough.headMap(oldestUseful, true).clear();
        }
        return purged;
    }
}
