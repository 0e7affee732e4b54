package dev.kedge.internal.state.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.jdbc.core.JdbcTemplate;

/** The databases that take arrays as parameters, and share their scripts. */
enum ArrayDialect implements Dialect {
    POSTGRESQL("PostgreSQL", "for share", "gen_random_uuid()") {
        /** Every statement has an index to use, but a plan made while a table was empty would go on scanning it. */
        @Override
        public void begin(JdbcTemplate jdbc) {
            jdbc.execute("set transaction isolation level read committed; set local enable_seqscan = off;"
                    + " set local enable_hashjoin = off; set local enable_mergejoin = off; " + IDLE_TIMEOUT);
        }

        @Override
        public void join(JdbcTemplate jdbc) {
            jdbc.execute(IDLE_TIMEOUT);
        }

        @Override
        public void queue(JdbcOperations jdbc, String name, boolean shared) {
            String function = shared ? "pg_advisory_xact_lock_shared" : "pg_advisory_xact_lock";
            jdbc.queryForList("select " + function + "(?, ?)", LOCK_SPACE, name.hashCode());
        }

        @Override
        public boolean hasTable(JdbcOperations jdbc, String table) {
            return !jdbc.queryForList(
                            "select 1 from pg_catalog.pg_tables where tablename = ?"
                                    + " and schemaname = any(current_schemas(false))",
                            table)
                    .isEmpty();
        }

        @Override
        String upsert(String columns, String values) {
            return "insert into kedge_value (" + columns + ") values (" + values + ") on conflict (id) do update"
                    + " set version = excluded.version, value_json = excluded.value_json, due = excluded.due";
        }
    },

    H2("H2", "for update", "random_uuid()") {
        /** By default H2 reports a commit up to half a second before it writes it. */
        @Override
        public void prepare(JdbcOperations jdbc) {
            jdbc.execute("set write_delay 0");
        }

        @Override
        public void begin(JdbcTemplate jdbc) {
            H2Compaction.nowAndThen(jdbc);
        }

        @Override
        public boolean hasTable(JdbcOperations jdbc, String table) {
            return !jdbc.queryForList(
                            "select 1 from information_schema.tables"
                                    + " where lower(table_name) = ? and table_schema = current_schema",
                            table)
                    .isEmpty();
        }

        @Override
        String upsert(String columns, String values) {
            return "merge into kedge_value (" + columns + ") key (id) values (" + values + ")";
        }
    };

    /** The first half of Kedge's advisory lock keys: "kedg" in ASCII. */
    private static final int LOCK_SPACE = 0x6b656467;

    /** A replica that freezes inside a transaction would hold its locks against its successor, so the server ends it. */
    private static final String IDLE_TIMEOUT = "set local idle_in_transaction_session_timeout = '10s'";

    private final String product;
    private final String readLock;
    private final String randomId;

    ArrayDialect(String product, String readLock, String randomId) {
        this.product = product;
        this.readLock = readLock;
        this.randomId = randomId;
    }

    static Optional<ArrayDialect> of(String product) {
        return Arrays.stream(values())
                .filter(dialect -> dialect.product.equals(product))
                .findFirst();
    }

    /** Whether it has {@code update ... from}. */
    boolean updatesFromArrays() {
        return this == POSTGRESQL;
    }

    abstract String upsert(String columns, String values);

    @Override
    public List<String> scripts() {
        return List.of(Schema.FIRST, Schema.SECOND);
    }

    @Override
    public boolean hadVersionOne() {
        return true;
    }

    @Override
    public boolean runsScriptsApart() {
        return false;
    }

    @Override
    public RowStatements rows(JdbcOperations jdbc) {
        return new ArrayRowStatements(jdbc, this);
    }

    @Override
    public RunStatements runs(JdbcOperations jdbc) {
        return new ArrayRunStatements(jdbc, this);
    }

    @Override
    public EntryStatements entries(JdbcOperations jdbc) {
        return this == POSTGRESQL ? new PostgresEntryStatements(jdbc) : new H2EntryStatements(jdbc);
    }

    /** Naming the key makes PostgreSQL refuse a table that a restore has not yet given one. */
    @Override
    public void insertIfAbsent(JdbcOperations jdbc, String tableAndColumns, String key, Object... values) {
        String parameters = String.join(", ", Collections.nCopies(values.length, "?"));
        String insert = "insert into " + tableAndColumns + " values (" + parameters + ")";
        try {
            jdbc.update(this == POSTGRESQL ? insert + " on conflict (" + key + ") do nothing" : insert, values);
        } catch (DuplicateKeyException taken) {
            // In H2 only the statement has failed.
        }
    }

    @Override
    public boolean mayCountOnlyChangedRows() {
        return false;
    }

    @Override
    public Object id(UUID id) {
        return id;
    }

    @Override
    public UUID id(ResultSet result, int column) throws SQLException {
        return result.getObject(column, UUID.class);
    }

    @Override
    public String through(String table, String index) {
        return table;
    }

    /** H2 reads an index in order only if the order names all of its columns. */
    @Override
    public String orderBy(String fixed, String rest) {
        return " order by " + fixed + ", " + rest;
    }

    @Override
    public String readLock() {
        return readLock;
    }

    @Override
    public String randomId() {
        return randomId;
    }

    @Override
    public String kindAndBolt() {
        return "kind || ' ' || bolt";
    }

    @Override
    public Condition dueAfter(StateRow row) {
        return new Condition("(due, id) > (?, ?)", List.of(row.due(), row.id()));
    }
}
