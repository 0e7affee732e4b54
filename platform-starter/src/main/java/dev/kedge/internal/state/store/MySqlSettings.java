package dev.kedge.internal.state.store;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a MySQL or MariaDB server said of itself when it was first reached.
 *
 * @param variables by name; one that the server does not have is missing
 */
record MySqlSettings(Map<String, String> variables) {

    private static final Logger LOG = LoggerFactory.getLogger(MySqlSettings.class);
    private static final Pattern NOT_DIGITS = Pattern.compile("\\D+");
    private static final String ELSEWHERE = "declare a DataSource bean named kedgeDataSource for Kedge to use.";

    static MySqlSettings read(Connection connection) throws SQLException {
        Map<String, String> variables = new HashMap<>();
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery("show variables where variable_name in ('version',"
                        + " 'transaction_isolation', 'max_allowed_packet', 'log_bin', 'binlog_format', 'sync_binlog',"
                        + " 'innodb_flush_log_at_trx_commit', 'wsrep_on', 'group_replication_single_primary_mode')")) {
            while (result.next()) {
                variables.put(result.getString(1), result.getString(2));
            }
        }
        return new MySqlSettings(Map.copyOf(variables));
    }

    boolean isMariaDb() {
        return version().contains("MariaDB");
    }

    /** Whether an insert can name its new row. Where it can, {@code values()} is deprecated. */
    boolean hasRowAliases() {
        return !isMariaDb() && isAtLeast(8, 0, 19);
    }

    /** MariaDB has MySQL's name for it from 11.1. */
    String isolationVariable() {
        return variables.containsKey("transaction_isolation") ? "transaction_isolation" : "tx_isolation";
    }

    /**
     * Warns of settings that lose commits, which Kedge notices when it happens.
     *
     * @throws UnusableStoreException if state would not be exact, or could not be written
     */
    void check() {
        if (isMariaDb() ? !isAtLeast(10, 11) : !isAtLeast(8)) {
            throw new UnusableStoreException(
                    "Kedge needs MySQL 8 or MariaDB 10.11, or later, and the server is " + version() + ".",
                    "Upgrade it, or " + ELSEWHERE);
        }
        if (is("wsrep_on", "ON") || is("group_replication_single_primary_mode", "OFF")) {
            throw new UnusableStoreException(
                    "The database is a cluster that takes writes on several nodes, as Galera and multi-primary Group"
                            + " Replication do. Its row locks hold on one node only, so a tuple could count twice.",
                    "Use a server or cluster with one primary, or " + ELSEWHERE);
        }
        if (is("log_bin", "ON") && is("binlog_format", "STATEMENT")) {
            throw new UnusableStoreException(
                    "The server has binlog_format=STATEMENT, and so refuses writes at READ COMMITTED, which Kedge uses.",
                    "Set binlog_format to ROW or MIXED.");
        }
        long packet = Long.parseLong(variables.getOrDefault("max_allowed_packet", "0"));
        if (packet < MultiRowSql.LEAST_PACKET) {
            throw new UnusableStoreException(
                    "The server has max_allowed_packet=" + packet + ", and Kedge's statements need "
                            + MultiRowSql.LEAST_PACKET + ".",
                    "Set it to 64M.");
        }
        if (is("innodb_flush_log_at_trx_commit", "0") || is("innodb_flush_log_at_trx_commit", "2")) {
            warnOfLostCommits("innodb_flush_log_at_trx_commit");
        }
        if (is("log_bin", "ON") && !is("sync_binlog", "1")) {
            warnOfLostCommits("sync_binlog");
        }
    }

    private void warnOfLostCommits(String variable) {
        LOG.warn(
                "The database has {}={}, so a crash can lose commits that it has confirmed. Work on state then stops"
                        + " until you replay or accept the loss. Set it to 1",
                variable,
                variables.get(variable));
    }

    private boolean is(String variable, String value) {
        return value.equalsIgnoreCase(variables.get(variable));
    }

    private String version() {
        return variables.getOrDefault("version", "0");
    }

    private boolean isAtLeast(long... least) {
        long[] numbers = NOT_DIGITS
                .splitAsStream(version())
                .filter(digits -> !digits.isEmpty())
                .limit(least.length)
                .mapToLong(Long::parseLong)
                .toArray();
        return Arrays.compare(numbers, least) >= 0;
    }
}
