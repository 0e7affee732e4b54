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
    void find(String bolt, Collection<MarkId> ids, Map<MarkId, Mark> found) {
        Map<UUID, MarkId> byRow = new HashMap<>();
        ids.forEach(id -> byRow.put(id.rowId(bolt), id));
        RowCallbackHandler collect = result -> {
            MarkId id = Objects.requireNonNull(byRow.get(result.getObject(1, UUID.class)));
            found.put(id, new Mark(id, result.getLong(2), result.getString(3), result.getLong(4), result.getLong(5)));
        };
        for (List<UUID> slice : SqlArrays.slices(byRow.keySet())) {
            jdbc.query(
                    "select id, tuple, emits, retention, written_at from " + name + " where id = any(?)",
                    collect,
                    SqlArrays.ids(slice));
        }
    }

    /** Fails on the table's key if a mark exists. */
    void insert(String bolt, long now, List<Mark> marks) {
        // In order of id, so that two writers wait for each other's rows in the same order.
        Map<UUID, Mark> byRow = new TreeMap<>();
        for (Mark mark : marks) {
            if (byRow.put(mark.id().rowId(bolt), mark) != null) {
                throw new Refused();
            }
        }
        for (List<Map.Entry<UUID, Mark>> slice : SqlArrays.slices(byRow.entrySet())) {
            jdbc.update(
                    "insert into " + name + " (bolt, written_at, id, tuple, emits, retention)" + """
                     select cast(? as varchar), cast(? as bigint), m.* from unnest(
                      cast(? as uuid array), cast(? as bigint array), cast(? as varchar array), cast(? as bigint array)) m
                    """,
                    bolt,
                    now,
                    SqlArrays.ids(slice, Map.Entry::getKey),
                    SqlArrays.longs(slice, MarkRows::tupleOf),
                    SqlArrays.texts(slice, row -> row.getValue().emits()),
                    SqlArrays.longs(slice, row -> row.getValue().retention()));
        }
    }

    /** The first release knows a tuple's own mark by the upper half of its id. */
    private static long tupleOf(Map.Entry<UUID, Mark> row) {
        Mark mark = row.getValue();
        return mark.id() instanceof MarkId.Position ? row.getKey().getMostSignificantBits() : mark.tuple();
    }

    @Override
    public int purge(String bolt, long retention, long before, int limit) {
        List<UUID> expired = jdbc.query(
                "select id from " + name + " where bolt = ? and retention = ? and written_at < ?"
                        + " limit ? for update skip locked",
                (result, number) -> result.getObject(1, UUID.class),
                bolt,
                retention,
                before,
                limit);
        return expired.isEmpty()
                ? 0
                : jdbc.update("delete from " + name + " where id = any(?)", SqlArrays.ids(expired));
    }
}
