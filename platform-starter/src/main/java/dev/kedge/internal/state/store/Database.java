package dev.kedge.internal.state.store;

import dev.kedge.internal.spi.StoreWaits;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The application's database: finds out which it is, runs transactions on it, and calls its failures outages. */
public final class Database {

    private static final Logger LOG = LoggerFactory.getLogger(Database.class);
    private static final int STATEMENT_TIMEOUT_SECONDS = 30;

    final JdbcTemplate jdbc;
    private final DataSource dataSource;
    private final TransactionTemplate transactions;
    private final Options options;
    private final SessionPooling pooling = new SessionPooling();

    /** Who needs each of the tables that not every schema has. */
    private final Map<String, String> required = new ConcurrentHashMap<>();

    private volatile boolean inMemory;
    private volatile boolean autoCommits;

    /** Set once the database has been reached and found fit. */
    private volatile @Nullable Dialect dialect;

    private volatile int schemaVersion;

    /** Set when a table of version 1 is found missing, until the version has been read again. */
    private volatile boolean mayBeUpgraded;

    /**
     * What the user has allowed.
     *
     * @param allowInMemory whether the user asked for a database that is lost on restart
     */
    public record Options(boolean createSchema, boolean upgradeSchema, boolean allowInMemory) {}

    public Database(DataSource dataSource, Options options) {
        JdbcTransactionManager manager = new JdbcTransactionManager(dataSource);
        // The manager looks through a transaction-aware proxy to the DataSource that transactions are bound to.
        this.dataSource = Objects.requireNonNull(manager.getDataSource());
        this.options = options;
        this.jdbc = new JdbcTemplate(this.dataSource);
        this.jdbc.setQueryTimeout(STATEMENT_TIMEOUT_SECONDS);
        this.transactions = new TransactionTemplate(manager);
    }

    /**
     * Checks the database at start-up. One that is down does not stop the application, and is checked on first use.
     *
     * @throws UnusableStoreException if it answers and will not do
     */
    public void check() {
        try {
            dialect();
        } catch (DataAccessException | TransactionException e) {
            if (!SqlFailures.isUnreachable(e)) {
                throw new UnusableStoreException(
                        "Kedge cannot keep state in the application's database: " + SqlFailures.reason(e) + ".",
                        "Check spring.datasource.* and the user's rights on the kedge_ tables.",
                        e);
            }
            LOG.warn(
                    "The state store's database is not reachable; stateful bolts will wait for it: {}",
                    SqlFailures.reason(e));
        }
    }

    /**
     * Checks for a table that not every schema has: now, or else when the database is first reached, so that every use of
     * it fails with the remedy until the table is there.
     *
     * @param user the subject of a sentence
     * @throws UnusableStoreException if it is missing
     */
    void require(String table, String user) {
        Dialect known = dialect;
        if (required.putIfAbsent(table, user) != null || known == null) {
            return;
        }
        try {
            new Schema(jdbc, transactions, known).require(table, user);
        } catch (DataAccessException e) {
            dialect = null;
        }
    }

    /** Known after {@link #check}, since a database in memory is always reachable. */
    boolean isInMemory() {
        return inMemory;
    }

    /** Known inside {@link #transact}, and 0 until the database has been reached. */
    int schemaVersion() {
        return schemaVersion;
    }

    /** Whether this thread is inside a transaction on this database, whoever manages it. */
    boolean inTransaction() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.hasResource(dataSource);
    }

    /** Runs the work in this thread's transaction, or else in a new one, which a throw rolls back. */
    <T> T transact(Function<Dialect, T> work) {
        return StoreWaits.during(() -> run(work, false));
    }

    /** As {@link #transact}, for a read of one round trip, which needs no transaction where statements commit by themselves. */
    <T> T query(Function<Dialect, T> work) {
        return StoreWaits.during(() -> run(work, true));
    }

    private <T> T run(Function<Dialect, T> work, boolean oneRead) {
        try {
            Dialect known = dialect();
            if (oneRead
                    && autoCommits
                    && !pooling.isNoticed()
                    && !TransactionSynchronizationManager.isSynchronizationActive()) {
                return work.apply(known);
            }
            if (inTransaction()) {
                pooling.adapt(jdbc);
                return work.apply(known);
            }
            return Objects.requireNonNull(transactions.execute(status -> {
                pooling.adapt(jdbc);
                known.begin(jdbc);
                return work.apply(known);
            }));
        } catch (DataAccessException | TransactionException | UnusableStoreException e) {
            pooling.note(e);
            mayBeUpgraded = mayBeUpgraded || (e instanceof BadSqlGrammarException && schemaVersion == 1);
            throw inTransaction() ? SqlFailures.inCallersTransaction(e) : SqlFailures.outage(e);
        }
    }

    private Dialect dialect() {
        Dialect known = dialect;
        if (known == null) {
            known = Objects.requireNonNull(jdbc.execute((ConnectionCallback<Dialect>) this::identify));
            known.prepare(jdbc);
            schemaVersion = known.runsScriptsApart()
                    ? ensureSchemaApart(known)
                    : new Schema(jdbc, transactions, known).ensure(options);
            required.forEach(new Schema(jdbc, transactions, known)::require);
            // Tables made inside the caller's transaction may yet be rolled back.
            if (known.runsScriptsApart() || !inTransaction()) {
                dialect = known;
            }
        } else if (mayBeUpgraded) {
            schemaVersion = new Schema(jdbc, transactions, known).version();
            mayBeUpgraded = false;
            if (schemaVersion > 1) {
                LOG.info("Kedge's tables are now at schema version {}, and work on state goes on", schemaVersion);
            }
        }
        return known;
    }

    /** On a connection of its own, since creating a table would commit the transaction that this thread may be in. */
    private int ensureSchemaApart(Dialect known) {
        try (Connection connection = dataSource.getConnection()) {
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(true);
            try {
                JdbcTemplate apart = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
                apart.setQueryTimeout(STATEMENT_TIMEOUT_SECONDS);
                return new Schema(apart, TransactionOperations.withoutTransaction(), known).ensure(options);
            } finally {
                connection.setAutoCommit(autoCommit);
            }
        } catch (SQLException e) {
            throw new UncategorizedSQLException("Checking Kedge's tables", null, e);
        }
    }

    private Dialect identify(Connection connection) throws SQLException {
        autoCommits = connection.getAutoCommit();
        String product = connection.getMetaData().getDatabaseProductName();
        if (MySqlDialect.PRODUCTS.contains(product)) {
            return new MySqlDialect(MySqlSettings.read(connection));
        }
        Dialect found = ArrayDialect.of(product)
                .orElseThrow(() -> new UnusableStoreException(
                        "Kedge keeps state in PostgreSQL, MySQL, MariaDB or H2, and the application's database is "
                                + product + ".",
                        "Declare a DataSource bean named kedgeDataSource for Kedge to use, or set"
                                + " kedge.state.store=memory if state may be lost on restart."));
        String url = connection.getMetaData().getURL();
        inMemory = found == ArrayDialect.H2 && url.matches(".*[:/]mem:.*");
        if (url.startsWith("jdbc:h2:mem:") && !options.allowInMemory()) {
            throw new UnusableStoreException(
                    "The application's database is in memory, so state would be lost on restart.",
                    "Set spring.datasource.url to PostgreSQL, MySQL, MariaDB or a file (jdbc:h2:file:./data/state), or set"
                            + " kedge.state.store=memory if state may be lost.");
        }
        return found;
    }
}
