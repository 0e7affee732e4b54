package dev.kedge.internal.state.store;

import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * MySQL and MariaDB, with the driver of either.
 *
 * <p>InnoDB locks each row that a statement looks at, so a statement that locks many names its index. It grants locks in
 * order of arrival, so writers need no queue. No statement relies on {@code sql_mode}, on the counts of a batch, or on
 * whether the driver counts the rows that were found or those that were changed.
 */
record MySqlDialect(MySqlSettings settings) implements Dialect {

    /** What the drivers call the servers. MySQL's driver calls both MySQL. */
    static final Set<String> PRODUCTS = Set.of("MySQL", "MariaDB");

    private static final String SCRIPT = "dev/kedge/state/mysql-schema-2.sql";
    private static final long FEW_PAGES = 20;

    @Override
    public void prepare(JdbcOperations jdbc) {
        settings.check();
    }

    @Override
    public List<String> scripts() {
        return List.of(SCRIPT);
    }

    @Override
    public boolean hadVersionOne() {
        return false;
    }

    @Override
    public boolean runsScriptsApart() {
        return true;
    }

    /** The script commits as it goes, and only its last statement says that it has ended. */
    @Override
    public boolean hasSchema(JdbcOperations jdbc) {
        return hasTable(jdbc, "kedge_schema")
                && !jdbc.queryForList("select 1 from kedge_schema").isEmpty();
    }

    @Override
    public boolean hasTable(JdbcOperations jdbc, String table) {
        return !jdbc.queryForList(
                        "select 1 from information_schema.tables where table_schema = database() and table_name = ?",
                        table)
                .isEmpty();
    }

    @Override
    public void checkTables(JdbcOperations jdbc) {
        List<String> faults = MySqlTables.faults(jdbc);
        if (!faults.isEmpty()) {
            throw new UnusableStoreException(
                    "Kedge's tables would not keep state exact: " + String.join("; ", faults) + ".",
                    "Make them as classpath:" + SCRIPT + " in Kedge's jar does.");
        }
    }

    @Override
    public void begin(JdbcTemplate jdbc) {
        MySqlSession.begin(jdbc, settings.isolationVariable());
    }

    @Override
    public void beforeHandler(JdbcTemplate jdbc) {
        MySqlSession.beforeHandler(jdbc);
    }

    @Override
    public void join(JdbcTemplate jdbc) {
        MySqlSession.join(jdbc);
    }

    @Override
    public RowStatements rows(JdbcOperations jdbc) {
        return new MySqlRowStatements(new MultiRowSql(jdbc), this);
    }

    @Override
    public RunStatements runs(JdbcOperations jdbc) {
        return new MySqlRunStatements(jdbc, new MultiRowSql(jdbc), this);
    }

    @Override
    public EntryStatements entries(JdbcOperations jdbc) {
        return new MySqlEntryStatements(jdbc, new MultiRowSql(jdbc), this);
    }

    /**
     * It locks a row that is there for writing. {@code insert ignore} would share the lock, and two callers that went
     * on to update the row would deadlock.
     */
    @Override
    public void insertIfAbsent(JdbcOperations jdbc, String tableAndColumns, String key, Object... values) {
        String column = key.split(",", -1)[0];
        new MultiRowSql(jdbc)
                .update(
                        MultiRowSql.Shape.list(
                                "insert into " + tableAndColumns + " values ",
                                "(" + String.join(", ", Collections.nCopies(values.length, "?")) + ")",
                                " on duplicate key update " + column + " = " + column),
                        Collections.singletonList(values));
    }

    @Override
    public boolean mayCountOnlyChangedRows() {
        return true;
    }

    /** Big-endian, so that ids have the order that they have in the other databases. */
    @Override
    public byte[] id(UUID id) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .array();
    }

    @Override
    public UUID id(ResultSet result, int column) throws SQLException {
        ByteBuffer bytes = ByteBuffer.wrap(result.getBytes(column));
        return new UUID(bytes.getLong(), bytes.getLong());
    }

    @Override
    public String through(String table, String index) {
        return table + " force index (" + index + ")";
    }

    /** A table, to be read through its primary key. */
    String byKey(String table) {
        return through(table, "primary");
    }

    /** MariaDB sorts the whole range if the order names a binary column that the query compares with a text. */
    @Override
    public String orderBy(String fixed, String rest) {
        return " order by " + rest;
    }

    /**
     * A namespace of a few pages is sorted for each of them. A larger one is picked out of the whole table, which a scan
     * then reads once.
     */
    @Override
    public String forPage(JdbcOperations jdbc, Namespace namespace, int limit) {
        String byDue = JdbcStore.byDue(this);
        boolean small = jdbc.queryForList(
                        "select 1 from " + byDue + " where bolt = ? and kind = ? limit 1 offset ?",
                        namespace.bolt(),
                        namespace.kind().column(),
                        FEW_PAGES * limit)
                .isEmpty();
        return small ? byDue : byKey("kedge_value");
    }

    /** Only the form for several tables may name an index. */
    String deleteByKey(String table) {
        return "delete " + table + " from " + byKey(table);
    }

    @Override
    public String readLock() {
        return settings.isMariaDb() ? "lock in share mode" : "for share";
    }

    @Override
    public String randomId() {
        return "random_bytes(16)";
    }

    @Override
    public String kindAndBolt() {
        return "concat(kind, ' ', bolt)";
    }

    /** Neither server makes a range of a comparison of rows. */
    @Override
    public Condition dueAfter(StateRow row) {
        return new Condition("(due > ? or (due = ? and id > ?))", List.of(row.due(), row.due(), id(row.id())));
    }

    /** The end of an insert into {@code kedge_value} that overwrites what can change in a value that is there. */
    String overwritingValues() {
        return overwriting("version", "value_json", "due");
    }

    /** The end of an insert that overwrites these columns of a row that is there. */
    String overwriting(String... columns) {
        boolean aliased = settings.hasRowAliases();
        return Arrays.stream(columns)
                .map(column -> column + (aliased ? " = c." + column : " = values(" + column + ")"))
                .collect(Collectors.joining(", ", (aliased ? " as c" : "") + " on duplicate key update ", ""));
    }
}
