package dev.kedge.internal.state.store;

import dev.kedge.internal.state.store.MultiRowSql.Shape;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowCallbackHandler;

/** With lists of ids and of rows. Each list is in the order of the key, so that two writers lock rows in the same order. */
record MySqlRowStatements(MultiRowSql sql, MySqlDialect dialect) implements RowStatements {

    private static final String VALUES = "kedge_value";
    private static final String INSERT = "insert into kedge_value (" + JdbcStore.COLUMNS + ", bolt, kind) values ";
    private static final String WHOLE_VALUE = "(?,?,?,?,?,?,?,?)";

    /** The row is there, so the columns that are not overwritten need not be sent. */
    private static final String CHANGED_VALUE = "(?,?,'-',?,0,?,'-','-')";

    private static final Comparator<@Nullable Object[]> BY_ID =
            Comparator.comparing(row -> (byte[]) row[0], Arrays::compareUnsigned);

    @Override
    public void select(String columns, String table, Collection<UUID> ids, RowCallbackHandler each) {
        sql.query(byId("select " + columns + " from " + dialect.byKey(table) + " where", ""), keys(ids), each);
    }

    @Override
    public int delete(String table, String where, Collection<UUID> ids, Object... arguments) {
        return sql.update(byId(dialect.deleteByKey(table) + ' ' + where, "", arguments), keys(ids));
    }

    @Override
    public int updateValues(String setAndWhere, Collection<UUID> ids, Object... arguments) {
        return sql.update(byId("update " + dialect.byKey(VALUES) + ' ' + setAndWhere, "", arguments), keys(ids));
    }

    @Override
    public void putValue(Namespace namespace, StateRow row) {
        sql.update(Shape.list(INSERT, WHOLE_VALUE, dialect.overwritingValues()), whole(namespace, List.of(row)));
    }

    @Override
    public void writeValues(Changes changes) {
        requireVersions(changes);
        changes.insertsByNamespace()
                .forEach((into, rows) -> sql.update(Shape.list(INSERT, WHOLE_VALUE, ""), whole(into, rows)));
        sql.update(
                Shape.list(INSERT, CHANGED_VALUE, dialect.overwritingValues()),
                changes.updates().stream()
                        .map(Changes.Update::row)
                        .map(row ->
                                new @Nullable Object[] {dialect.id(row.id()), row.version(), row.value(), row.due()})
                        .sorted(BY_ID)
                        .toList());
        delete(VALUES, "where", changes.deletes().stream().map(StateRow::id).toList());
    }

    /** A read that locks sees the latest versions, however old the transaction's snapshot is. */
    private void requireVersions(Changes changes) {
        Map<UUID, Long> read = new HashMap<>();
        changes.updates().forEach(update -> read.put(update.row().id(), update.readVersion()));
        changes.deletesOfStored().forEach(row -> read.put(row.id(), row.version()));
        Map<UUID, Long> stored = new HashMap<>();
        sql.query(
                byId("select id, version from " + dialect.byKey(VALUES) + " where", " for update"),
                keys(read.keySet()),
                result -> stored.put(dialect.id(result, 1), result.getLong(2)));
        if (!stored.equals(read)) {
            throw new Refused();
        }
    }

    @Override
    public void insertMarks(String table, String bolt, long now, Collection<MarkRow> marks) {
        sql.update(
                Shape.list(
                        "insert into " + table + " (id, tuple, emits, retention, bolt, written_at) values ",
                        "(?,?,?,?,?,?)",
                        ""),
                marks.stream()
                        .map(mark -> new @Nullable Object[] {
                            dialect.id(mark.id()), mark.tuple(), mark.emits(), mark.retention(), bolt, now
                        })
                        .sorted(BY_ID)
                        .toList());
    }

    private List<@Nullable Object[]> whole(Namespace namespace, List<StateRow> rows) {
        String kind = namespace.kind().column();
        return rows.stream()
                .map(row -> new @Nullable Object[] {
                    dialect.id(row.id()),
                    row.version(),
                    row.key(),
                    row.value(),
                    row.start(),
                    row.due(),
                    namespace.bolt(),
                    kind
                })
                .sorted(BY_ID)
                .toList();
    }

    private List<@Nullable Object[]> keys(Collection<UUID> ids) {
        return ids.stream()
                .map(id -> new @Nullable Object[] {dialect.id(id)})
                .sorted(BY_ID)
                .toList();
    }

    private static Shape byId(String head, String tail, Object... arguments) {
        return Shape.in(head + " id", List.of(arguments), tail);
    }
}
