package dev.kedge.internal.state.store;

import static dev.kedge.internal.state.store.EntryStatements.bytes;

import dev.kedge.internal.state.store.MultiRowSql.Shape;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcOperations;

/** With lists of rows, in any order: a writer holds the lock of the map's row already. */
record MySqlEntryStatements(JdbcOperations jdbc, MultiRowSql sql, MySqlDialect dialect) implements EntryStatements {

    @Override
    public List<MapEntry> range(UUID map, String from, String to, int limit) {
        return jdbc.query(
                "select " + COLUMNS + " from " + dialect.byKey(TABLE) + IN_RANGE + " order by sort_key limit ?",
                EntryStatements::entry,
                dialect.id(map),
                bytes(from),
                bytes(to),
                limit);
    }

    @Override
    public void put(List<Row> rows) {
        sql.update(
                Shape.list(
                        "insert into kedge_entry (map_id, " + COLUMNS + ") values ",
                        "(?,?,?,?)",
                        dialect.overwriting("key_json", "value_json")),
                rows.stream()
                        .map(row -> new @Nullable Object[] {
                            dialect.id(row.map()),
                            bytes(row.entry().position()),
                            row.entry().key(),
                            row.entry().value()
                        })
                        .toList());
    }

    @Override
    public void remove(List<Row> rows) {
        sql.update(
                Shape.anyOf(dialect.deleteByKey(TABLE) + " where ", "map_id = ? and sort_key = ?", ""),
                rows.stream()
                        .map(row -> new @Nullable Object[] {
                            dialect.id(row.map()), bytes(row.entry().position())
                        })
                        .toList());
    }

    @Override
    public void clear(Collection<UUID> maps) {
        sql.update(Shape.in(dialect.deleteByKey(TABLE) + " where map_id", List.of(), ""), ids(maps));
    }

    /** A delete cannot both name its index and have a limit. The order keeps it to the key. */
    @Override
    public boolean clearSome(Collection<UUID> maps, int limit) {
        String tail = " order by map_id, sort_key limit " + limit;
        return sql.update(Shape.in("delete from kedge_entry where map_id", List.of(), tail), ids(maps)) >= limit;
    }

    private List<@Nullable Object[]> ids(Collection<UUID> maps) {
        return maps.stream()
                .map(map -> new @Nullable Object[] {dialect.id(map)})
                .toList();
    }
}
