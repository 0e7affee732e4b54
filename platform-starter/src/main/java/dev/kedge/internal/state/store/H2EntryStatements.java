package dev.kedge.internal.state.store;

import static dev.kedge.internal.state.store.EntryStatements.bytes;

import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.springframework.jdbc.core.JdbcOperations;

/** With a statement for each row, since H2 runs inside this process. */
record H2EntryStatements(JdbcOperations jdbc) implements EntryStatements {

    @Override
    public List<MapEntry> range(UUID map, String from, String to, int limit) {
        return jdbc.query(
                "select " + COLUMNS + " from kedge_entry" + IN_RANGE + " order by map_id, sort_key limit ?",
                EntryStatements::entry,
                map,
                bytes(from),
                bytes(to),
                limit);
    }

    @Override
    public void put(List<Row> rows) {
        each(
                "merge into kedge_entry (map_id, " + COLUMNS + ") key (map_id, sort_key) values (?, ?, ?, ?)",
                rows,
                row -> new Object[] {
                    row.map(),
                    bytes(row.entry().position()),
                    row.entry().key(),
                    row.entry().value()
                });
    }

    @Override
    public void remove(List<Row> rows) {
        each("delete from kedge_entry where map_id = ? and sort_key = ?", rows, row ->
                new Object[] {row.map(), bytes(row.entry().position())});
    }

    @Override
    public void clear(Collection<UUID> maps) {
        each("delete from kedge_entry where map_id = ?", maps, map -> new Object[] {map});
    }

    @Override
    public boolean clearSome(Collection<UUID> maps, int limit) {
        int left = limit;
        for (UUID map : maps) {
            left -= jdbc.update("delete from kedge_entry where map_id = ? fetch first ? rows only", map, left);
            if (left == 0) {
                return true;
            }
        }
        return false;
    }

    private <T> void each(String statement, Collection<T> rows, Function<T, Object[]> parameters) {
        jdbc.batchUpdate(statement, rows.stream().map(parameters).toList());
    }
}
