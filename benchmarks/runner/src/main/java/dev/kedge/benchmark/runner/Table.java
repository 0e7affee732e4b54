package dev.kedge.benchmark.runner;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** A query's right answer, as text. In a table without key columns, a row is its own key. */
final class Table {

    private final List<String> columns;
    private final int[] keyColumns;
    private final Map<String, List<String>> rowsByKey = new HashMap<>();

    /** @param columns in lower case */
    Table(List<String> columns, List<String> key) {
        this.columns = List.copyOf(columns);
        this.keyColumns = key.stream().mapToInt(this::indexOf).toArray();
    }

    void add(List<String> cells) {
        String row = row(cells);
        rowsByKey
                .computeIfAbsent(isKeyed() ? key(cells) : row, first -> new ArrayList<>(1))
                .add(row);
    }

    /** With key columns, the rows of which the answer must have one. Without, the copies that it must have. */
    Map<String, List<String>> rowsByKey() {
        return rowsByKey;
    }

    boolean isKeyed() {
        return keyColumns.length > 0;
    }

    List<String> columns() {
        return columns;
    }

    /** Or -1. */
    int indexOf(String column) {
        return columns.indexOf(column.toLowerCase(Locale.ROOT));
    }

    String row(List<String> cells) {
        return String.join("|", cells);
    }

    String key(List<String> cells) {
        StringJoiner key = new StringJoiner("|");
        for (int column : keyColumns) {
            key.add(cells.get(column));
        }
        return key.toString();
    }
}
