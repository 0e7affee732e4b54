package dev.kedge.internal.state.store;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.jdbc.core.RowCallbackHandler;

/**
 * Finds what a migration tool or a server's defaults have changed in the tables, where MySQL and MariaDB would then lose
 * data with no error: by cutting a value short, folding the case of a name, or ignoring a rollback.
 */
final class MySqlTables {

    private static final String WHICH =
            " where table_schema = database() and table_name in ('kedge_value', 'kedge_bolt',"
                    + " 'kedge_settled', 'kedge_mark_run', 'kedge_mark_row', 'kedge_mark_lock', 'kedge_entry',"
                    + " 'kedge_outbox', 'kedge_outbox_entry')";

    /** Patterns for a column's type and collation. */
    private static final Map<String, String> TYPES = Map.ofEntries(
            Map.entry("bolt", "varbinary\\(512\\)"),
            Map.entry("map_id", "binary\\(16\\)"),
            Map.entry("sort_key", "varbinary\\(2048\\)"),
            Map.entry("log", "binary\\(16\\)"),
            Map.entry("id", "binary\\(16\\)|bigint\\S*"),
            Map.entry("key_json", "longtext utf8mb4_bin"),
            Map.entry("value_json", "longtext utf8mb4_bin"),
            Map.entry("emits", "longtext utf8mb4_bin|longblob"),
            Map.entry("outbox", "varbinary\\(512\\)"),
            Map.entry("body", "longblob"),
            Map.entry("marks", "longblob"));

    private MySqlTables() {}

    /** A clause for each. */
    static List<String> faults(JdbcOperations jdbc) {
        List<String> faults = new ArrayList<>();
        RowCallbackHandler table = result -> {
            if (!"InnoDB".equalsIgnoreCase(result.getString(2))) {
                faults.add(result.getString(1) + " has the engine " + result.getString(2) + ", not InnoDB");
            }
        };
        jdbc.query("select table_name, engine from information_schema.tables" + WHICH, table);
        RowCallbackHandler column = result -> {
            String expected = TYPES.get(result.getString(2));
            String collation = result.getString(4);
            String type = (result.getString(3) + (collation == null ? "" : " " + collation)).toLowerCase(Locale.ROOT);
            if (expected != null && !type.matches(expected)) {
                faults.add(result.getString(1) + '.' + result.getString(2) + " is " + type);
            }
        };
        jdbc.query(
                "select table_name, column_name, column_type, collation_name from information_schema.columns" + WHICH,
                column);
        return faults;
    }
}
