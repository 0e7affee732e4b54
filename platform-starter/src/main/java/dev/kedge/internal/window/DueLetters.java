package dev.kedge.internal.window;

import dev.kedge.Expired;
import dev.kedge.Letter;
import dev.kedge.Pane;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.spi.FailureNote;
import dev.kedge.internal.spi.LetterStore;
import dev.kedge.internal.spi.NotedLetter;
import dev.kedge.internal.state.Parts;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * One bolt's dead-lettered panes or expired values, in the order in which they fell due. A replay or a discarding takes
 * one by moving its row, which only one caller can do.
 */
public final class DueLetters implements LetterStore {

    private final Storage storage;
    private final Store store;
    private final String spout;
    private final DueRows rows;
    private final DueReader reader;
    private final DueNotes notes;

    /** Rows pass through it, since the store may keep one that is deleted from the bolt, to send it after a rollback. */
    private final Namespace discarded;

    private record Waiting(StateRow row, Letter letter) {}

    /** @param bolt one with a closer */
    public DueLetters(Storage storage, StatefulBolt bolt, JsonMapper mapper) {
        String owner = Component.INTERNAL_PREFIX + "letters." + bolt.component().storedName();
        this.storage = storage;
        this.store = storage.store();
        this.spout = StatefulBolt.dueEdge(bolt.component()).source();
        this.rows = new DueRows(storage, bolt);
        this.reader = new DueReader(storage, bolt, Objects.requireNonNull(bolt.closer()), mapper);
        this.notes = new DueNotes(store, storage.namespace(owner, Namespace.Kind.PARKED));
        this.discarded = storage.namespace(owner, Namespace.Kind.DEAD);
    }

    /**
     * Has the reason for each dead letter stored before the letter is written.
     *
     * @param feed that of the bolt's due spout
     * @param writer runs what must not block the spout
     */
    public void noteFailuresOf(Feed<?> feed, Executor writer) {
        ((DueFeed) feed).beforeDeadLetters((due, failure) -> {
            long now = storage.scheduler().currentTimeMillis();
            return CompletableFuture.runAsync(() -> notes.put(due.row(), FailureNote.of(failure, now)), writer);
        });
    }

    private List<Waiting> page(@Nullable StateRow after) {
        List<StateRow> page = store.rows(rows.dead, after, DueRows.PAGE);
        Map<UUID, FailureNote> found =
                notes.find(page.stream().map(StateRow::id).toList());
        return page.stream()
                .map(row -> new Waiting(row, letterOf(row, found.get(row.id()))))
                .toList();
    }

    private Letter letterOf(StateRow row, @Nullable FailureNote stored) {
        Due due = reader.read(row);
        FailureNote note = stored == null || stored.component() == null
                ? new FailureNote(null, null, null, row.due())
                : new FailureNote(
                        storage.topology().currentNameOf(stored.component()),
                        stored.error(),
                        stored.stackTrace(),
                        stored.time());
        return new NotedLetter(row.id() + "@" + note.time(), due.id(), null, due.key(), legible(due.value()), note);
    }

    /** With the stored JSON in place of a value that cannot be read. */
    private static Object legible(Object due) {
        if (due instanceof Pane<?, ?> pane && pane.value() instanceof DueReader.Unreadable value) {
            return new Pane<>(pane.key(), pane.start(), pane.end(), value.json());
        }
        if (due instanceof Pane<?, ?> pane && pane.value() instanceof Parts parts) {
            return new Pane<>(pane.key(), pane.start(), pane.end(), parts.legible());
        }
        if (due instanceof Expired<?, ?> expired && expired.value() instanceof DueReader.Unreadable value) {
            return new Expired<>(expired.key(), expired.time(), value.json());
        }
        return due;
    }

    @Override
    public Scan scan(@Nullable String cursor) {
        return new RowScan(cursor == null ? null : parse(cursor));
    }

    private static StateRow parse(String cursor) {
        try {
            int split = cursor.indexOf('_');
            return new StateRow(
                    UUID.fromString(cursor.substring(split + 1)), 0, "", null, 0, Long.parseLong(cursor, 0, split, 10));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw LetterStore.unknownCursor();
        }
    }

    private final class RowScan implements Scan {
        private final Deque<Waiting> read = new ArrayDeque<>();
        private @Nullable StateRow last;
        private boolean exhausted;

        RowScan(@Nullable StateRow after) {
            this.last = after;
        }

        @Override
        public boolean hasNext() {
            if (read.isEmpty() && !exhausted) {
                read.addAll(page(last));
                exhausted = read.size() < DueRows.PAGE;
            }
            return !read.isEmpty();
        }

        @Override
        public Letter next() {
            Waiting next = read.remove();
            last = next.row();
            return next.letter();
        }

        @Override
        public String cursor() {
            StateRow row = Objects.requireNonNull(last);
            return row.due() + "_" + row.id();
        }
    }

    @Override
    public long count() {
        long dead = store.count(rows.dead);
        notes.sweep(dead);
        return dead;
    }

    /** They are sent by whichever replica's turn it is. */
    @Override
    public long replay(Predicate<Letter> which, Consumer<Letter> beforeSending) {
        return move(rows.closed, which, beforeSending);
    }

    @Override
    public long discard(Predicate<Letter> which) {
        return move(discarded, which, letter -> {});
    }

    private long move(Namespace to, Predicate<Letter> which, Consumer<Letter> before) {
        long moved = 0;
        try {
            for (List<Waiting> page = page(null);
                    !page.isEmpty();
                    page = page(page.get(page.size() - 1).row())) {
                List<UUID> chosen = new ArrayList<>();
                try {
                    for (Waiting each : page) {
                        if (which.test(each.letter())) {
                            before.accept(each.letter());
                            chosen.add(each.row().id());
                        }
                    }
                } finally {
                    moved += take(chosen, to);
                }
            }
            notes.sweep(store.count(rows.dead));
        } catch (RuntimeException e) {
            throw LetterStore.stopped(to.equals(discarded), spout, moved, e);
        }
        return moved;
    }

    private int take(List<UUID> chosen, Namespace to) {
        if (chosen.isEmpty()) {
            return 0;
        }
        // First, or the note of a row that fails again at once would go too.
        notes.delete(chosen);
        int moved = store.moveFrom(rows.dead, chosen, to);
        if (to.equals(discarded)) {
            // With room for what a caller that crashed has left.
            store.deleteDue(discarded, StateRow.NEVER, 2 * DueRows.PAGE);
        }
        return moved;
    }
}
