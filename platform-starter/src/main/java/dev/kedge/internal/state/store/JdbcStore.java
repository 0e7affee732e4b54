package dev.kedge.internal.state.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The store in PostgreSQL or H2. The tables are described in the schema script. */
public final class JdbcStore implements Store {

    private static final String COLUMNS = "id, version, key_json, value_json, window_start, due";
    private static final String DUE = " from kedge_value where bolt = ? and kind = ? and due <= ?";
    // H2 reads an index in order only if the order names all of its columns.
    private static final String EARLIEST_FIRST = " order by bolt, kind, due, id limit ?";
    private static final RowMapper<UUID> ID = (result, number) -> result.getObject(1, UUID.class);

    private final Database database;
    private final JdbcTemplate jdbc;
    private final JdbcMarks marks;
    private final JdbcWriter writer;

    private volatile @Nullable JdbcWriteHistory history;

    public JdbcStore(Database database) {
        this.database = database;
        this.jdbc = database.jdbc;
        this.marks = new JdbcMarks(database);
        this.writer = new JdbcWriter(jdbc, marks);
    }

    @Override
    public Optional<WriteHistory> watch(WriteHistory.Scope scope) {
        history = database.isInMemory() ? null : new JdbcWriteHistory(database, marks, scope);
        return Optional.ofNullable(history);
    }

    @Override
    public int schemaVersion() {
        return database.schemaVersion();
    }

    @Override
    public Snapshot read(String bolt, Collection<MarkId> markIds, Collection<UUID> rowIds) {
        Map<MarkId, Mark> found = new HashMap<>();
        Map<UUID, StateRow> rows = new HashMap<>();
        // A tuple is acked on the strength of a mark that is found, whose writer may never have heard of its commit.
        long watermark = tracked(any -> !found.isEmpty(), dialect -> {
            found.putAll(marks.find(bolt, markIds));
            for (List<UUID> ids : SqlArrays.slices(rowIds)) {
                rows(ids).forEach(row -> rows.put(row.id(), row));
            }
            return watermarkOf(bolt, dialect);
        });
        return new Snapshot(found, rows, watermark);
    }

    @Override
    public boolean write(Changes changes) {
        boolean joins = isInTransaction();
        try {
            return tracked(any -> true, dialect -> {
                if (joins) {
                    dialect.join(jdbc);
                }
                writer.write(changes, dialect);
                return true;
            });
        } catch (Refused expected) {
            return false;
        }
    }

    @Override
    public boolean isInTransaction() {
        return database.inTransaction();
    }

    @Override
    public Optional<StateRow> find(UUID id) {
        return database.transact(dialect -> rows(List.of(id)).stream().findFirst());
    }

