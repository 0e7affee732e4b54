package dev.kedge.internal.state.store;

import java.sql.Types;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.SqlParameterValue;

/** With an array for each column. */
record ArrayRowStatements(JdbcOperations jdbc, ArrayDialect dialect) implements RowStatements {

    @Override
    public void select(String columns, String table, Collection<UUID> ids, RowCallbackHandler each) {
        for (List<UUID> slice : SqlArrays.slices(ids)) {
            jdbc.query("select " + columns + " from " + table + " where id = any(?)", each, SqlArrays.ids(slice));
        }
    }

    @Override
    public int delete(String table, String where, Collection<UUID> ids, Object... arguments) {
        return byId("delete from " + table + ' ' + where, ids, arguments);
    }

    @Override
    public int updateValues(String setAndWhere, Collection<UUID> ids, Object... arguments) {
        return byId("update kedge_value " + setAndWhere, ids, arguments);
    }

    private int byId(String statement, Collection<UUID> ids, Object[] arguments) {
        int rows = 0;
        for (List<UUID> slice : SqlArrays.slices(ids)) {
            rows += jdbc.update(statement + " id = any(?)", SqlArrays.with(arguments, SqlArrays.ids(slice)));
        }
        return rows;
    }

    @Override
    public void putValue(Namespace namespace, StateRow row) {
        jdbc.update(
                dialect.upsert("bolt, kind, " + JdbcStore.COLUMNS, "?, ?, ?, ?, ?, ?, ?, ?"),
                namespace.bolt(),
                namespace.kind().column(),
                row.id(),
                row.version(),
                row.key(),
                row.value(),
                row.start(),
                row.due());
    }

    @Override
    public void writeValues(Changes changes) {
        changes.insertsByNamespace()
                .forEach((into, inserts) -> SqlArrays.slices(inserts).forEach(rows -> insertRows(into, rows)));
        if (dialect.updatesFromArrays() && changes.updates().size() > 1) {
            SqlArrays.slices(changes.updates()).forEach(this::updateRows);
        } else {
            changeEach(
                    "update kedge_value set version = ?, value_json = ?, due = ? where id = ? and version = ?",
                    changes.updates(),
                    ArrayRowStatements::parameters);
        }
        changeEach("delete from kedge_value where id = ? and version = ?", changes.deletes(), row ->
                new Object[] {row.id(), row.version()});
    }

    private void insertRows(Namespace namespace, List<StateRow> rows) {
        jdbc.update(
                """
                insert into kedge_value (bolt, kind, id, version, key_json, value_json, window_start, due)
                select cast(? as varchar), cast(? as varchar), c.* from unnest(
                  cast(? as uuid array), cast(? as bigint array), cast(? as varchar array), cast(? as varchar array),
                  cast(? as bigint array), cast(? as bigint array)) c""",
                namespace.bolt(),
                namespace.kind().column(),
                SqlArrays.ids(rows, StateRow::id),
                SqlArrays.longs(rows, StateRow::version),
                SqlArrays.texts(rows, StateRow::key),
                SqlArrays.texts(rows, StateRow::value),
                SqlArrays.longs(rows, StateRow::start),
                SqlArrays.longs(rows, StateRow::due));
    }

    private void updateRows(List<Changes.Update> updates) {
        int changed = jdbc.update(
                """
                update kedge_value v set version = c.version, value_json = c.json, due = c.due
                from unnest(?, ?, ?, ?, ?) c (id, read_version, version, json, due)
                where v.id = c.id and v.version = c.read_version""",
                SqlArrays.ids(updates, update -> update.row().id()),
                SqlArrays.longs(updates, Changes.Update::readVersion),
                SqlArrays.longs(updates, update -> update.row().version()),
                SqlArrays.texts(updates, update -> update.row().value()),
                SqlArrays.longs(updates, update -> update.row().due()));
        if (changed != updates.size()) {
            throw new Refused();
        }
    }

    private static Object[] parameters(Changes.Update update) {
        StateRow row = update.row();
        Object value = new SqlParameterValue(Types.VARCHAR, row.value());
        return new Object[] {row.version(), value, row.due(), row.id(), update.readVersion()};
    }

    private <T> void changeEach(String statement, List<T> rows, Function<T, Object[]> parameters) {
        int[] changed =
                jdbc.batchUpdate(statement, rows.stream().map(parameters).toList());
        if (!Arrays.stream(changed).allMatch(count -> count == 1)) {
            throw new Refused();
        }
    }

    @Override
    public void insertMarks(String table, String bolt, long now, Collection<MarkRow> marks) {
        for (List<MarkRow> slice : SqlArrays.slices(marks)) {
            jdbc.update(
                    "insert into " + table + " (bolt, written_at, id, tuple, emits, retention)" + """
                     select cast(? as varchar), cast(? as bigint), m.* from unnest(
                      cast(? as uuid array), cast(? as bigint array), cast(? as varchar array), cast(? as bigint array)) m
                    """,
                    bolt,
                    now,
                    SqlArrays.ids(slice, MarkRow::id),
                    SqlArrays.longs(slice, MarkRow::tuple),
                    SqlArrays.texts(slice, MarkRow::emits),
                    SqlArrays.longs(slice, MarkRow::retention));
        }
    }
}
