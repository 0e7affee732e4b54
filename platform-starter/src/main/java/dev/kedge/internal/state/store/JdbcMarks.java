package dev.kedge.internal.state.store;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * The marks in a database. Schema version 1 has a row for each. Version 2 has runs for positions and rows for the rest,
 * and reads what version 1 wrote until that has expired. Its methods run in a transaction that the caller holds.
 */
final class JdbcMarks {

    private final Database database;
    private final JdbcTemplate jdbc;
    private final MarkRows all;
    private final MarkRows inherited;
    private final MarkRows rows;
    private final MarkRuns runs;

    JdbcMarks(Database database) {
        this.database = database;
        this.jdbc = database.jdbc;
        this.all = new MarkRows(jdbc, "kedge_mark");
        this.inherited = new MarkRows(jdbc, "kedge_mark_v1");
        this.rows = new MarkRows(jdbc, "kedge_mark_row");
        this.runs = new MarkRuns(jdbc);
    }

    Map<MarkId, Mark> find(String bolt, Collection<MarkId> ids, Dialect dialect) {
        Map<MarkId, Mark> found = new HashMap<>();
        if (isAtVersionOne()) {
            all.find(bolt, ids, found, dialect);
            return found;
        }
        if (hasInherited(bolt, dialect)) {
            inherited.find(bolt, ids, found, dialect);
        }
        rows.find(bolt, ids.stream().filter(MarkId.Digest.class::isInstance).toList(), found, dialect);
        runs.find(bolt, ids, found, dialect);
        return found;
    }

    /** Fails on a table's key, or with {@link Refused}, if a mark exists. It may keep the bolt's other writers waiting. */
    void insert(String bolt, long now, List<Mark> marks, Dialect dialect, boolean joined) {
        if (isAtVersionOne()) {
            all.insert(bolt, now, marks, dialect);
            return;
        }
        // The script may have been run since the marks were looked for.
        if (hasInherited(bolt, dialect)) {
            Map<MarkId, Mark> found = new HashMap<>();
            inherited.find(bolt, marks.stream().map(Mark::id).toList(), found, dialect);
            if (!found.isEmpty()) {
                throw new Refused();
            }
        }
        rows.insert(
                bolt,
                now,
                marks.stream()
                        .filter(mark -> mark.id() instanceof MarkId.Digest)
                        .toList(),
                dialect);
        runs.insert(bolt, now, marks, dialect, joined);
    }

    boolean hasAny(String bolt, Dialect dialect) {
        return tablesOf(bolt, dialect).stream().anyMatch(table -> has(table, bolt, dialect));
    }

    /** As {@link Store#purgeMarks}. */
    int purge(String bolt, long now, int limit, Dialect dialect) {
        int purged = 0;
        long longest = 0;
        for (MarkTable table : tablesOf(bolt, dialect)) {
            long retention = Mark.FOR_EVER;
            while (purged < limit && (retention = retentionAbove(table, bolt, retention, dialect)) > 0) {
                purged += table.purge(bolt, retention, settledThrough(bolt, now - retention), limit - purged, dialect);
                longest = Math.max(longest, retention);
            }
        }
        if (purged < limit) {
            jdbc.update("delete from kedge_settled where bolt = ? and settled_at <= ?", bolt, now - longest);
        }
        return purged;
    }

    /** As {@link Store#dropMarks}. */
    boolean drop(String bolt, int limit, Dialect dialect) {
        for (MarkTable table : tablesOf(bolt, dialect)) {
            table.purge(bolt, retentionAbove(table, bolt, -1, dialect), Long.MAX_VALUE, limit, dialect);
        }
        return hasAny(bolt, dialect);
    }

    /** The least retention in use that is longer than the one given, or 0. */
    private long retentionAbove(MarkTable table, String bolt, long retention, Dialect dialect) {
        List<Long> next = jdbc.query(
                "select retention from " + table.byAge(dialect) + " where bolt = ? and retention > ?"
                        + dialect.orderBy("bolt", "retention") + " limit 1",
                (result, number) -> result.getLong(1),
                bolt,
                retention);
        return next.isEmpty() ? 0 : next.get(0);
    }

    private long settledThrough(String bolt, long by) {
        return jdbc
                .query(
                        "select marks_before from kedge_settled where bolt = ? and settled_at <= ?",
                        (result, number) -> result.getLong(1),
                        bolt,
                        by)
                .stream()
                .reduce(Long.MIN_VALUE, Math::max);
    }

    private List<MarkTable> tablesOf(String bolt, Dialect dialect) {
        if (isAtVersionOne()) {
            return List.of(all);
        }
        return hasInherited(bolt, dialect) ? List.of(inherited, rows, runs) : List.of(rows, runs);
    }

    private boolean hasInherited(String bolt, Dialect dialect) {
        return dialect.hadVersionOne() && has(inherited, bolt, dialect);
    }

    private boolean isAtVersionOne() {
        return database.schemaVersion() == 1;
    }

    /** The order keeps the database from scanning a table that holds only other bolts' marks. */
    private boolean has(MarkTable table, String bolt, Dialect dialect) {
        return !jdbc.queryForList(
                        "select 1 from " + table.byAge(dialect) + " where bolt = ?"
                                + dialect.orderBy("bolt", "retention") + " limit 1",
                        bolt)
                .isEmpty();
    }
}
