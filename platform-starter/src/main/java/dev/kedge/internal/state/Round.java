package dev.kedge.internal.state;

import dev.kedge.internal.state.store.EntryChanges;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.MarkId;
import dev.kedge.internal.state.store.Snapshot;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The store as one round of calls sees it: what was read for them, and what those that have succeeded did since. Used
 * by one call at a time.
 */
final class Round {

    private final Map<MarkId, Mark> marks;
    private final Map<UUID, RowRef> rows = new HashMap<>();
    private final Map<Object, List<RowRef>> rowsByUse;
    private final RoundMaps maps;
    private final boolean defersJson;

    /** By {@link MarkId.Position#anyRoute}. Made when it is first needed. */
    private @Nullable Map<MarkId, List<Mark>> byRecord;

    private long watermark = Store.NO_WATERMARK;

    /** @param defersJson as for {@link RowState} */
    Round(int calls, Store store, boolean defersJson) {
        this.rowsByUse = new HashMap<>(calls);
        this.maps = new RoundMaps(store);
        this.defersJson = defersJson;
        this.marks = new HashMap<>(2 * calls);
    }

    boolean defersJson() {
        return defersJson;
    }

    RoundMaps maps() {
        return maps;
    }

    long watermark() {
        return watermark;
    }

    /** Shares the rows, which are worked out only for the first of the calls that have an equal use. */
    List<RowRef> rowsFor(Object use, Supplier<List<RowRef>> refs) {
        List<RowRef> known = rowsByUse.get(use);
        if (known == null) {
            known = new ArrayList<>(refs.get());
            known.replaceAll(this::share);
            rowsByUse.put(use, known);
        }
        return known;
    }

    /** The round's one reference to that row. */
    RowRef share(RowRef ref) {
        return Objects.requireNonNullElse(rows.putIfAbsent(ref.id(), ref), ref);
    }

    Collection<RowRef> rows() {
        return rows.values();
    }

    void begin(Snapshot stored) {
        marks.putAll(stored.marks());
        for (StateRow row : stored.rows().values()) {
            RowRef ref = rows.get(row.id());
            if (ref != null) {
                ref.begin(row);
            }
        }
        watermark = stored.watermark();
    }

    /** Takes in more that were read. */
    void add(Map<MarkId, Mark> more) {
        marks.putAll(more);
    }

    boolean hasMarks() {
        return !marks.isEmpty();
    }

    @Nullable
    Mark mark(MarkId id) {
        return marks.get(id);
    }

    /** Those that were read or have been made, whatever their routes. */
    List<Mark> marksOfRecord(MarkId.Position position) {
        if (byRecord == null) {
            byRecord = new HashMap<>();
            marks.values().forEach(this::index);
        }
        return byRecord.getOrDefault(position.anyRoute(), List.of());
    }

    private void index(Mark mark) {
        if (byRecord != null && mark.id() instanceof MarkId.Position position) {
            byRecord.computeIfAbsent(position.anyRoute(), any -> new ArrayList<>(1))
                    .add(mark);
        }
    }

    boolean isOpen(RowRef ref) {
        return ref.end() > watermark;
    }

    /** The effect's rows must be this round's. */
    void apply(Effect effect) {
        marks.put(effect.mark().id(), effect.mark());
        index(effect.mark());
        for (RowChange change : effect.writes().rows()) {
            change.ref().moveTo(change.after());
        }
        EntryChanges entries = effect.writes().entries();
        if (entries != null) {
            maps.of(entries.map()).apply(entries);
        }
    }
}
