package dev.kedge.internal.state.store;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.jdbc.core.RowMapperResultSetExtractor;

/** With an array for each column. */
record PostgresEntryStatements(JdbcOperations jdbc) implements EntryStatements {

    /**
     * A planner that takes a map for small reads all of it and sorts. With sorting off, it can only walk the index. The
     * transaction may be the application's, so the setting is put back. The driver sends the three statements together.
     */
    private static final String RANGE = "select set_config('kedge.enable_sort', current_setting('enable_sort'), true),"
            + " set_config('enable_sort', 'off', true);"
            + " select " + COLUMNS + " from kedge_entry" + IN_RANGE + " order by sort_key limit ?;"
            + " select set_config('enable_sort', current_setting('kedge.enable_sort'), true)";

    @Override
    public List<MapEntry> range(UUID map, String from, String to, int limit) {
        return Objects.requireNonNull(jdbc.execute(RANGE, (PreparedStatement statement) -> {
            statement.setObject(1, map);
            statement.setBytes(2, EntryStatements.bytes(from));
            statement.setBytes(3, EntryStatements.bytes(to));
            statement.setInt(4, limit);
            statement.execute();
            statement.getMoreResults();
            try (ResultSet result = statement.getResultSet()) {
                return new RowMapperResultSetExtractor<>(EntryStatements::entry).extractData(result);
            }
        }));
    }

    @Override
    public void put(List<Row> rows) {
        for (List<Row> slice : SqlArrays.slices(rows)) {
            jdbc.update(
                    """
                    insert into kedge_entry (map_id, sort_key, key_json, value_json)
                    select c.id, decode(c.hex, 'hex'), c.key_json, c.value_json
                    from unnest(?, ?, ?, ?) c (id, hex, key_json, value_json)
                    on conflict (map_id, sort_key) do update
                    set key_json = excluded.key_json, value_json = excluded.value_json""",
                    SqlArrays.ids(slice, Row::map),
                    SqlArrays.texts(slice, row -> row.entry().position()),
                    SqlArrays.texts(slice, row -> row.entry().key()),
                    SqlArrays.texts(slice, row -> row.entry().value()));
        }
    }

    /** The subquery makes it look up each entry by the whole key, however small it takes the maps to be. */
    @Override
    public void remove(List<Row> rows) {
        for (List<Row> slice : SqlArrays.slices(rows)) {
            jdbc.update(
                    """
                    delete from kedge_entry where ctid = any(array(
                      select (select ctid from kedge_entry where map_id = c.id and sort_key = decode(c.hex, 'hex'))
                      from unnest(?, ?) c (id, hex)))""",
                    SqlArrays.ids(slice, Row::map),
                    SqlArrays.texts(slice, row -> row.entry().position()));
        }
    }

    @Override
    public void clear(Collection<UUID> maps) {
        for (List<UUID> slice : SqlArrays.slices(maps)) {
            jdbc.update("delete from kedge_entry where map_id = any(?)", SqlArrays.ids(slice));
        }
    }

    @Override
    public boolean clearSome(Collection<UUID> maps, int limit) {
        int deleted = jdbc.update(
                "delete from kedge_entry where ctid = any(array("
                        + "select ctid from kedge_entry where map_id = any(?) limit ?))",
                SqlArrays.ids(List.copyOf(maps)),
                limit);
        return deleted == limit;
    }
}
