package dev.kedge.internal.state.store;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/** A table with a row for each mark. Its methods run in a transaction that the caller holds. */
record MarkRows(JdbcTemplate jdbc, String name) implements MarkTable {

    /** Adds those of the marks that exist. */
    void find(String bolt, Collection<MarkId> ids, Map<MarkId, Mark> found, Dialect dialect) {
        Map<UUID, MarkId> byRow = new HashMap<>();
        ids.forEach(id -> byRow.put(id.rowId(bolt), id));
        RowCallbackHandler collect = result -> {
            MarkId id = Objects.requireNonNull(byRow.get(dialect.id(result, 1)));
            found.put(id, new Mark(id, result.getLong(2), result.getString(3), result.getLong(4), result.getLong(5)));
        };
        dialect.rows(jdbc).select("id, tuple, emits, retention, written_at", name, byRow.keySet(), collect);
    }

    /** Fails on the table's key if a mark exists. */
    void insert(String bolt, long now, List<Mark> marks, Dialect dialect) {
        // In order of id, so that two writers wait for each other's rows in the same order.
        Map<UUID, RowStatements.MarkRow> byRow = new TreeMap<>();
        for (Mark mark : marks) {
            UUID id = mark.id().rowId(bolt);
            // The first release knows a tuple's own mark by the upper half of its id.
            long tuple = mark.id() instanceof MarkId.Position ? id.getMostSignificantBits() : mark.tuple();
            if (byRow.put(id, new RowStatements.MarkRow(id, tuple, mark.emits(), mark.retention())) != null) {
                throw new Refused();
            }
        }
        dialect.rows(jdbc).insertMarks(name, bolt, now, byRow.values());
    }

    @Override
    public int purge(String bolt, long retention, long before, int limit, Dialect dialect) {
        List<UUID> expired = jdbc.query(
                "select id from " + byAge(dialect) + " where bolt = ? and retention = ? and written_at < ?"
                        + " limit ? for update skip locked",
                (result, number) -> dialect.id(result, 1),
                bolt,
                retention,
                before,
                limit);
        return dialect.rows(jdbc).delete(name, "where", expired);
    }
}