    @Override
    public void put(Namespace namespace, StateRow row) {
        Function<Dialect, Integer> upsert = dialect -> jdbc.update(
                dialect.upsert("bolt, kind, " + COLUMNS, "?, ?, ?, ?, ?, ?, ?, ?"),
                namespace.bolt(),
                namespace.kind().column(),
                row.id(),
                row.version(),
                row.key(),
                row.value(),
                row.start(),
                row.due());
        if (!isInTransaction()) {
            tracked(any -> true, upsert);
            return;
        }
        database.transact(upsert);
        // Tracking locks this thread's row, for which a transaction nested in the caller's would wait for ever.
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                tracked(any -> true, dialect -> true);
            }
        });
    }

    @Override
    public void delete(Collection<UUID> rows) {
        JdbcWriteHistory watched = history;
        checked(dialect -> {
            if (watched != null) {
                watched.keepSent(rows);
            }
            return byId("delete from kedge_value where kind <> ? and", rows, Namespace.Kind.SENT.column());
        });
    }

    @Override
    public Timing timing(String bolt, List<Namespace> namespaces) {
        return checked(dialect -> new Timing(
                watermarkOf(bolt, dialect),
                namespaces.stream().mapToLong(this::firstDue).reduce(StateRow.NEVER, Math::min)));
    }

    @Override
    public void advanceWatermark(String bolt, long time) {
        tracked(
                moved -> moved,
                dialect -> updateBolt(dialect, bolt, "set watermark = ? where watermark < ?", time, time));
    }

    @Override
    public boolean lease(String bolt, long holder, long now, long until) {
        JdbcWriteHistory watched = history;
        return (watched == null || watched.isChecked())
                && checked(dialect -> updateBolt(
                        dialect,
                        bolt,
                        "set lease_holder = ?, lease_until = ? where (lease_holder = ? or lease_until <= ?)",
                        holder,
                        until,
                        holder,
                        now));
    }

    private long firstDue(Namespace namespace) {
        return longs(
                        "select due" + DUE + EARLIEST_FIRST,
                        namespace.bolt(),
                        namespace.kind().column(),
                        StateRow.NEVER - 1,
                        1)
                .stream()
                .findFirst()
                .orElse(StateRow.NEVER);
    }

    @Override
    public List<StateRow> due(Namespace namespace, long time, @Nullable StateRow after, int limit) {
        String kind = namespace.kind().column();
        String select = "select " + COLUMNS + DUE;
        return checked(dialect -> after == null
                ? jdbc.query(select + EARLIEST_FIRST, JdbcStore::row, namespace.bolt(), kind, time, limit)
                : jdbc.query(
                        select + " and (due, id) > (?, ?)" + EARLIEST_FIRST,
                        JdbcStore::row,
                        namespace.bolt(),
                        kind,
                        time,
                        after.due(),
                        after.id(),
                        limit));
    }

    @Override
    public List<StateRow> page(Namespace namespace, @Nullable UUID after, int limit) {
        return after == null
                ? select(namespace, "order by id limit ?", limit)
                : select(namespace, "and id > ? order by id limit ?", after, limit);
    }

    @Override
    public List<StateRow> rowsOf(Namespace namespace, String key) {
        return select(namespace, "and key_json = ? order by due", key);
    }

    private List<StateRow> select(Namespace namespace, String rest, Object... arguments) {
        List<Object> all =
                new ArrayList<>(List.of(namespace.bolt(), namespace.kind().column()));
        all.addAll(List.of(arguments));
        return database.transact(dialect -> jdbc.query(
                "select " + COLUMNS + " from kedge_value where bolt = ? and kind = ? " + rest,
                JdbcStore::row,
                all.toArray()));
    }

    @Override
    public int erase(Collection<UUID> rows) {
        return tracked(erased -> erased > 0, dialect -> byId("delete from kedge_value where", rows));
    }

    @Override
    public List<String> bolts(String prefix) {
        return database.transact(dialect -> jdbc.query(
                "select bolt from kedge_bolt where left(bolt, ?) = ? order by bolt",
                (result, number) -> Objects.requireNonNull(result.getString(1)),
                prefix.length(),
                prefix));
    }

    @Override
    public boolean hasRows(Namespace namespace) {
        return database.transact(dialect -> !longs(
                        "select due" + DUE + EARLIEST_FIRST,
                        namespace.bolt(),
                        namespace.kind().column(),
                        StateRow.NEVER,
                        1)
                .isEmpty());
    }

    @Override
    public boolean hasMarks(String bolt) {
        return database.transact(dialect -> marks.hasAny(bolt));
    }

    @Override
    public boolean dropMarks(String bolt, int limit) {
        return checked(dialect -> marks.drop(bolt, limit));
    }

    @Override
    public int moveDue(Namespace from, Namespace to, long time, int limit) {
        return tracked(
                moved -> moved > 0,
                dialect -> byId(
                        "update kedge_value set id = " + dialect.randomUuid + ", bolt = ?, kind = ? where",
                        lockDue(from, time, limit),
                        to.bolt(),
                        to.kind().column()));
    }

    @Override
    public int move(Collection<UUID> rows, Namespace to) {
        return checked(dialect -> byId(
                "update kedge_value set bolt = ?, kind = ? where",
                rows,
                to.bolt(),
                to.kind().column()));
    }

    @Override
    public int moveFrom(Namespace from, Collection<UUID> rows, Namespace to) {
        // Written so that no planner prefers the index of the namespace, which may hold millions, to the ids.
        return checked(dialect -> byId(
                "update kedge_value set bolt = ?, kind = ? where kind || ' ' || bolt = ? and",
                rows,
                to.bolt(),
                to.kind().column(),
                from.kind().column() + ' ' + from.bolt()));
    }

    @Override
    public long count(Namespace namespace) {
        return checked(dialect -> longs(
                        "select count(*) from kedge_value where bolt = ? and kind = ?",
                        namespace.bolt(),
                        namespace.kind().column())
                .get(0));
    }

    @Override
    public int deleteDue(Namespace namespace, long time, int limit) {
        return checked(dialect -> byId("delete from kedge_value where", lockDue(namespace, time, limit)));
    }

    @Override
    public void settle(String bolt, long through, long at) {
        checked(dialect -> dialect.insertIfAbsent(
                jdbc, "kedge_settled (bolt, settled_at, marks_before)", "bolt, settled_at", bolt, at, through));
    }

    @Override
    public int purgeMarks(String bolt, long time, int limit) {
        JdbcWriteHistory watched = history;
        long now = watched == null ? time : Math.min(time, watched.checkpointTime());
        return checked(dialect -> marks.purge(bolt, now, limit));
    }

    /** A row that a task is writing is left for the next pass, since its timer may be moving. */
    private List<UUID> lockDue(Namespace namespace, long time, int limit) {
        return jdbc.query(
                "select id" + DUE + EARLIEST_FIRST + " for update skip locked",
                ID,
                namespace.bolt(),
                namespace.kind().column(),
                time,
                limit);
    }

    private List<StateRow> rows(List<UUID> ids) {
        return jdbc.query(
                "select " + COLUMNS + " from kedge_value where id = any(?)", JdbcStore::row, SqlArrays.ids(ids));
    }

    /** Makes the bolt's row if there is none. Writers lock it, so it must exist before they start. */
    private long watermarkOf(String bolt, Dialect dialect) {
        List<Long> stored = longs("select watermark from kedge_bolt where bolt = ?", bolt);
        if (!stored.isEmpty()) {
            return stored.get(0);
        }
        dialect.insertIfAbsent(
                jdbc,
                "kedge_bolt (bolt, watermark, lease_holder, lease_until)",
                "bolt",
                bolt,
                NO_WATERMARK,
                0,
                Long.MIN_VALUE);
        return NO_WATERMARK;
    }

    private boolean updateBolt(Dialect dialect, String bolt, String change, Object... arguments) {
        dialect.queue(jdbc, bolt, false);
        return jdbc.update("update kedge_bolt " + change + " and bolt = ?", with(arguments, bolt)) > 0;
    }

    /** A transaction that must not run on a store that has gone back in time, and whose own loss does no harm. */
    private <T> T checked(Function<Dialect, T> work) {
        return tracked(any -> false, work);
    }

    /** As {@link #checked}, and its own loss is noticed if its result passes the test. */
    private <T> T tracked(Predicate<T> isWrite, Function<Dialect, T> work) {
        JdbcWriteHistory watched = history;
        return watched == null ? database.transact(work) : watched.transact(work, isWrite);
    }

    /** @param statement ends where a condition can follow */
    private int byId(String statement, Collection<UUID> ids, Object... arguments) {
        int rows = 0;
        for (List<UUID> slice : SqlArrays.slices(ids)) {
            rows += jdbc.update(statement + " id = any(?)", with(arguments, SqlArrays.ids(slice)));
        }
        return rows;
    }

    private List<Long> longs(String query, Object... arguments) {
        return jdbc.query(query, (result, number) -> result.getLong(1), arguments);
    }

    private static Object[] with(Object[] first, Object last) {
        List<Object> all = new ArrayList<>(List.of(first));
        all.add(last);
        return all.toArray();
    }

    private static StateRow row(ResultSet result, int number) throws SQLException {
        return new StateRow(
                result.getObject(1, UUID.class),
                result.getLong(2),
                Objects.requireNonNull(result.getString(3)),
                result.getString(4),
                result.getLong(5),
                result.getLong(6));
    }
}
