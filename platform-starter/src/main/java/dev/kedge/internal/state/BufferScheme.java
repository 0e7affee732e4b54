package dev.kedge.internal.state;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.state.store.Namespace;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a key's open sessions, slices or joined tuples in a map, with a timer at the first that time will pass. A
 * <em>sweep</em> then makes panes of what is due, and sets the timer again. It calls no method of the application.
 *
 * <p>The key's next tuple sweeps, or else the {@link Sweeper} does. So a busy key does not depend on a second writer,
 * which would lose every race for its row.
 */
abstract class BufferScheme implements StateScheme {

    final BoltRows bolt;

    BufferScheme(BoltRows bolt) {
        this.bolt = bolt;
    }

    /** Null for windows that have a row for each pane. */
    static @Nullable BufferScheme of(BoltRows bolt, TimeRules rules) {
        if (rules instanceof Windows windows) {
            return windows.sliced() ? new SliceScheme(bolt, windows) : null;
        }
        return rules instanceof Sessions sessions
                ? new SessionScheme(bolt, sessions)
                : new JoinScheme(bolt, (IntervalJoin) rules);
    }

    @Override
    public abstract TimeRules timeRules();

    /** Goes on while the map {@linkplain RowMap#maySweep may}, and leaves its timer at what comes next. */
    abstract void sweep(RowMap map, long watermark);

    abstract Started add(Call call, RowMap map, Methods methods) throws Throwable;

    @Override
    public final List<RowRef> rowsOf(Round round, Delivery input, long time) {
        Object key = StateScheme.keyOf(input);
        return round.rowsFor(key, () -> List.of(bolt.map(timeRules().kind(), bolt.value(key))));
    }

    @Override
    public final Started call(Call call, List<RowRef> rows, Methods methods) throws Throwable {
        Round round = StateCall.of(call).round;
        RowMap map = new RowMap(bolt.name(), rows.get(0), round.maps());
        // A key that cannot be stored fails the call.
        map.ref().key();
        if (map.due() <= round.watermark() && map.maySweep()) {
            sweep(map, round.watermark());
        }
        return add(call, map, methods);
    }

    /** Gives the call a {@code State} that starts with this JSON, and is in no row of its own. */
    final RowState giveState(Call call, RowMap map, @Nullable String json, long end) {
        RowRef part = map.ref().sibling(map.ref().id(), Namespace.Kind.PANE, end);
        part.moveTo(json == null ? null : RowVersion.ofJson(json, end));
        RowState state = new RowState(
                bolt.name(), Objects.requireNonNull(StateCall.of(call).rules.state()), part, false);
        call.state(state);
        return state;
    }

    static @Nullable String jsonOf(RowState ended) {
        RowVersion left = ended.end().after();
        return left == null ? null : left.json();
    }
}
