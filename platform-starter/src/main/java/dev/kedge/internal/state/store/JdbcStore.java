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

/** The store in PostgreSQL or H2. The tables are described in the schema script. */
public final class JdbcStore implements Store {

    private static final String CELL = "id, version, key_json, value_json, window_start, due";
    private static final String DUE = " from kedge_value where bolt = ? and kind = ? and due <= ?";
    // H2 reads an index in order only if the order names all of its columns.
    private static final String EARLIEST_FIRST = " order by bolt, kind, due, id limit ?";
    private static final RowMapper<UUID> ID = (row, number) -> row.getObject(1, UUID.class);

    private final Database database;
    private final JdbcTemplate jdbc;
    private final JdbcWriter writer;

    private volatile @Nullable JdbcHistory history;

    public JdbcStore(Database database) {
        this.database = database;
        this.jdbc = database.jdbc;
        this.writer = new JdbcWriter(jdbc);
    }

    @Override
    public Optional<History> watch(History.Scope scope) {
        history = database.isInMemory() ? null : new JdbcHistory(database, scope);
        return Optional.ofNullable(history);
    }

    @Override
    public Snapshot read(String bolt, Collection<UUID> markIds, Collection<UUID> cellIds) {
        Map<UUID, Mark> marks = new HashMap<>();
        Map<UUID, Cell> cells = new HashMap<>();
        // A tuple is acked on the strength of a mark that is found, whose writer may never have heard of its commit.
        List<Long> watermark = tracked(any -> !marks.isEmpty(), dialect -> {
            for (List<UUID> ids : SqlArrays.slices(markIds)) {
                jdbc.query(
                                "select id, tuple, emits, retention from kedge_mark where id = any(?)",
                                JdbcStore::mark,
                                SqlArrays.ids(ids))
                        .forEach(mark -> marks.put(mark.id(), mark));
            }
            for (List<UUID> ids : SqlArrays.slices(cellIds)) {
                cells(ids).forEach(cell -> cells.put(cell.id(), cell));
            }
            return storedWatermark(bolt);
        });
        return new Snapshot(marks, cells, watermark.isEmpty() ? register(bolt) : watermark.get(0));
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
        } catch (JdbcWriter.Refused expected) {
            return false;
        }
    }

    @Override
    public boolean isInTransaction() {
        return database.inTransaction();
    }

    @Override
    public Optional<Cell> find(UUID id) {
        return database.transact(dialect -> cells(List.of(id)).stream().findFirst());
    }

    @Override
    public void put(Shelf shelf, Cell cell) {
        database.transact(dialect -> jdbc.update(
                dialect.upsert("bolt, kind, " + CELL, "?, ?, ?, ?, ?, ?, ?, ?"),
                shelf.bolt(),
                shelf.kind().column(),
                cell.id(),
                cell.version(),
                cell.key(),
                cell.value(),
                cell.start(),
                cell.due()));
    }

    @Override
    public void delete(Collection<UUID> cells) {
        JdbcHistory watched = history;
        checked(dialect -> {
            if (watched != null) {
                watched.keepSent(cells);
            }
            return byId("delete from kedge_value where kind <> ? and", cells, Shelf.Kind.SENT.column());
        });
    }

    @Override
    public long watermark(String bolt) {
        List<Long> stored = checked(dialect -> storedWatermark(bolt));
        return stored.isEmpty() ? register(bolt) : stored.get(0);
    }

    @Override
    public void advanceWatermark(String bolt, long time) {
        tracked(
                moved -> moved,
                dialect -> updateBolt(dialect, bolt, "set watermark = ? where watermark < ?", time, time));
    }

    @Override
    public boolean lease(String bolt, long holder, long now, long until) {
        JdbcHistory watched = history;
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

    @Override
    public long earliestDue(Shelf shelf) {
        return checked(dialect ->
                longs(
                                "select due" + DUE + EARLIEST_FIRST,
                                shelf.bolt(),
                                shelf.kind().column(),
                                Cell.NEVER - 1,
                                1)
                        .stream()
                        .findFirst()
                        .orElse(Cell.NEVER));
    }

    @Override
    public List<Cell> due(Shelf shelf, long time, @Nullable Cell after, int limit) {
        String kind = shelf.kind().column();
        String select = "select " + CELL + DUE;
        return checked(dialect -> after == null
                ? jdbc.query(select + EARLIEST_FIRST, JdbcStore::cell, shelf.bolt(), kind, time, limit)
                : jdbc.query(
                        select + " and (due, id) > (?, ?)" + EARLIEST_FIRST,
                        JdbcStore::cell,
                        shelf.bolt(),
                        kind,
                        time,
                        after.due(),
                        after.id(),
                        limit));
    }

    @Override
    public int moveDue(Shelf from, Shelf to, long time, int limit) {
        return tracked(
                moved -> moved > 0,
                dialect -> byId(
                        "update kedge_value set id = " + dialect.randomUuid + ", bolt = ?, kind = ? where",
                        lockDue(from, time, limit),
                        to.bolt(),
                        to.kind().column()));
    }

    @Override
    public int move(Collection<UUID> cells, Shelf to) {
        return checked(dialect -> byId(
                "update kedge_value set bolt = ?, kind = ? where",
                cells,
                to.bolt(),
                to.kind().column()));
    }

    @Override
    public int deleteDue(Shelf shelf, long time, int limit) {
        return checked(dialect -> byId("delete from kedge_value where", lockDue(shelf, time, limit)));
    }

    @Override
    public void settle(String bolt, long through, long at) {
        checked(dialect ->
                dialect.insertIfAbsent(jdbc, "kedge_settled (bolt, settled_at, marks_before)", bolt, at, through));
    }

    @Override
    public int purgeMarks(String bolt, long time, int limit) {
        JdbcHistory watched = history;
        long now = watched == null ? time : Math.min(time, watched.checkpointTime());
        return checked(dialect -> {
            int purged = 0;
            long retention = 0;
            for (long longer; purged < limit && (longer = retentionAbove(bolt, retention)) > 0; ) {
                retention = longer;
                List<UUID> expired = jdbc.query(
                        "select id from kedge_mark where bolt = ? and retention = ? and written_at < ?"
                                + " limit ? for update skip locked",
                        ID,
                        bolt,
                        retention,
                        settledThrough(bolt, now - retention),
                        limit - purged);
                purged += byId("delete from kedge_mark where", expired);
            }
            if (purged < limit) {
                jdbc.update("delete from kedge_settled where bolt = ? and settled_at <= ?", bolt, now - retention);
            }
            return purged;
        });
    }

    /** The least retention in use that is longer than the one given, or 0. */
    private long retentionAbove(String bolt, long retention) {
        List<Long> next = longs(
                "select retention from kedge_mark where bolt = ? and retention > ? order by bolt, retention limit 1",
                bolt,
                retention);
        return next.isEmpty() ? 0 : next.get(0);
    }

    private long settledThrough(String bolt, long by) {
        return longs("select marks_before from kedge_settled where bolt = ? and settled_at <= ?", bolt, by).stream()
                .reduce(Long.MIN_VALUE, Math::max);
    }

    /** A cell that a task is writing is left for the next pass, since its timer may be moving. */
    private List<UUID> lockDue(Shelf shelf, long time, int limit) {
        return jdbc.query(
                "select id" + DUE + EARLIEST_FIRST + " for update skip locked",
                ID,
                shelf.bolt(),
                shelf.kind().column(),
                time,
                limit);
    }

    private List<Cell> cells(List<UUID> ids) {
        return jdbc.query(
                "select " + CELL + " from kedge_value where id = any(?)", JdbcStore::cell, SqlArrays.ids(ids));
    }

    private List<Long> storedWatermark(String bolt) {
        return longs("select watermark from kedge_bolt where bolt = ?", bolt);
    }

    /** Makes the bolt's row, which writers lock, and so must exist before they start. */
    private long register(String bolt) {
        checked(dialect -> dialect.insertIfAbsent(
                jdbc,
                "kedge_bolt (bolt, watermark, lease_holder, lease_until)",
                bolt,
                NO_WATERMARK,
                0,
                Long.MIN_VALUE));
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
        JdbcHistory watched = history;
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
        return jdbc.query(query, (row, number) -> row.getLong(1), arguments);
    }

    private static Object[] with(Object[] first, Object last) {
        List<Object> all = new ArrayList<>(List.of(first));
        all.add(last);
        return all.toArray();
    }

    private static Mark mark(ResultSet row, int number) throws SQLException {
        return new Mark(row.getObject(1, UUID.class), row.getLong(2), row.getString(3), row.getLong(4));
    }

    private static Cell cell(ResultSet row, int number) throws SQLException {
        return new Cell(
                row.getObject(1, UUID.class),
                row.getLong(2),
                Objects.requireNonNull(row.getString(3)),
                row.getString(4),
                row.getLong(5),
                row.getLong(6));
    }
}
