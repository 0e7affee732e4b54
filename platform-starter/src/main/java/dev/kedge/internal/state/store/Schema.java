package dev.kedge.internal.state.store;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.jdbc.datasource.init.ScriptUtils;
import org.springframework.transaction.support.TransactionOperations;

/** Checks that the tables are there, and creates or upgrades them if it may. Safe when several replicas start at once. */
record Schema(JdbcOperations jdbc, TransactionOperations transactions, Dialect dialect) {

    private static final Logger LOG = LoggerFactory.getLogger(Schema.class);
    static final String FIRST = "dev/kedge/state/schema-1.sql";
    static final String SECOND = "dev/kedge/state/schema-2.sql";

    /** Returns the version of the tables. */
    int ensure(Database.Options options) {
        BooleanSupplier missing = () -> !dialect.hasSchema(jdbc);
        if (missing.getAsBoolean()) {
            if (!options.createSchema()) {
                throw new UnusableStoreException(
                        "Kedge's tables are missing, and kedge.state.initialize-schema is false.",
                        remedy(dialect.scripts()));
            }
            run("create", dialect.scripts(), missing);
        }
        if (options.upgradeSchema() && version() == 1) {
            run("upgrade", List.of(SECOND), () -> version() == 1);
            LOG.info("Kedge's tables have been upgraded to schema version 2");
        }
        int version = version();
        dialect.checkTables(jdbc);
        if (version == 1) {
            LOG.warn(
                    "Kedge's tables are at schema version 1. State is exact there, but slower, and takes a row for each"
                            + " record. Once no replica runs the first release, add classpath:{} from Kedge's jar to your"
                            + " migrations, or set kedge.state.upgrade-schema=true",
                    SECOND);
        }
        return version;
    }

    /** @param user the subject of a sentence */
    void require(String table, String user) {
        boolean first = version() == 1;
        if (!first && dialect.hasTable(jdbc, table)) {
            return;
        }
        String script = dialect.scripts().get(dialect.scripts().size() - 1);
        String needs = user + " needs the table " + table;
        throw first
                ? new UnusableStoreException(
                        needs + ", and Kedge's tables are at schema version 1, which lacks it.",
                        "Once no replica runs the first release, add classpath:" + script
                                + " from Kedge's jar to your migrations, or set kedge.state.upgrade-schema=true.")
                : new UnusableStoreException(
                        needs + ", which the database lacks.",
                        "Run classpath:" + script + " from Kedge's jar again. It adds only what is missing.");
    }

    int version() {
        List<Integer> versions =
                jdbc.query("select version from kedge_schema order by version", (row, number) -> row.getInt(1));
        if (!versions.contains(1) && !versions.contains(2)) {
            throw new UnusableStoreException(
                    "Kedge's tables serve schema versions " + versions + ", and this release needs 1 or 2.",
                    "Run the release of Kedge that last migrated them, or use another database.");
        }
        return versions.contains(2) ? 2 : 1;
    }

    private void run(String purpose, List<String> scripts, BooleanSupplier stillNeeded) {
        try {
            if (dialect.runsScriptsApart()) {
                scripts.forEach(this::execute);
                return;
            }
            // H2 runs inside this process and has no advisory locks, so the monitor takes their place.
            synchronized (Schema.class) {
                transactions.executeWithoutResult(status -> {
                    // Every release takes the lock under this name.
                    dialect.queue(jdbc, FIRST, false);
                    // Even "if not exists" locks a table, and could deadlock with a replica that is at work.
                    if (stillNeeded.getAsBoolean()) {
                        scripts.forEach(this::execute);
                    }
                });
            }
        } catch (DataAccessException e) {
            if (SqlFailures.isUnreachable(e)) {
                throw e;
            }
            throw new UnusableStoreException(
                    "Kedge could not " + purpose + " its tables: "
                            + e.getMostSpecificCause().getMessage() + ".",
                    remedy(scripts),
                    e);
        }
    }

    private void execute(String script) {
        jdbc.execute((ConnectionCallback<Boolean>) connection -> {
            ScriptUtils.executeSqlScript(connection, new ClassPathResource(script, Schema.class.getClassLoader()));
            return true;
        });
    }

    private static String remedy(List<String> scripts) {
        return "Run classpath:" + String.join(" and then classpath:", scripts)
                + " from Kedge's jar with your migrations, or as a user who may create tables.";
    }
}
