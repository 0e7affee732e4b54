package dev.kedge.internal.state.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.jdbc.core.JdbcTemplate;

/** What differs between the supported databases. Its methods run in a transaction that the caller holds, unless they say so. */
interface Dialect {

    /** Runs once, before the store is used, and in no transaction of the store's. */
    default void prepare(JdbcOperations jdbc) {}

    /** The scripts that make the tables, in order. */
    List<String> scripts();

    /** Whether the first release ran on it, so that there may be tables or marks of version 1. */
    boolean hadVersionOne();

    /** Whether the scripts cannot share a transaction with other work. If so, they may be run again, and by several at once. */
    boolean runsScriptsApart();

    /** Asks the catalog, since a failed query would spoil the transaction. */
    boolean hasTable(JdbcOperations jdbc, String table);

    default boolean hasSchema(JdbcOperations jdbc) {
        return hasTable(jdbc, "kedge_schema");
    }

    /** Throws {@link UnusableStoreException} if the tables differ from the scripts' in a way that would lose data in silence */
    default void checkTables(JdbcOperations jdbc) {}

    /** Runs first in each of the store's own transactions, and makes it read committed. */
    void begin(JdbcTemplate jdbc);

    /** Runs in a handler's transaction, before the handler is called. */
    default void beforeHandler(JdbcTemplate jdbc) {}

    /** Runs before a call's changes are written in the handler's transaction, which commits right after. */
    default void join(JdbcTemplate jdbc) {}

    /** Takes a lock until the transaction ends, in order of arrival, where row locks let readers starve a writer. */
    default void queue(JdbcOperations jdbc, String name, boolean shared) {}

    RowStatements rows(JdbcOperations jdbc);

    RunStatements runs(JdbcOperations jdbc);

    EntryStatements entries(JdbcOperations jdbc);

    /** Inserts a row unless its key is taken, and leaves the transaction usable either way. */
    void insertIfAbsent(JdbcOperations jdbc, String tableAndColumns, String key, Object... values);

    /** Whether an update's count may leave out the rows that it found and did not have to change. */
    boolean mayCountOnlyChangedRows();

    /** An id as a parameter. */
    Object id(UUID id);

    UUID id(ResultSet result, int column) throws SQLException;

    /** A table in a {@code from} clause, to be read through the index. */
    String through(String table, String index);

    /** An {@code order by} clause that an index serves, whose first columns the query has fixed. */
    String orderBy(String fixed, String rest);

    /** The table of values in a {@code from} clause, to be read for a page of a namespace in order of id. */
    default String forPage(JdbcOperations jdbc, Namespace namespace, int limit) {
        return "kedge_value";
    }

    /** The end of a query that takes shared locks. */
    String readLock();

    /** An expression that gives a new id for each row. */
    String randomId();

    /** An expression for a value's kind, a space and its bolt. */
    String kindAndBolt();

    /** A condition that a value comes after another, in order of time and id. */
    Condition dueAfter(StateRow row);

    record Condition(String sql, List<Object> arguments) {}
}
