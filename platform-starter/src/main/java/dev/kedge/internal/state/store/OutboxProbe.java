package dev.kedge.internal.state.store;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;

/** Looks for outboxes in a database that may have none of Kedge's tables, and changes nothing in it. */
public final class OutboxProbe {

    private static final int TIMEOUT_SECONDS = 10;

    private OutboxProbe() {}

    /** Whether any outbox's name starts with the prefix. It throws if the database does not answer. */
    public static boolean finds(DataSource dataSource, String prefix) {
        JdbcTemplate jdbc = new JdbcTemplate(dataSource);
        jdbc.setQueryTimeout(TIMEOUT_SECONDS);
        return Boolean.TRUE.equals(jdbc.execute((ConnectionCallback<Boolean>) OutboxProbe::hasTable))
                && !JdbcOutboxes.names(jdbc, prefix).isEmpty();
    }

    /** Asks the catalog, since the server would log a query that fails. */
    private static boolean hasTable(Connection connection) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        String table = database.storesUpperCaseIdentifiers() ? "KEDGE_OUTBOX" : "kedge_outbox";
        try (ResultSet found = database.getTables(connection.getCatalog(), null, table, null)) {
            return found.next();
        }
    }
}
