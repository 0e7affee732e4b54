package dev.kedge.testbed;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Copies one database of a {@link DatabaseServer}, and puts a copy back. On PostgreSQL, both break the connections to it. */
public final class Backups {

    private final String database;
    private final boolean postgres;
    private final String serverUrl;
    private int taken;

    /** @param jdbcUrl as {@link DatabaseServer#newDatabase} gives it */
    public Backups(String jdbcUrl) {
        this.database = jdbcUrl.replaceFirst(".*/(\\w+)\\?.*", "$1");
        this.postgres = jdbcUrl.startsWith("jdbc:postgresql:");
        this.serverUrl = postgres ? jdbcUrl.replace("/" + database + "?", "/postgres?") : jdbcUrl;
    }

    /** Returns the name of the backup. */
    public String take() {
        String backup = database + "_backup" + ++taken;
        if (postgres) {
            execute(List.of(
                    "alter database " + database + " allow_connections false",
                    "select pg_terminate_backend(pid) from pg_stat_activity where datname = '" + database + "'",
                    "create database " + backup + " template " + database,
                    "alter database " + database + " allow_connections true"));
        } else {
            List<String> statements = new ArrayList<>(List.of("create database " + backup));
            tables().forEach(table -> statements.add("create table " + backup + '.' + table + " like " + table));
            execute(statements);
            copyRows(database, backup);
        }
        return backup;
    }

    public void restore(String backup) {
        if (postgres) {
            execute(List.of(
                    "alter database " + database + " allow_connections false",
                    "drop database " + database + " with (force)",
                    "create database " + database + " template " + backup));
        } else {
            copyRows(backup, database);
        }
    }

    /** All tables at one moment. */
    private void copyRows(String from, String to) {
        List<String> locks = new ArrayList<>();
        List<String> statements = new ArrayList<>();
        for (String table : tables()) {
            locks.add(from + '.' + table + " read, " + to + '.' + table + " write");
            statements.add("delete from " + to + '.' + table);
            statements.add("insert into " + to + '.' + table + " select * from " + from + '.' + table);
        }
        statements.add(0, "lock tables " + String.join(", ", locks));
        execute(statements);
    }

    private List<String> tables() {
        try (Connection connection = DriverManager.getConnection(serverUrl);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("show tables")) {
            List<String> tables = new ArrayList<>();
            while (rows.next()) {
                tables.add(rows.getString(1));
            }
            return tables;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private void execute(List<String> statements) {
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
