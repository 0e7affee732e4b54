package dev.kedge.internal.simulation;

import dev.kedge.internal.state.ClosedValues;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.StoredForms;
import dev.kedge.internal.state.StoredValues;
import dev.kedge.internal.state.Sweeper;
import dev.kedge.internal.state.ValueJson;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.EntryChanges;
import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** What is written to the store, and what it holds in the end, as the checkers see it: with no faults. */
final class Contents {

    private final World world;
    private final Storage storage;
    private final ValueJson values;

    /** For the first attempt of each value, its place in the order in which the values were first written. */
    private final Map<Integer, Integer> created = new HashMap<>();

    Contents(World world, Storage storage) {
        this.world = world;
        this.storage = storage;
        this.values = storage.values("simulation", String.class);
    }

    void written(Changes changes) {
        Kind kind = changes.namespace().kind();
        Stream.concat(changes.inserts().stream(), changes.updates().stream().map(Changes.Update::row))
                .filter(row -> row.value() != null)
                .forEach(row -> written(kind, row));
        for (EntryChanges map : changes.maps()) {
            world.note(map.entries().isEmpty() ? Event.LARGE_MAP_CLEARED : Event.LARGE_MAP_WRITTEN);
        }
        if (kind == Kind.DEAD) {
            world.note(Event.FIRING_SET_ASIDE);
        } else if (changes.otherInserts().containsKey(Kind.PANE) && kind != Kind.JOIN) {
            world.note(changes.marks().isEmpty() ? Event.SWEPT_BY_THE_SWEEPER : Event.SWEPT_BY_A_TUPLE);
        }
    }

    private void written(Kind kind, StateRow row) {
        if (kind == Kind.VALUE && row.value().startsWith("\"")) {
            created.putIfAbsent(
                    Tally.attemptsIn(values.read(row.value(), row::key)).get(0), created.size());
        } else if (kind.isMap() && row.value().contains("\"entries\"")) {
            world.note(Event.SMALL_MAP_WRITTEN);
        }
    }

    /**
     * The order of their attempts does not say: a slow call may write after a later one's value has come and gone. A
     * value that began and ended within one commit has no place.
     */
    boolean wasCreatedBefore(Tally one, Tally other) {
        Integer first = created.get(one.attempts().get(0));
        Integer second = created.get(other.attempts().get(0));
        return first != null && second != null && first < second;
    }

    /** The bolt's values, or the panes and sessions that it has not sent. For the end of a run. */
    List<Tally> tallies(Node node) {
        List<Tally> tallies = new ArrayList<>();
        if (node.time() != null) {
            ClosedValues reader = new ClosedValues(storage, node.name(), node.time(), String.class);
            for (StateRow pane : panes(node)) {
                tallies.add(Tally.of(
                        storage.keys().read(pane.key()),
                        pane.start(),
                        pane.due(),
                        reader.read(pane.value(), pane::key)));
            }
        } else if (node.has(Node.Trait.MAP_ONLY)) {
            maps(node).forEach((key, map) -> tallies.add(Tally.of(key, 0, StateRow.NEVER, map.get(MapScript.LOG))));
        } else {
            try (StoredValues state = new StoredValues(storage, () -> storage, name -> true, name -> null)) {
                for (long group = -1; group < Token.GROUPS; group++) {
                    Long key = group < 0 ? null : group;
                    state.get(node.name(), key, String.class)
                            .ifPresent(value -> tallies.add(Tally.of(key, 0, StateRow.NEVER, value)));
                }
            }
        }
        return tallies;
    }

    /** For the end of a run, since it first makes panes of all that the bolt's maps hold. */
    List<StateRow> panes(Node node) {
        Sweeper sweeper = Sweeper.of(storage, node.name(), node.time());
        boolean more = sweeper != null;
        while (more) {
            more = sweeper.step(StateRow.NEVER - 1);
        }
        Guarantee.check(sweeper == null || rows(node, node.time().kind()).isEmpty(), "A map outlasts all time", node);
        return rows(node, Kind.PANE);
    }

    /** The bolt's {@code StateMap}s, by their keys. */
    Map<Long, Map<Long, String>> maps(Node node) {
        Map<Long, Map<Long, String>> maps = new HashMap<>();
        for (StateRow row : rows(node, Kind.MAP)) {
            Map<Long, String> map = new HashMap<>();
            for (MapEntry entry : StoredForms.entriesOf(storage.store(), row)) {
                String other = map.put(Long.valueOf(entry.key()), (String) values.read(entry.value(), row::key));
                Guarantee.check(other == null, "An entry is both in its row and in the table", node);
            }
            maps.put((Long) storage.keys().read(row.key()), map);
        }
        return maps;
    }

    /** What names the result for the tuples with these ids, either of which may be null. */
    UUID pairId(Node join, String left, String right) {
        return StoredForms.pairId(storage, join.name(), left, right);
    }

    private List<StateRow> rows(Node node, Kind kind) {
        return storage.store().rows(storage.namespace(node.name(), kind), null, Integer.MAX_VALUE);
    }
}
