package dev.kedge.internal.state.change;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.codec.json.LostFields;
import dev.kedge.internal.state.ValueJson;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.List;
import java.util.Set;

/** Looks for data in fields that a bolt's state class has lost, before a call overwrites it. */
final class StateFields {

    private static final int PAGE = 20;
    private static final int MOST_ROWS = 2_000;
    private static final long MOST_CHARACTERS = 32L << 20;

    private StateFields() {}

    /** Whether the fields are those of the field's class, and it is not among them. */
    static boolean lacks(Set<String> fields, String field) {
        String owner = field.substring(0, field.indexOf('.') + 1);
        return fields.stream().anyMatch(each -> each.startsWith(owner))
                && fields.stream().noneMatch(each -> LostFields.isSameName(each, field));
    }

    /** Reads the first values, so that the reader notes what they lose, and says whether those were all. */
    static boolean sample(Store store, Namespace namespace, ValueJson values) {
        long characters = 0;
        StateRow after = null;
        for (int rows = 0; rows < MOST_ROWS && characters < MOST_CHARACTERS; rows += PAGE) {
            List<StateRow> page = store.rows(namespace, after, PAGE);
            for (StateRow row : page) {
                characters += read(row, values);
            }
            if (page.size() < PAGE) {
                return true;
            }
            after = page.get(PAGE - 1);
        }
        return false;
    }

    private static int read(StateRow row, ValueJson values) {
        String json = row.value();
        if (json == null) {
            return 0;
        }
        try {
            values.read(json, row::key);
        } catch (NonRetryableException unreadable) {
            // The value is kept, and a tuple that needs it is dead-lettered with the reason.
        }
        return json.length();
    }
}
