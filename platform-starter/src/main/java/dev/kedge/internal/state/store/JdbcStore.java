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
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The store in a database. The tables are described in the schema scripts. */
public final class JdbcStore implements Store {

    static final String COLUMNS = "id, version, key_json, value_json, window_start, due";
    private static final String TABLE = "kedge_value";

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
            found.putAll(marks.find(bolt, markIds, dialect));
            rows(rowIds, dialect).forEach(row -> rows.put(row.id(), row));
            return watermarkOf(bolt, dialect);
        });
        return new Snapshot(found, rows, watermark);
    }

    @Override
    public boolean write(Changes changes) {
        return write(changes, dialect -> {});
    }

    /** @param first runs in the same transaction, before any lock is taken */
    boolean write(Changes changes, Consumer<Dialect> first) {
        boolean joins = isInTransaction();
        try {
            return tracked(any -> true, dialect -> {
                if (joins) {
                    dialect.join(jdbc);
                }
                first.accept(dialect);
                writer.write(changes, dialect, joins);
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
    public boolean enlist() {
        return isInTransaction()
                && database.transact(dialect -> {
                    dialect.beforeHandler(jdbc);
                    return true;
                });
    }

    @Override
    public OutboxStore outboxes() {
        return new JdbcOutboxes(database, this);
    }

    @Override
    public Optional<StateRow> find(UUID id) {
        return database.transact(dialect -> rows(List.of(id), dialect).stream().findFirst());
    }

    @Override
    public List<MapEntry> entries(UUID map, String from, String to, int limit) {
        return database.query(dialect -> dialect.entries(jdbc).range(map, from, to, limit));
    }

    @Override
    public void requireEntries(String user) {
        database.require(EntryStatements.TABLE, user);
    }

    @Override
    public void put(Namespace namespace, StateRow row) {
        Function<Dialect, Boolean> upsert = dialect -> {
            dialect.rows(jdbc).putValue(namespace, row);
            return true;
        };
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
                watched.keepSent(rows, dialect);
            }
            return new JdbcDeletes(jdbc, dialect).delete(rows, true);
        });
    }

    @Override
    public Timing timing(String bolt, List<Namespace> namespaces) {
        return checked(dialect -> new Timing(
                watermarkOf(bolt, dialect),
                namespaces.stream()
                        .mapToLong(namespace -> firstDue(namespace, dialect))
                        .reduce(StateRow.NEVER, Math::min)));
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
                                now)
                        || (dialect.mayCountOnlyChangedRows() && holdsLease(bolt, holder, until)));
    }

    private boolean holdsLease(String bolt, long holder, long until) {
        return !jdbc.queryForList(
                        "select 1 from kedge_bolt where bolt = ? and lease_holder = ? and lease_until = ?",
                        bolt,
                        holder,
                        until)
                .isEmpty();
    }

    private long firstDue(Namespace namespace, Dialect dialect) {
        return longs(
                        "select due" + fromDue(dialect) + earliestFirst(dialect),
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
        return checked(dialect -> {
            if (after == null) {
                return select(dialect, namespace, fromDue(dialect) + earliestFirst(dialect), List.of(time, limit));
            }
            Dialect.Condition later = dialect.dueAfter(after);
            List<Object> arguments = new ArrayList<>(List.of(time));
            arguments.addAll(later.arguments());
            arguments.add(limit);
            return select(
                    dialect, namespace, fromDue(dialect) + " and " + later.sql() + earliestFirst(dialect), arguments);
        });
    }

    @Override
    public List<StateRow> page(Namespace namespace, @Nullable UUID after, int limit) {
        return database.transact(dialect -> {
            String from = from(dialect.forPage(jdbc, namespace, limit));
            return after == null
                    ? select(dialect, namespace, from + " order by id limit ?", List.of(limit))
                    : select(
                            dialect,
                            namespace,
                            from + " and id > ? order by id limit ?",
                            List.of(dialect.id(after), limit));
        });
    }

    @Override
    public List<StateRow> rowsOf(Namespace namespace, String key) {
        return database.transact(dialect ->
                select(dialect, namespace, from(byDue(dialect)) + " and key_json = ? order by due", List.of(key)));
    }

    /** @param rest what follows the columns; its first two parameters are the namespace's */
    private List<StateRow> select(Dialect dialect, Namespace namespace, String rest, List<Object> arguments) {
        List<Object> all =
                new ArrayList<>(List.of(namespace.bolt(), namespace.kind().column()));
        all.addAll(arguments);
        return jdbc.query("select " + COLUMNS + rest, (result, number) -> row(result, dialect), all.toArray());
    }

    private static String from(String table) {
        return " from " + table + " where bolt = ? and kind = ?";
    }

    private static String fromDue(Dialect dialect) {
        return from(byDue(dialect)) + " and due <= ?";
    }

    private static String earliestFirst(Dialect dialect) {
        return dialect.orderBy("bolt, kind", "due, id") + " limit ?";
    }

    /** The table of values, in a {@code from} clause that reads it by namespace and time. */
    static String byDue(Dialect dialect) {
        return dialect.through(TABLE, "kedge_value_due");
    }

    @Override
    public int erase(Collection<UUID> rows) {
        return tracked(erased -> erased > 0, dialect -> new JdbcDeletes(jdbc, dialect).delete(rows, false));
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
                        "select due" + fromDue(dialect) + earliestFirst(dialect),
                        namespace.bolt(),
                        namespace.kind().column(),
                        StateRow.NEVER,
                        1)
                .isEmpty());
    }

    @Override
    public boolean hasMarks(String bolt) {
        return database.transact(dialect -> marks.hasAny(bolt, dialect));
    }

    @Override
    public boolean dropMarks(String bolt, int limit) {
        return checked(dialect -> marks.drop(bolt, limit, dialect));
    }

    @Override
    public int moveDue(Namespace from, Namespace to, long time, int limit) {
        return tracked(
                moved -> moved > 0,
                dialect -> dialect.rows(jdbc)
                        .updateValues(
                                "set id = " + dialect.randomId() + ", bolt = ?, kind = ? where",
                                lockDue(from, time, limit, dialect),
                                to.bolt(),
                                to.kind().column()));
    }

    @Override
    public int move(Collection<UUID> rows, Namespace to) {
        return checked(dialect -> dialect.rows(jdbc)
                .updateValues(
                        "set bolt = ?, kind = ? where",
                        rows,
                        to.bolt(),
                        to.kind().column()));
    }

    @Override
    public int moveFrom(Namespace from, Collection<UUID> rows, Namespace to) {
        // Written so that no planner prefers the index of the namespace, which may hold millions, to the ids.
        return checked(dialect -> dialect.rows(jdbc)
                .updateValues(
                        "set bolt = ?, kind = ? where " + dialect.kindAndBolt() + " = ? and",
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
        return checked(dialect -> new JdbcDeletes(jdbc, dialect)
                .deleteLocked(namespace.kind(), lockDue(namespace, time, limit, dialect), limit));
    }

    @Override
    public void settle(String bolt, long through, long at) {
        checked(dialect -> {
            dialect.insertIfAbsent(
                    jdbc, "kedge_settled (bolt, settled_at, marks_before)", "bolt, settled_at", bolt, at, through);
            return true;
        });
    }

    @Override
    public int purgeMarks(String bolt, long time, int limit) {
        JdbcWriteHistory watched = history;
        long now = watched == null ? time : Math.min(time, watched.checkpointTime());
        return checked(dialect -> marks.purge(bolt, now, limit, dialect));
    }

    /** A row that a task is writing is left for the next pass, since its timer may be moving. */
    private List<UUID> lockDue(Namespace namespace, long time, int limit, Dialect dialect) {
        return jdbc.query(
                "select id" + fromDue(dialect) + earliestFirst(dialect) + " for update skip locked",
                (result, number) -> dialect.id(result, 1),
                namespace.bolt(),
                namespace.kind().column(),
                time,
                limit);
    }

    private List<StateRow> rows(Collection<UUID> ids, Dialect dialect) {
        List<StateRow> rows = new ArrayList<>();
        dialect.rows(jdbc).select(COLUMNS, TABLE, ids, result -> rows.add(row(result, dialect)));
        return rows;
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
        return jdbc.update("update kedge_bolt " + change + " and bolt = ?", SqlArrays.with(arguments, bolt)) > 0;
    }

    /** A transaction that must not run on a store that has gone back in time, and whose own loss does no harm. */
    private <T> T checked(Function<Dialect, T> work) {
        return tracked(any -> false, work);
    }

    /** As {@link #checked}, and its own loss is noticed if its result passes the test. */
    <T> T tracked(Predicate<T> isWrite, Function<Dialect, T> work) {
        JdbcWriteHistory watched = history;
        return watched == null ? database.transact(work) : watched.transact(work, isWrite);
    }

    private List<Long> longs(String query, Object... arguments) {
        return jdbc.query(query, (result, number) -> result.getLong(1), arguments);
    }

    private static StateRow row(ResultSet result, Dialect dialect) throws SQLException {
        return new StateRow(
                dialect.id(result, 1),
                result.getLong(2),
                Objects.requireNonNull(result.getString(3)),
                result.getString(4),
                result.getLong(5),
                result.getLong(6));
    }
}
