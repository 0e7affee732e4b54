package dev.kedge.internal.state.store;

import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.SqlParameterValue;

/** With arrays and batches. */
record ArrayRunStatements(JdbcOperations jdbc, ArrayDialect dialect) implements RunStatements {

    /** The outer join makes each database go from the spans to the runs, and not the other way. */
    @Override
    public List<Found> search(String bolt, List<Span> spans, boolean withEmits) {
        List<Found> found = new ArrayList<>();
        for (List<Span> slice : SqlArrays.slices(spans)) {
            RowCallbackHandler collect = result -> {
                byte[] marks = result.getBytes(3);
                if (marks != null) {
                    MarkRun run = new MarkRun(result.getLong(2), marks, result.getBytes(4));
                    found.add(new Found(slice.get(result.getInt(1) - 1), run, result.getLong(5)));
                }
            };
            jdbc.query(
                    "select s.place, r.retention, r.marks, " + (withEmits ? "r.emits" : "null") + """
                    , r.written_at from unnest(cast(? as uuid array), cast(? as bigint array), cast(? as bigint array),
                      cast(? as bigint array)) with ordinality s (log, first_offset, last_offset, block_end, place)
                    left join kedge_mark_run r on r.log = s.log and r.last_offset >= s.first_offset
                      and r.last_offset <= s.block_end and r.first_offset <= s.last_offset
                    """,
                    collect,
                    SqlArrays.ids(slice, span -> span.logId(bolt)),
                    SqlArrays.longs(slice, Span::first),
                    SqlArrays.longs(slice, Span::last),
                    SqlArrays.longs(slice, Span::blockEnd));
        }
        return found;
    }

    /** The database fails a transaction that locks a row which has changed since its snapshot. */
    @Override
    public List<Found> lockAndSearch(Locks locks, List<Span> spans, boolean joined) {
        List<Object[]> rows = locks.stripes().stream()
                .map(stripe -> new Object[] {locks.bolt(), stripe})
                .toList();
        while (!lock(rows, locks.shared())) {
            locks.stripes()
                    .forEach(stripe -> dialect.insertIfAbsent(
                            jdbc, "kedge_mark_lock (bolt, stripe, version)", "bolt, stripe", locks.bolt(), stripe, 0));
        }
        return search(locks.bolt(), spans, false);
    }

    /** Says whether all of the rows were there to be locked. */
    private boolean lock(List<Object[]> rows, boolean shared) {
        String which = " where bolt = ? and stripe = ? ";
        return shared
                ? !jdbc.queryForList("select 1 from kedge_mark_lock" + which + dialect.readLock(), rows.get(0))
                        .isEmpty()
                : Arrays.stream(jdbc.batchUpdate("update kedge_mark_lock set version = version + 1" + which, rows))
                        .allMatch(count -> count != 0);
    }

    @Override
    public void insert(String bolt, long now, List<Row> runs) {
        jdbc.batchUpdate(
                INSERT + "(?, ?, ?, ?, ?, ?, ?, ?, ?)",
                runs.stream()
                        .map(row -> new Object[] {
                            row.key().log(),
                            row.key().lastOffset(),
                            row.key().id(),
                            row.key().firstOffset(),
                            row.run().retention(),
                            now,
                            bolt,
                            row.run().marks(),
                            new SqlParameterValue(Types.BINARY, row.run().emits())
                        })
                        .toList());
    }

    @Override
    public void delete(List<Key> runs) {
        jdbc.batchUpdate(
                "delete from kedge_mark_run where log = ? and last_offset = ? and id = ?",
                runs.stream()
                        .map(key -> new Object[] {key.log(), key.lastOffset(), key.id()})
                        .toList());
    }
}
