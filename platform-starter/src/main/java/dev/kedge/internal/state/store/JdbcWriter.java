package dev.kedge.internal.state.store;

import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;

/** The statements that write {@link Changes}, inside a transaction that the caller holds. */
final class JdbcWriter {

    private final JdbcTemplate jdbc;
    private final JdbcMarks marks;

    JdbcWriter(JdbcTemplate jdbc, JdbcMarks marks) {
        this.jdbc = jdbc;
        this.marks = marks;
    }

    /** @param joined whether the transaction is the application's, which may have an old snapshot */
    void write(Changes changes, Dialect dialect, boolean joined) {
        try {
            dialect.rows(jdbc).writeValues(changes);
            if (!changes.maps().isEmpty()) {
                dialect.entries(jdbc).write(changes.maps());
            }
            // Last, since these two take locks that other writers wait for.
            marks.insert(changes.namespace().bolt(), changes.now(), changes.marks(), dialect, joined);
            holdWatermark(changes, dialect);
        } catch (DuplicateKeyException | ConcurrencyFailureException e) {
            throw new Refused();
        }
    }

    private void holdWatermark(Changes changes, Dialect dialect) {
        if (changes.openUntil() == StateRow.NEVER) {
            return;
        }
        String bolt = changes.namespace().bolt();
        dialect.queue(jdbc, bolt, true);
        String stillOpen = "select 1 from kedge_bolt where bolt = ? and watermark < ? " + dialect.readLock();
        if (jdbc.queryForList(stillOpen, bolt, changes.openUntil()).isEmpty()) {
            throw new Refused();
        }
    }
}
