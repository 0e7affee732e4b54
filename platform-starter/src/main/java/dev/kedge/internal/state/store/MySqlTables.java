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
                    + " 'kedge_settled', 'kedge_mark_run', 'kedge_mark_row', 'kedge_mark_lock', 'kedge_entry')";

    /** Patterns for a column's type and collation. */
    private static final Map<String, String> TYPES = Map.of(
            "bolt", "varbinary\\(512\\)",
            "map_id", "binary\\(16\\)",
            "sort_key", "varbinary\\(2048\\)",
            "log", "binary\\(16\\)",
            "id", "binary\\(16\\)|bigint\\S*",
            "key_json", "longtext utf8mb4_bin",
            "value_json", "longtext utf8mb4_bin",
            "emits", "longtext utf8mb4_bin|longblob",
            "marks", "longblob");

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
