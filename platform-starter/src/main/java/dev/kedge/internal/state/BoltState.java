package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.codec.json.LostFields;
import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.StateRow;
import java.lang.reflect.Type;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one bolt keeps for its keys, for those who look at its rows from outside its calls. Thread-safe. */
public final class BoltState {

    private final Storage storage;
    private final String bolt;
    private final @Nullable TimeRules time;
    private final @Nullable ValueJson values;
    private final @Nullable MapTypes map;

    /** The type arguments of a {@code StateMap}. */
    public record MapTypes(Type key, Type value) {}

    /** @param state the type argument of its {@code State} */
    public BoltState(
            Storage storage, String bolt, @Nullable TimeRules time, @Nullable Type state, @Nullable MapTypes map) {
        this.storage = storage;
        this.bolt = bolt;
        this.time = time;
        this.values = state == null ? null : reader(state);
        this.map = map;
    }

    public @Nullable TimeRules time() {
        return time;
    }

    public @Nullable MapTypes map() {
        return map;
    }

    /** Those of the rows that hold what is open. Empty if it has only marks. */
    public Set<Kind> kinds() {
        Set<Kind> kinds = EnumSet.noneOf(Kind.class);
        if (time != null) {
            kinds.addAll(List.of(Kind.PANE, time.kind()));
        } else if (values != null) {
            kinds.add(Kind.VALUE);
        }
        if (map != null) {
            kinds.add(Kind.MAP);
        }
        return kinds;
    }

    /** As {@link ValueJson#fields}, for all that it stores. */
    public SortedSet<String> fields() {
        Stream<Type> inMap = map == null ? Stream.empty() : Stream.of(map.key(), map.value());
        Stream<Type> joined = time instanceof IntervalJoin join
                ? join.sides().stream().map(side -> StreamTypes.declared(side.stream()))
                : Stream.empty();
        return Stream.concat(
                        Stream.ofNullable(values), Stream.concat(inMap, joined).map(this::reader))
                .flatMap(json -> json.fields().stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The bolt's readers share these, whatever their types. */
    public LostFields lostFields() {
        return reader(Object.class).lostFields();
    }

    /** Reads a value or a pane, so that {@link #lostFields} has what it loses. */
    public void inspect(StateRow row) {
        String json = row.value();
        if (json == null) {
            return;
        }
        List<String> parts = Parts.read(json);
        if (!(time instanceof IntervalJoin join)) {
            parts.forEach(part -> inspect(values, part, row));
        } else if (parts.size() == 4) {
            inspect(readerOf(join.sides().get(0), parts.get(0)), parts.get(1), row);
            inspect(readerOf(join.sides().get(1), parts.get(2)), parts.get(3), row);
        }
    }

    /** Likewise, an entry of a map in one of its {@link #kinds}. */
    public void inspect(StateRow row, MapEntry entry) {
        String json = Objects.requireNonNull(entry.value());
        if (time instanceof IntervalJoin join) {
            inspect(readerOf(join.sides().get(sideOf(entry)), entry.key().substring(1)), json, row);
        } else if (map != null) {
            inspect(reader(map.key()), entry.key(), row);
            inspect(reader(map.value()), json, row);
        } else {
            inspect(values, json, row);
        }
    }

    private static void inspect(@Nullable ValueJson reader, String json, StateRow row) {
        try {
            if (reader != null && !json.isEmpty()) {
                reader.read(json, row::key);
            }
        } catch (NonRetryableException unreadable) {
            // It is kept, and a tuple that needs it is dead-lettered with the reason.
        }
    }

    /** An entry of its {@code StateMap}, as a handler would get it. */
    Map.Entry<Object, Object> read(StateRow row, MapEntry entry) {
        MapTypes types = Objects.requireNonNull(map);
        return Map.entry(
                reader(types.key()).read(entry.key(), row::key),
                reader(types.value()).read(Objects.requireNonNull(entry.value()), row::key));
    }

    /** Which of a join's inputs an entry came from. */
    static int sideOf(MapEntry tuple) {
        return tuple.position().startsWith(EntryPositions.SIDES.get(0)) ? 0 : 1;
    }

    private @Nullable ValueJson readerOf(IntervalJoin.Side side, String type) {
        try {
            return reader(StreamTypes.named(type.isEmpty() ? null : type, side.stream()));
        } catch (ClassNotFoundException unreadable) {
            return null;
        }
    }

    private ValueJson reader(Type type) {
        return storage.values(bolt, type).asState();
    }
}
