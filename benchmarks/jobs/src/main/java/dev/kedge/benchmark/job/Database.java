package dev.kedge.benchmark.job;

import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** What PostgreSQL says of a contender's database. It is asked through another database, so that asking adds nothing. */
public record Database(String jdbcUrl) {

    /** Tables and indexes, with their dead rows and free space, but not the write-ahead log. */
    public long bytes() {
        return ask("select pg_database_size(?::name)");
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
