package dev.kedge.internal.state.store;

import java.sql.Types;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.SqlParameterValue;

/** The statements that write {@link Changes}, inside a transaction that the caller holds. */
final class JdbcWriter {

    private final JdbcTemplate jdbc;
    private final JdbcMarks marks;

    JdbcWriter(JdbcTemplate jdbc, JdbcMarks marks) {
        this.jdbc = jdbc;
        this.marks = marks;
    }

    void write(Changes changes, Dialect dialect) {
        try {
            SqlArrays.slices(changes.inserts()).forEach(rows -> insertRows(changes.namespace(), rows));
            if (dialect.updatesFromArrays() && changes.updates().size() > 1) {
                SqlArrays.slices(changes.updates()).forEach(this::updateRows);
            } else {
                changeEach(
                        "update kedge_value set version = ?, value_json = ?, due = ? where id = ? and version = ?",
                        changes.updates(),
                        JdbcWriter::parameters);
            }
            changeEach("delete from kedge_value where id = ? and version = ?", changes.deletes(), row ->
                    new Object[] {row.id(), row.version()});
            // Last, since these two take locks that other writers wait for.
            marks.insert(changes.namespace().bolt(), changes.now(), changes.marks(), dialect);
            holdWatermark(changes, dialect);
        } catch (DuplicateKeyException | ConcurrencyFailureException e) {
            throw new Refused();
        }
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

    private void holdWatermark(Changes changes, Dialect dialect) {
        if (changes.openUntil() == StateRow.NEVER) {
            return;
        }
        String bolt = changes.namespace().bolt();
        dialect.queue(jdbc, bolt, true);
        String stillOpen = "select 1 from kedge_bolt where bolt = ? and watermark < ? " + dialect.readLock;
        if (jdbc.queryForList(stillOpen, bolt, changes.openUntil()).isEmpty()) {
            throw new Refused();
        }
    }
}
