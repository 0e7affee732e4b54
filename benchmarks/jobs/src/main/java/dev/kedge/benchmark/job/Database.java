package dev.kedge.benchmark.job;

import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What the server says of a contender's database. Asking adds no transaction to it. */
public record Database(String jdbcUrl) {

    /** A connection that has gone idle reports its last transactions after ten seconds, and this allows for that. */
    static final Duration STATISTICS_DELAY = Duration.ofSeconds(12);

    private static final String TABLES = " from information_schema.tables where table_schema = database()";

    /** Tables and indexes, with their dead rows and free space, but not the write-ahead log. */
    public long bytes() {
        if (isPostgres()) {
            return askPostgres("select pg_database_size(?::name)");
        }
        // The sizes are those of the last analysis.
        askMySql("select table_name" + TABLES, 1).forEach(table -> askMySql("analyze table " + table, 1));
        return sum(askMySql("select data_length + index_length" + TABLES, 1));
    }

    /**
     * Commits and rollbacks, while {@code work} runs. A connection holds back up to a second's worth, so the load must be
     * steady from {@link #STATISTICS_DELAY} before the start: then about as many are missing at each end.
     */
    double transactionsPerSecond(Runnable work) {
        long before = transactions();
        long start = System.nanoTime();
        work.run();
        return (transactions() - before) * 1e9 / (System.nanoTime() - start);
    }

    /** MySQL and MariaDB count for the whole server, which a contender has to itself. */
    private long transactions() {
        return isPostgres()
                ? askPostgres("select xact_commit + xact_rollback from pg_stat_database where datname = ?")
                : sum(askMySql("show global status where variable_name in ('Com_commit', 'Com_rollback')", 2));
    }

    private boolean isPostgres() {
        return jdbcUrl.startsWith("jdbc:postgresql:");
    }

    /** Through another database. */
    private long askPostgres(String queryByName) {
        String path = URI.create(jdbcUrl.substring("jdbc:".length())).getPath();
        try (Connection connection = DriverManager.getConnection(jdbcUrl.replace(path + '?', "/postgres?"));
                PreparedStatement query = connection.prepareStatement(queryByName)) {
            query.setString(1, path.substring(1));
            try (ResultSet row = query.executeQuery()) {
                row.next();
                return row.getLong(1);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private List<String> askMySql(String sql, int column) {
        try (Connection connection = DriverManager.getConnection(jdbcUrl);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(column));
            }
            return values;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static long sum(List<String> numbers) {
        return numbers.stream().mapToLong(Long::parseLong).sum();
    }
}
