package dev.kedge.internal.state.store;

import java.sql.Types;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.SqlParameterValue;

/**
 * The table of {@link MarkRun}s. Its methods run in a transaction that the caller holds.
 *
 * <p>No key can keep two runs from having a mark in common. So a writer locks the runs' logs, and then looks for its
 * marks once more. Writers of one mark each share the lock, because the table's key does keep those apart. The others
 * change the lock's row, which fails a sharer whose transaction has a snapshot too old to show their runs.
 */
record MarkRuns(JdbcTemplate jdbc) implements MarkTable {

    /** Part of the stored format. Logs share this many locks, so that a bolt's locks are few whatever its ids. */
    private static final int STRIPES = 256;

    @Override
    public String name() {
        return "kedge_mark_run";
    }

    /** Adds those of the positions among the ids that exist. */
    void find(String bolt, Collection<MarkId> ids, Map<MarkId, Mark> found) {
        List<Span> spans = Span.of(ids);
        if (!search(bolt, spans, "null").isEmpty()) {
            found.putAll(search(bolt, spans, "r.emits"));
        }
    }

    /** The outer join makes each database go from the spans to the runs, and not the other way. */
    private Map<MarkId, Mark> search(String bolt, List<Span> spans, String emits) {
        Map<MarkId, Mark> found = new HashMap<>();
        for (List<Span> slice : SqlArrays.slices(spans)) {
            RowCallbackHandler collect = result -> {
                byte[] marks = result.getBytes(3);
                if (marks != null) {
                    new MarkRun(result.getLong(2), marks, result.getBytes(4))
                            .find(
                                    slice.get(result.getInt(1) - 1),
                                    result.getLong(5),
                                    mark -> found.put(mark.id(), mark));
                }
            };
            jdbc.query(
                    "select s.place, r.retention, r.marks, " + emits + """
                    , r.written_at from unnest(cast(? as uuid array), cast(? as bigint array), cast(? as bigint array),
                      cast(? as bigint array)) with ordinality s (log, first_offset, last_offset, block_end, place)
                    left join kedge_mark_run r on r.log = s.log and r.last_offset >= s.first_offset
                      and r.last_offset <= s.block_end and r.first_offset <= s.last_offset
                    """,
                    collect,
                    SqlArrays.ids(slice, span -> logId(bolt, span.log())),
                    SqlArrays.longs(slice, Span::first),
                    SqlArrays.longs(slice, Span::last),
                    SqlArrays.longs(slice, Span::blockEnd));
        }
        return found;
    }

    /**
     * Writes those of the marks that are positions.
     *
     * @throws Refused if one exists, unless the table's key fails first
     */
    void insert(String bolt, long now, List<Mark> marks, Dialect dialect) {
        List<Object[]> rows = MarkRun.of(marks).stream()
                .map(each -> new Object[] {
                    logId(bolt, each.last().log()),
                    each.last().offset(),
                    each.last().rowId(bolt).getMostSignificantBits(),
                    each.first().offset(),
                    each.run().retention(),
                    now,
                    bolt,
                    each.run().marks(),
                    new SqlParameterValue(Types.BINARY, each.run().emits())
                })
                .toList();
        if (rows.isEmpty()) {
            return;
        }
        List<Span> spans = Span.of(marks.stream().map(Mark::id).toList());
        List<Object[]> locks = spans.stream()
                .map(span -> Math.floorMod(span.log().hashCode(), STRIPES))
                .distinct()
                .sorted()
                .map(stripe -> new Object[] {bolt, stripe})
                .toList();
        boolean shared = spans.size() == 1 && spans.get(0).positions().size() == 1;
        while (!lock(locks, shared, dialect)) {
            locks.forEach(lock -> dialect.insertIfAbsent(
                    jdbc, "kedge_mark_lock (bolt, stripe, version)", "bolt, stripe", bolt, lock[1], 0));
        }
        if (!search(bolt, spans, "null").isEmpty()) {
            throw new Refused();
        }
        jdbc.batchUpdate(
                "insert into kedge_mark_run (log, last_offset, id, first_offset, retention, written_at, bolt, marks,"
                        + " emits) values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                rows);
    }

    /** Says whether all of the rows were there to be locked. */
    private boolean lock(List<Object[]> locks, boolean shared, Dialect dialect) {
        String which = " where bolt = ? and stripe = ? ";
        return shared
                ? !jdbc.queryForList("select 1 from kedge_mark_lock" + which + dialect.readLock, locks.get(0))
                        .isEmpty()
                : Arrays.stream(jdbc.batchUpdate("update kedge_mark_lock set version = version + 1" + which, locks))
                        .allMatch(count -> count != 0);
    }

    @Override
    public int purge(String bolt, long retention, long before, int limit) {
        List<Object[]> expired = jdbc.query(
                "select log, last_offset, id from kedge_mark_run where bolt = ? and retention = ? and written_at < ?"
                        + " limit ? for update skip locked",
                (result, number) ->
                        new Object[] {result.getObject(1, UUID.class), result.getLong(2), result.getLong(3)},
                bolt,
                retention,
                before,
                limit);
        jdbc.batchUpdate("delete from kedge_mark_run where log = ? and last_offset = ? and id = ?", expired);
        return expired.size();
    }

    private static UUID logId(String bolt, String log) {
        return RowDigest.of("log", bolt, log);
    }
}
