package dev.kedge.testbed;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** Copies one database of a {@link PostgresServer}, and puts a copy back. Both break the connections to it. */
public final class Backups {

    private final String database;
    private final String serverUrl;
    private int taken;

    /** @param jdbcUrl as {@link PostgresServer#newDatabase} gives it */
    public Backups(String jdbcUrl) {
        this.database = jdbcUrl.replaceFirst(".*/(\\w+)\\?.*", "$1");
        this.serverUrl = jdbcUrl.replace("/" + database + "?", "/postgres?");
    }

    /** Returns the name of the backup. */
    public String take() {
        String backup = database + "_backup" + ++taken;
        execute(
                "alter database " + database + " allow_connections false",
                "select pg_terminate_backend(pid) from pg_stat_activity where datname = '" + database + "'",
                "create database " + backup + " template " + database,
                "alter database " + database + " allow_connections true");
        return backup;
    }

    public void restore(String backup) {
        execute(
                "alter database " + database + " allow_connections false",
                "drop database " + database + " with (force)",
                "create database " + database + " template " + backup);
    }

    private void execute(String... statements) {
        try (Connection connection = DriverManager.getConnection(serverUrl);
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
