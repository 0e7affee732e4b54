package dev.kedge.benchmark.job;

import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;

/** What PostgreSQL says of a contender's database. It is asked through another database, so that asking adds nothing. */
public record Database(String jdbcUrl) {

    /** A connection that has gone idle reports its last transactions after ten seconds, and this allows for that. */
    static final Duration STATISTICS_DELAY = Duration.ofSeconds(12);

    /** Tables and indexes, with their dead rows and free space, but not the write-ahead log. */
    public long bytes() {
        return ask("select pg_database_size(?::name)");
    }

    /**
     * Commits and rollbacks, while {@code work} runs. A connection holds back up to a second's worth, so the load must be
     * steady from {@link #STATISTICS_DELAY} before the start: then about as many are missing at each end.
     */
    double transactionsPerSecond(Runnable work) {
        String query = "select xact_commit + xact_rollback from pg_stat_database where datname = ?";
        long before = ask(query);
        long start = System.nanoTime();
        work.run();
        return (ask(query) - before) * 1e9 / (System.nanoTime() - start);
    }

    private long ask(String queryByName) {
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
}
