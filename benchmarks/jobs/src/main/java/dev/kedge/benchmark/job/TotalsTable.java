package dev.kedge.benchmark.job;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;

/** The table {@code totals (pane, total)}, where the contenders that use a database leave their windowed sums. */
public final class TotalsTable {

    private TotalsTable() {}

    public static void create(DataSource database, WindowSums job) throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("create table totals (pane varchar(100) primary key, total bigint not null)");
        }
        job.resultsAreIn(() -> read(database));
    }

    private static Map<String, Long> read(DataSource database) {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("select pane, total from totals")) {
            Map<String, Long> totals = new HashMap<>();
            while (rows.next()) {
                totals.put(rows.getString(1), rows.getLong(2));
            }
            return totals;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
