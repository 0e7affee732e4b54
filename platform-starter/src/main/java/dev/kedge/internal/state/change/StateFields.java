package dev.kedge.internal.state.change;

import dev.kedge.internal.codec.json.LostFields;
import dev.kedge.internal.state.BoltState;
import dev.kedge.internal.state.MapContents;
import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks for data in fields that the classes of a bolt's state have lost, before a call overwrites it. */
final class StateFields {

    private static final int PAGE = 20;
    private static final int MOST_VALUES = 2_000;
    private static final long MOST_CHARACTERS = 32L << 20;

    private final Store store;
    private final BoltState state;
    private int values;
    private long characters;

    private StateFields(Store store, BoltState state) {
        this.store = store;
        this.state = state;
    }

    /** Whether the fields are those of the field's class, and it is not among them. */
    static boolean lacks(Set<String> fields, String field) {
        String owner = field.substring(0, field.indexOf('.') + 1);
        return fields.stream().anyMatch(each -> each.startsWith(owner))
                && fields.stream().noneMatch(each -> LostFields.isSameName(each, field));
    }

    /** Reads the first values and entries, so that the bolt notes what they lose, and says whether those were all. */
    static boolean sample(Store store, String rows, BoltState state) {
        return state.kinds().stream()
                .map(kind -> new StateFields(store, state).sample(new Namespace(rows, kind)))
                .reduce(true, Boolean::logicalAnd);
    }

    private boolean sample(Namespace namespace) {
        StateRow after = null;
        while (hasRoom()) {
            List<StateRow> page = store.rows(namespace, after, PAGE);
            for (StateRow row : page) {
                if (!namespace.kind().isMap()) {
                    state.inspect(row);
                    count(row.value());
                } else if (!sampleMap(row)) {
                    return false;
                }
            }
            if (page.size() < PAGE) {
                return true;
            }
            after = page.get(PAGE - 1);
        }
        return false;
    }

    private boolean sampleMap(StateRow row) {
        Iterator<MapEntry> entries = new MapContents(store, row).all(PAGE);
        while (hasRoom() && entries.hasNext()) {
            MapEntry entry = entries.next();
            state.inspect(row, entry);
            count(entry.value());
        }
        return !entries.hasNext();
    }

    private void count(@Nullable String json) {
        values++;
        characters += json == null ? 0 : json.length();
    }

    private boolean hasRoom() {
        return values < MOST_VALUES && characters < MOST_CHARACTERS;
    }
}
