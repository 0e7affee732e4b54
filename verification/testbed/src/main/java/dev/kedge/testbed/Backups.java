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
            execute(List.of("create database " + backup));
            copy(database, backup);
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
            copy(backup, database);
        }
    }

    /** The rows of all tables are copied at one moment. */
    private void copy(String from, String to) {
        List<String> tables = tables(from);
        List<String> statements = new ArrayList<>();
        tables(to).stream()
                .filter(table -> !tables.contains(table))
                .forEach(table -> statements.add("drop table " + to + '.' + table));
        List<String> locks = new ArrayList<>();
        List<String> copies = new ArrayList<>();
        for (String table : tables) {
            String source = from + '.' + table;
            String target = to + '.' + table;
            statements.add("create table if not exists " + target + " like " + source);
            locks.add(source + " read, " + target + " write");
            copies.add("delete from " + target);
            copies.add("insert into " + target + " select * from " + source);
        }
        if (!tables.isEmpty()) {
            statements.add("lock tables " + String.join(", ", locks));
            statements.addAll(copies);
        }
        execute(statements);
    }

    private List<String> tables(String of) {
        try (Connection connection = DriverManager.getConnection(serverUrl);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("show tables from " + of)) {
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
