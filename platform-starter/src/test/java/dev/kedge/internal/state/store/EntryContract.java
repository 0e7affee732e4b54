package dev.kedge.internal.state.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.state.store.Namespace.Kind;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a store that can keep the entries of maps must do besides. */
abstract class EntryContract extends StoreContract {

    static MapEntry entry(String position, String value) {
        return new MapEntry(position, "\"k" + position + '"', value);
    }

    static MapEntry removal(String position) {
        return new MapEntry(position, "", null);
    }

    static List<MapEntry> numbered(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> entry(HexFormat.of().toHexDigits(i), "1"))
                .toList();
    }

    StateRow storedMap(Kind kind, List<MapEntry> entries) {
        StateRow row = row(5);
        List<EntryChanges> maps = List.of(new EntryChanges(row.id(), false, entries));
        assertThat(store.write(new Changes(
                        values,
                        0,
                        List.of(),
                        List.of(),
                        List.of(),
                        List.of(),
                        StateRow.NEVER,
                        Map.of(kind, List.of(row)),
                        maps)))
                .isTrue();
        return row;
    }

    boolean change(StateRow map, List<Mark> marks, boolean cleared, MapEntry... entries) {
        List<EntryChanges> maps = List.of(new EntryChanges(map.id(), cleared, List.of(entries)));
        return store.write(new Changes(
                values, 0, marks, List.of(), List.of(update(map, "0", 5)), List.of(), StateRow.NEVER, Map.of(), maps));
    }

    List<MapEntry> all(StateRow map) {
        return store.entries(map.id(), "", "ffffffffff", Integer.MAX_VALUE);
    }

    @Test
    void entriesComeInTheOrderOfTheirUnsignedBytes() {
        List<MapEntry> ordered = Stream.of(
                        "", "00", "0000", "20", "2020", "27", "41", "5c", "61", "7f", "80", "ff", "ff00")
                .map(position -> entry(position, "\"'\\\\\""))
                .toList();
        StateRow map = storedMap(
                Kind.MAP,
                IntStream.range(0, 13).mapToObj(i -> ordered.get(i * 5 % 13)).toList());
        storedMap(Kind.MAP, List.of(entry("21", "0")));

        assertThat(all(map)).isEqualTo(ordered);
        assertThat(store.entries(map.id(), "20", "80", 99)).isEqualTo(ordered.subList(3, 10));
        assertThat(store.entries(map.id(), ordered.get(1).next(), "80", 2)).isEqualTo(ordered.subList(2, 4));
        assertThat(store.entries(map.id(), "20", "2000", 9)).containsExactly(ordered.get(3));
        assertThat(store.entries(map.id(), "20", "20", 9)).isEmpty();
        assertThat(store.entries(UUID.randomUUID(), "", "ff", 9)).isEmpty();
    }

    @Test
    void theLongestPositionsStayApart() {
        byte[] bytes = new byte[MapEntry.LONGEST_POSITION - 1];
        new Random(1).nextBytes(bytes);
        String most = HexFormat.of().formatHex(bytes);
        List<MapEntry> entries = List.of(entry(most + "01", "1"), entry(most + "02", "2"));

        StateRow map = storedMap(Kind.MAP, entries);

        assertThat(all(map)).isEqualTo(entries);
        assertThat(store.entries(map.id(), entries.get(0).next(), most + "03", 9))
                .containsExactly(entries.get(1));
    }

    @Test
    void aWriteReplacesAndRemovesEntriesOfItsMapOnly() {
        List<MapEntry> before = List.of(entry("01", "1"), entry("02", "2"), entry("03", "3"));
        StateRow map = storedMap(Kind.JOIN, before);
        StateRow other = storedMap(Kind.JOIN, before);
        MapEntry replaced = new MapEntry("01", "\"new\"", "9");

        assertThat(change(map, List.of(), false, replaced, removal("02"), removal("07"), entry("04", "4")))
                .isTrue();

        assertThat(all(map)).containsExactly(replaced, entry("03", "3"), entry("04", "4"));
        assertThat(all(other)).isEqualTo(before);
        assertThat(store.count(new Namespace(bolt, Kind.JOIN))).isEqualTo(2);
        assertThat(store.hasRows(values)).isFalse();
    }

    @Test
    void aClearGoesBeforeTheEntriesThatAreWrittenWithIt() {
        StateRow map = storedMap(Kind.MAP, numbered(3));
        StateRow other = storedMap(Kind.MAP, numbered(3));

        assertThat(change(map, List.of(), true, entry("00000001", "9"))).isTrue();

        assertThat(all(map)).containsExactly(entry("00000001", "9"));
        assertThat(all(other)).hasSize(3);
    }

    @Test
    void aRefusedWriteLeavesTheEntries() {
        StateRow map = storedMap(Kind.MAP, numbered(2));
        StateRow stale = new StateRow(map.id(), 77, map.key(), map.value(), 0, 5);
        Changes again = new Changes(
                values,
                0,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                StateRow.NEVER,
                Map.of(Kind.MAP, List.of(map)),
                List.of(new EntryChanges(map.id(), true, List.of())));

        assertThat(change(stale, List.of(), true, entry("aa", "1"))).isFalse();
        assertThat(change(map, List.of(written(0, 5)), true, entry("aa", "1"))).isFalse();
        assertThat(store.write(again)).isFalse();

        assertThat(all(map)).isEqualTo(numbered(2));
    }

    @ParameterizedTest
    @EnumSource(names = {"MAP", "SESSIONS", "SLICES", "JOIN"})
    void entriesGoWithTheirRow(Kind kind) {
        StateRow erased = storedMap(kind, numbered(2));
        StateRow deleted = storedMap(kind, numbered(2));
        StateRow due = storedMap(kind, numbered(2));
        StateRow other = storedMap(kind == Kind.MAP ? Kind.JOIN : Kind.MAP, numbered(2));

        assertThat(store.erase(List.of(erased.id(), stored(1).id(), UUID.randomUUID())))
                .isEqualTo(2);
        store.delete(List.of(deleted.id(), stored(1).id()));
        assertThat(all(due)).hasSize(2);
        assertThat(store.deleteDue(new Namespace(bolt, kind), 5, 9)).isOne();

        assertThat(List.of(erased, deleted, due))
                .allMatch(map -> all(map).isEmpty() && store.find(map.id()).isEmpty());
        assertThat(store.hasRows(values)).isFalse();
        assertThat(all(other)).hasSize(2);
    }
}
