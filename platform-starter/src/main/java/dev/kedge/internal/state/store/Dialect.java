package dev.kedge.internal.state.store;

import java.util.Arrays;
import java.util.Collections;
import java.util.Optional;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcOperations;

/** The little that differs between the supported databases. */
enum Dialect {
    POSTGRESQL("PostgreSQL", "for share", "gen_random_uuid()") {
        /** Every statement has an index to use, but a plan made while a table was empty would go on scanning it. */
        @Override
        void begin(JdbcOperations jdbc) {
            jdbc.execute("set transaction isolation level read committed; set local enable_seqscan = off;"
                    + " set local enable_hashjoin = off; set local enable_mergejoin = off; " + IDLE_TIMEOUT);
        }

        @Override
        void join(JdbcOperations jdbc) {
            jdbc.execute(IDLE_TIMEOUT);
        }

        @Override
        void queue(JdbcOperations jdbc, String name, boolean shared) {
            String function = shared ? "pg_advisory_xact_lock_shared" : "pg_advisory_xact_lock";
            jdbc.queryForList("select " + function + "(?, ?)", LOCK_SPACE, name.hashCode());
        }

        @Override
        boolean hasSchema(JdbcOperations jdbc) {
            return !jdbc.queryForList("select 1 from pg_catalog.pg_tables where tablename = 'kedge_schema'"
                            + " and schemaname = any(current_schemas(false))")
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
        void prepare(JdbcOperations jdbc) {
            jdbc.execute("set write_delay 0");
        }

        @Override
        void begin(JdbcOperations jdbc) {
            H2Compaction.nowAndThen(jdbc);
        }

        @Override
        boolean hasSchema(JdbcOperations jdbc) {
            return !jdbc.queryForList("select 1 from information_schema.tables"
                            + " where lower(table_name) = 'kedge_schema' and table_schema = current_schema")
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
    final String readLock;
    final String randomUuid;

    Dialect(String product, String readLock, String randomUuid) {
        this.product = product;
        this.readLock = readLock;
        this.randomUuid = randomUuid;
    }

    static Optional<Dialect> of(String product) {
        return Arrays.stream(values())
                .filter(dialect -> dialect.product.equals(product))
                .findFirst();
    }

    /** Runs once, before the store is used. */
    void prepare(JdbcOperations jdbc) {}

    /** Runs first in each of the store's own transactions. */
    void begin(JdbcOperations jdbc) {}

    /** Runs before a call's changes are written in the handler's transaction, which commits right after. */
    void join(JdbcOperations jdbc) {}

    /** Takes a lock until the transaction ends, in order of arrival. Row locks let readers starve a writer. */
    void queue(JdbcOperations jdbc, String name, boolean shared) {}

    /** Whether it has {@code update ... from}. */
    boolean updatesFromArrays() {
        return this == POSTGRESQL;
    }

    /** Asks the catalog, since a failed query would spoil the transaction. */
    abstract boolean hasSchema(JdbcOperations jdbc);

    abstract String upsert(String columns, String values);

    /**
     * Inserts a row unless its key is taken, and leaves the transaction usable either way. Naming the key makes
     * PostgreSQL refuse a table that a restore has not yet given one.
     */
    boolean insertIfAbsent(JdbcOperations jdbc, String tableAndColumns, String key, Object... values) {
        String parameters = String.join(", ", Collections.nCopies(values.length, "?"));
        String insert = "insert into " + tableAndColumns + " values (" + parameters + ")";
        try {
            return jdbc.update(this == POSTGRESQL ? insert + " on conflict (" + key + ") do nothing" : insert, values)
                    > 0;
        } catch (DuplicateKeyException taken) {
            return false;
        }
    }
}
