package dev.kedge.internal.state.store;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * The table of {@link MarkRun}s. Its methods run in a transaction that the caller holds.
 *
 * <p>No key can keep two runs from having a mark in common. So a writer locks the runs' logs, and then looks for its
 * marks once more. Writers of one mark each share the lock, because the table's key does keep those apart. The others
 * change the lock's row, which gives away a sharer whose transaction has a snapshot too old to show their runs.
 */
record MarkRuns(JdbcTemplate jdbc) implements MarkTable {

    /** Part of the stored format. Logs share this many locks, so that a bolt's locks are few whatever its ids. */
    private static final int STRIPES = 256;

    @Override
    public String name() {
        return "kedge_mark_run";
    }

    /** Adds those of the positions among the ids that exist. */
    void find(String bolt, Collection<MarkId> ids, Map<MarkId, Mark> found, Dialect dialect) {
        RunStatements statements = dialect.runs(jdbc);
        List<Span> spans = Span.of(ids);
        if (!marksIn(statements.search(bolt, spans, false)).isEmpty()) {
            found.putAll(marksIn(statements.search(bolt, spans, true)));
        }
    }

    private static Map<MarkId, Mark> marksIn(List<RunStatements.Found> runs) {
        Map<MarkId, Mark> marks = new HashMap<>();
        runs.forEach(each -> each.run().find(each.span(), each.writtenAt(), mark -> marks.put(mark.id(), mark)));
        return marks;
    }

    /**
     * Writes those of the marks that are positions.
     *
     * @throws Refused if one exists, unless the table's key fails first
     */
    void insert(String bolt, long now, List<Mark> marks, Dialect dialect, boolean joined) {
        List<RunStatements.Row> rows = MarkRun.of(marks).stream()
                .map(each -> new RunStatements.Row(
                        new RunStatements.Key(
                                Span.logId(bolt, each.last().log()),
                                each.last().offset(),
                                each.first().offset(),
                                each.last().rowId(bolt).getMostSignificantBits()),
                        each.run()))
                .toList();
        if (rows.isEmpty()) {
            return;
        }
        List<Span> spans = Span.of(marks.stream().map(Mark::id).toList());
        List<Integer> stripes = spans.stream()
                .map(span -> Math.floorMod(span.log().hashCode(), STRIPES))
                .distinct()
                .sorted()
                .toList();
        boolean shared = spans.size() == 1 && spans.get(0).positions().size() == 1;
        RunStatements statements = dialect.runs(jdbc);
        if (!marksIn(statements.lockAndSearch(new RunStatements.Locks(bolt, stripes, shared), spans, joined))
                .isEmpty()) {
            throw new Refused();
        }
        statements.insert(bolt, now, rows);
    }

    @Override
    public int purge(String bolt, long retention, long before, int limit, Dialect dialect) {
        List<RunStatements.Key> expired = jdbc.query(
                "select log, last_offset, first_offset, id from " + byAge(dialect)
                        + " where bolt = ? and retention = ? and written_at < ? limit ? for update skip locked",
                (result, number) -> new RunStatements.Key(
                        dialect.id(result, 1), result.getLong(2), result.getLong(3), result.getLong(4)),
                bolt,
                retention,
                before,
                limit);
        dialect.runs(jdbc).delete(expired);
        return expired.size();
    }
}
