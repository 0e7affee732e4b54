package dev.kedge.internal.state.store;

import dev.kedge.internal.state.store.MultiRowSql.Shape;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.jdbc.core.RowCallbackHandler;

/**
 * With lists of ranges and of rows.
 *
 * <p>At REPEATABLE READ, which an application's transaction has by default, a plain query shows a snapshot that may lack
 * a run. One that locks shows it, but also locks the gap where the next runs go, and two writers of a partition would
 * then deadlock. So the search locks only where the snapshot may lack a run that the table's key would not keep out.
 */
record MySqlRunStatements(JdbcOperations jdbc, MultiRowSql sql, MySqlDialect dialect) implements RunStatements {

    private static final String TABLE = "kedge_mark_run";
    private static final String LOCK = "kedge_mark_lock (bolt, stripe, version)";

    private record Block(UUID log, long end) {}

    @Override
    public List<Found> search(String bolt, List<Span> spans, boolean withEmits) {
        return search(bolt, spans, withEmits ? "emits" : "null", "");
    }

    private List<Found> search(String bolt, List<Span> spans, String emits, String locking) {
        Map<Block, Span> byBlock = new LinkedHashMap<>();
        spans.forEach(span -> byBlock.put(new Block(span.logId(bolt), span.blockEnd()), span));
        List<@Nullable Object[]> ranges = new ArrayList<>();
        byBlock.forEach((block, span) ->
                ranges.add(new Object[] {dialect.id(block.log()), span.first(), block.end(), span.last()}));
        List<Found> found = new ArrayList<>();
        RowCallbackHandler collect = result -> found.add(new Found(
                Objects.requireNonNull(
                        byBlock.get(new Block(dialect.id(result, 1), Span.blockEndOf(result.getLong(2))))),
                new MarkRun(result.getLong(3), result.getBytes(4), result.getBytes(5)),
                result.getLong(6)));
        sql.query(
                Shape.anyOf(
                        "select log, last_offset, retention, marks, " + emits + ", written_at from "
                                + dialect.byKey(TABLE) + " where ",
                        "log = ? and last_offset between ? and ? and first_offset <= ?",
                        locking),
                ranges,
                collect);
        return found;
    }

    @Override
    public List<Found> lockAndSearch(Locks locks, List<Span> spans, boolean joined) {
        boolean snapshotServes;
        if (locks.shared()) {
            snapshotServes = share(locks.bolt(), locks.stripes().get(0)) || !joined;
        } else {
            sql.update(
                    Shape.list(
                            "insert into " + LOCK + " values ",
                            "(?,?,1)",
                            " on duplicate key update version = version + 1"),
                    locks.stripes().stream()
                            .map(stripe -> new @Nullable Object[] {locks.bolt(), stripe})
                            .toList());
            snapshotServes = !joined;
        }
        return search(locks.bolt(), spans, "null", snapshotServes ? "" : ' ' + dialect.readLock());
    }

    /** Says whether the lock's row is as the snapshot shows it. Locking a row that is missing would lock its gap. */
    private boolean share(String bolt, int stripe) {
        String query = "select version from kedge_mark_lock where bolt = ? and stripe = ? ";
        List<Long> seen = jdbc.query(query, (result, number) -> result.getLong(1), bolt, stripe);
        if (seen.isEmpty()) {
            dialect.insertIfAbsent(jdbc, LOCK, "bolt, stripe", bolt, stripe, 0);
        }
        List<Long> latest = jdbc.query(query + dialect.readLock(), (result, number) -> result.getLong(1), bolt, stripe);
        if (latest.isEmpty()) {
            throw new Refused();
        }
        return latest.equals(seen.isEmpty() ? List.of(0L) : seen);
    }

    @Override
    public void insert(String bolt, long now, List<Row> runs) {
        sql.update(
                Shape.list(INSERT, "(?,?,?,?,?,?,?,?,?)", ""),
                runs.stream()
                        .map(row -> new @Nullable Object[] {
                            dialect.id(row.key().log()),
                            row.key().lastOffset(),
                            row.key().id(),
                            row.key().firstOffset(),
                            row.run().retention(),
                            now,
                            bolt,
                            row.run().marks(),
                            row.run().emits()
                        })
                        .toList());
    }

    @Override
    public void delete(List<Key> runs) {
        sql.update(
                Shape.anyOf(
                        dialect.deleteByKey(TABLE) + " where ",
                        "log = ? and last_offset = ? and first_offset = ? and id = ?",
                        ""),
                runs.stream()
                        .map(key -> new @Nullable Object[] {
                            dialect.id(key.log()), key.lastOffset(), key.firstOffset(), key.id()
                        })
                        .toList());
    }
}
