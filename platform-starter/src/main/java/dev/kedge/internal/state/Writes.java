package dev.kedge.internal.state;

import dev.kedge.internal.state.store.EntryChanges;
import dev.kedge.internal.state.store.StateRow;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a call or a sweep did to a bolt's state.
 *
 * @param rows a change for each row that it was given, changed or not
 * @param entries those of its map, if that is or was in the table of entries
 * @param closed the panes that it made from its map
 * @param openUntil as {@link Changes#openUntil}, beside the ends of the panes among the rows
 */
record Writes(List<RowChange> rows, @Nullable EntryChanges entries, List<StateRow> closed, long openUntil) {

    static final Writes NONE = of(List.of());

    static Writes of(List<RowChange> rows) {
        return new Writes(rows, null, List.of(), StateRow.NEVER);
    }

    Writes with(List<RowChange> otherRows) {
        return new Writes(otherRows, entries, closed, openUntil);
    }

    /** With the change of a row that the call was given before these. If one has changed, all must hold. */
    Writes after(RowChange first) {
        if (rows.isEmpty()) {
            return with(List.of(first));
        }
        List<RowChange> all = Stream.concat(Stream.of(first), rows.stream()).toList();
        return with(
                all.stream().allMatch(RowChange::isVoid)
                        ? all
                        : all.stream().map(RowChange::asRelied).toList());
    }
}
