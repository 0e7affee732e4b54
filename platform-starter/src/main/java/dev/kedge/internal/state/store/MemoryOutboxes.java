package dev.kedge.internal.state.store;

import dev.kedge.Batch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** The outboxes of a {@link MemoryStore}. */
final class MemoryOutboxes implements OutboxStore {

    private final Store store;
    private final Map<String, Box> boxes = new TreeMap<>();
    private final Map<String, Head> heads = new TreeMap<>();
    private long sequence;

    private static final class Box {
        final NavigableMap<Long, Entry> waiting = new TreeMap<>();
        final NavigableMap<Long, Entry> taken = new TreeMap<>();
        final NavigableMap<Long, Refusal> refused = new TreeMap<>();
    }

    MemoryOutboxes(Store store) {
        this.store = store;
    }

    private Box box(String outbox) {
        return boxes.computeIfAbsent(outbox, name -> new Box());
    }

    @Override
    public boolean isDurable() {
        return false;
    }

    @Override
    public synchronized boolean append(Changes marks, String outbox, List<Entry> entries) {
        if (!store.write(marks)) {
            return false;
        }
        entries.forEach(entry -> box(outbox).waiting.put(++sequence, entry));
        return true;
    }

    @Override
    public synchronized Status status(String outbox, long id) {
        Box box = box(outbox);
        NavigableMap<Long, Entry> all = new TreeMap<>(box.waiting);
        all.putAll(box.taken);
        return new Status(
                new Contents(
                        all.size(),
                        all.values().stream().mapToLong(Entry::records).sum(),
                        all.values().stream().mapToLong(Entry::bytes).sum(),
                        !box.taken.isEmpty(),
                        all.values().stream().mapToLong(Entry::writtenAt).min().orElse(0),
                        all.isEmpty() ? 0 : all.firstKey(),
                        all.isEmpty() ? 0 : all.lastKey()),
                heads.computeIfAbsent(outbox, name -> new Head(id, 0, RESTING, 0)));
    }

    @Override
    public synchronized List<String> names(String prefix) {
        return heads.keySet().stream().filter(name -> name.startsWith(prefix)).toList();
    }

    @Override
    public synchronized boolean claim(String outbox, Head seen, long holder) {
        return change(
                outbox,
                head -> head.holder() == seen.holder() && head.beat() == seen.beat(),
                head -> new Head(head.id(), holder, 1, head.sent()));
    }

    @Override
    public synchronized boolean renew(String outbox, long holder) {
        return change(
                outbox,
                head -> head.holder() == holder,
                head -> new Head(head.id(), holder, head.beat() + 1, head.sent()));
    }

    @Override
    public synchronized void rest(String outbox, long holder) {
        change(outbox, head -> head.holder() == holder, head -> new Head(head.id(), holder, RESTING, head.sent()));
    }

    private boolean change(String outbox, Predicate<Head> condition, UnaryOperator<Head> change) {
        Head head = heads.get(outbox);
        if (head == null || !condition.test(head)) {
            return false;
        }
        heads.put(outbox, change.apply(head));
        return true;
    }

    @Override
    public synchronized Optional<Batch> take(String outbox, long holder, long confirmed, long bytes) {
        if (!renew(outbox, holder)) {
            return Optional.empty();
        }
        Box box = box(outbox);
        Head head = Objects.requireNonNull(heads.get(outbox));
        if (confirmed == head.sent() + 1 && !box.taken.isEmpty()) {
            box.taken.clear();
            heads.put(outbox, new Head(head.id(), holder, head.beat(), confirmed));
        } else if (confirmed != head.sent()) {
            return Optional.of(new Batch(head.sent(), List.of()));
        }
        if (box.taken.isEmpty()) {
            for (Taken entry : OutboxStore.upTo(bytes, firstOf(box.waiting))) {
                box.taken.put(entry.sequence(), Objects.requireNonNull(box.waiting.remove(entry.sequence())));
            }
        }
        return Optional.of(new Batch(confirmed, firstOf(box.taken)));
    }

    private static List<Taken> firstOf(Map<Long, Entry> entries) {
        return entries.entrySet().stream()
                .limit(MOST_TAKEN)
                .map(each -> new Taken(
                        each.getKey(), each.getValue().token(), each.getValue().bytes()))
                .toList();
    }

    @Override
    public synchronized Map<Long, byte[]> bodies(List<Taken> entries) {
        Map<Long, byte[]> found = new HashMap<>();
        for (Box box : boxes.values()) {
            entries.stream()
                    .map(entry -> box.taken.get(entry.sequence()))
                    .filter(Objects::nonNull)
                    .forEach(entry -> found.put(entry.token(), entry.body()));
        }
        return found;
    }

    @Override
    public synchronized boolean setAside(String outbox, long holder, Taken entry, Entry rest, List<Refusal> refusals) {
        Box box = box(outbox);
        Entry old = box.taken.get(entry.sequence());
        if (!renew(outbox, holder) || old == null || old.token() != entry.token()) {
            return false;
        }
        box.taken.put(
                entry.sequence(), new Entry(rest.token(), rest.records(), rest.bytes(), old.writtenAt(), rest.body()));
        refusals.forEach(refusal -> box.refused.put(++sequence, refusal));
        return true;
    }

    @Override
    public synchronized List<Waiting> refusals(String outbox, long after, int limit) {
        return box(outbox).refused.tailMap(after, false).entrySet().stream()
                .limit(limit)
                .map(each -> new Waiting(each.getKey(), each.getValue()))
                .toList();
    }

    @Override
    public synchronized long countRefusals(String outbox) {
        return box(outbox).refused.size();
    }

    @Override
    public synchronized int replay(String outbox, List<Waiting> refusals, long now) {
        int replayed = 0;
        for (Waiting each : refusals) {
            if (box(outbox).refused.remove(each.sequence()) != null) {
                Entry old = each.refusal().entry();
                box(outbox).waiting.put(++sequence, new Entry(old.token(), 1, old.bytes(), now, old.body()));
                replayed++;
            }
        }
        return replayed;
    }

    @Override
    public synchronized int discard(List<Waiting> refusals) {
        int discarded = 0;
        for (Box box : boxes.values()) {
            for (Waiting each : refusals) {
                discarded += box.refused.remove(each.sequence()) == null ? 0 : 1;
            }
        }
        return discarded;
    }
}
