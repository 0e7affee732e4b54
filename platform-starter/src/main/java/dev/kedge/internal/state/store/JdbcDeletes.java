package dev.kedge.internal.state.store;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcOperations;

/** Deletes rows of values, and with the row of a map its entries, in a transaction that the caller holds. */
record JdbcDeletes(JdbcOperations jdbc, Dialect dialect) {

    /** How many entries one transaction deletes, where the map is of no more use. */
    static final int ENTRY_STEP = 20_000;

    /** How many one statement deletes well within its timeout. */
    private static final int ENTRIES_IN_TIME = 250_000;

    private static final String TABLE = "kedge_value";
    private static final List<String> MAP_KINDS = Arrays.stream(Namespace.Kind.values())
            .filter(Namespace.Kind::isMap)
            .map(Namespace.Kind::column)
            .toList();
    private static final String NO_MAP = "where kind not in ('" + String.join("', '", MAP_KINDS) + "') and ";

    /**
     * Says how many rows it deleted. Rows that are all there, and are no maps, take one statement.
     *
     * @param keepSent whether rows of the kind {@link Namespace.Kind#SENT} stay
     */
    int delete(Collection<UUID> ids, boolean keepSent) {
        RowStatements rows = dialect.rows(jdbc);
        int deleted = keepSent
                ? rows.delete(TABLE, NO_MAP + "kind <> ? and", ids, Namespace.Kind.SENT.column())
                : rows.delete(TABLE, NO_MAP, ids);
        if (deleted == ids.size()) {
            return deleted;
        }
        List<UUID> maps = new ArrayList<>();
        rows.select("id, kind", TABLE, ids, result -> {
            if (MAP_KINDS.contains(result.getString(2))) {
                maps.add(dialect.id(result, 1));
            }
        });
        // Only the lock of a deleted row keeps a writer from starting the map anew before its entries go.
        maps.removeIf(map -> rows.delete(TABLE, "where", List.of(map)) == 0);
        boolean more = !maps.isEmpty();
        while (more) {
            more = dialect.entries(jdbc).clearSome(maps, ENTRIES_IN_TIME);
        }
        return deleted + maps.size();
    }

    /** Deletes locked rows of one kind, and says how many. If their entries are too many, only some of those go. */
    int deleteLocked(Namespace.Kind kind, List<UUID> ids, int whileEntriesAreLeft) {
        return kind.isMap() && !ids.isEmpty() && dialect.entries(jdbc).clearSome(ids, ENTRY_STEP)
                ? whileEntriesAreLeft
                : dialect.rows(jdbc).delete(TABLE, "where", ids);
    }
}
