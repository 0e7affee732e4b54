package dev.kedge.internal.state.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.Ordered;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * What one transaction changes in a session of MySQL or MariaDB, which is put back when the transaction ends.
 *
 * <p>A replica that freezes inside a transaction would hold its locks against its successor. MySQL can only end a session
 * that is idle, in a transaction or not, so the session's {@code wait_timeout} is short until the commit has been made. The
 * application's own timeout waits in a variable of the session, which saves asking for it.
 */
final class MySqlSession implements TransactionSynchronization {

    private static final Logger LOG = LoggerFactory.getLogger(MySqlSession.class);

    private static final String OWN_TIMEOUT = "cast(coalesce(@kedge_wait_timeout, @@session.wait_timeout) as unsigned)";
    private static final String SHORTEN = "set @kedge_wait_timeout = " + OWN_TIMEOUT + ", @@session.wait_timeout = 10";
    private static final String RESTORE =
            "set @@session.wait_timeout = " + OWN_TIMEOUT + ", @kedge_wait_timeout = null";
    private static final int NO_SUCH_SAVEPOINT = 1305;

    private final Connection connection;

    /** The statement that puts the session back, or empty. */
    private String restore = "";

    private boolean hasSavepoint;

    private MySqlSession(Connection connection) {
        this.connection = connection;
    }

    /**
     * The level holds for the next transaction only. It is put back all the same, since that would be the application's
     * if this one touched no table.
     */
    static void begin(JdbcTemplate jdbc, String isolation) {
        MySqlSession session = of(jdbc);
        session.restore = RESTORE + ", @@session." + isolation + " = @@session." + isolation;
        session.execute(SHORTEN + ", @@" + isolation + " = 'READ-COMMITTED'");
    }

    /**
     * A deadlock rolls the whole transaction back, and the next statement starts another as if nothing had happened. So
     * a handler that caught the exception would have its mark committed without its writes. The savepoint shows that.
     */
    static void beforeHandler(JdbcTemplate jdbc) {
        MySqlSession session = of(jdbc);
        session.execute("savepoint kedge_call");
        session.hasSavepoint = true;
    }

    static void join(JdbcTemplate jdbc) {
        MySqlSession session = of(jdbc);
        if (session.restore.isEmpty()) {
            session.restore = RESTORE;
            session.execute(SHORTEN);
        }
        if (session.hasSavepoint) {
            session.requireSavepoint();
        }
    }

    private static MySqlSession of(JdbcTemplate jdbc) {
        Optional<MySqlSession> known = TransactionSynchronizationManager.getSynchronizations().stream()
                .filter(MySqlSession.class::isInstance)
                .map(MySqlSession.class::cast)
                .findFirst();
        return known.orElseGet(() -> {
            // The transaction's own connection, which its manager releases.
            MySqlSession session =
                    new MySqlSession(DataSourceUtils.getConnection(Objects.requireNonNull(jdbc.getDataSource())));
            TransactionSynchronizationManager.registerSynchronization(session);
            return session;
        });
    }

    private void requireSavepoint() {
        hasSavepoint = false;
        try {
            execute("release savepoint kedge_call");
        } catch (UncategorizedSQLException e) {
            if (e.getCause() instanceof SQLException cause && cause.getErrorCode() == NO_SUCH_SAVEPOINT) {
                throw new IllegalStateException(
                        "Kedge cannot use this transaction, because the database ended it during the call. Let a"
                                + " deadlock's exception through, and avoid statements that commit, such as 'truncate'",
                        e);
            }
            throw e;
        }
    }

    /** Before the application's callbacks, which may take long. */
    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public void afterCommit() {
        restore()
                .filter(failure -> !SqlFailures.isUnreachable(failure))
                .ifPresent(failure -> LOG.warn(
                        "Kedge could not put back the wait_timeout of a connection, which the server will close when it has"
                                + " been idle for 10 seconds: {}",
                        SqlFailures.reason(failure)));
    }

    @Override
    public void afterCompletion(int status) {
        restore().ifPresent(failure -> LOG.debug("The session was not put back, and is most likely gone", failure));
    }

    /** Returns the failure, which must not pass for that of the transaction. */
    private Optional<RuntimeException> restore() {
        try {
            if (!restore.isEmpty()) {
                execute(restore);
            }
            return Optional.empty();
        } catch (UncategorizedSQLException e) {
            return Optional.of(e);
        } finally {
            restore = "";
        }
    }

    /** With no timeout, which MariaDB's driver would set by wrapping the statement in another {@code set}. */
    private void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new UncategorizedSQLException("Preparing the session", sql, e);
        }
    }
}
