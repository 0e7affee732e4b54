package dev.kedge.internal.state.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/** Reads and writes the entries of maps. All but {@link #range} run in a transaction that the caller holds. */
interface EntryStatements {

    String TABLE = "kedge_entry";
    String COLUMNS = "sort_key, key_json, value_json";
    String IN_RANGE = " where map_id = ? and sort_key >= ? and sort_key < ?";

    record Row(UUID map, MapEntry entry) {}

    /** In one round trip, and at a cost that does not depend on what lies beyond the limit. */
    List<MapEntry> range(UUID map, String from, String to, int limit);

    void put(List<Row> rows);

    void remove(List<Row> rows);

    void clear(Collection<UUID> maps);

    /** Deletes at most so many of the maps' entries, and says whether any may be left. */
    boolean clearSome(Collection<UUID> maps, int limit);

    default void write(List<EntryChanges> maps) {
        clear(maps.stream().filter(EntryChanges::cleared).map(EntryChanges::map).toList());
        List<Row> rows = maps.stream()
                .flatMap(changes -> changes.entries().stream().map(entry -> new Row(changes.map(), entry)))
                .toList();
        remove(rows.stream().filter(row -> row.entry().value() == null).toList());
        put(rows.stream().filter(row -> row.entry().value() != null).toList());
    }

    static byte[] bytes(String position) {
        return HexFormat.of().parseHex(position);
    }

    static MapEntry entry(ResultSet result, int number) throws SQLException {
        return new MapEntry(
                HexFormat.of().formatHex(result.getBytes(1)),
                Objects.requireNonNull(result.getString(2)),
                result.getString(3));
    }
}
