package dev.kedge.internal.state;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A key's {@code State} and {@code StateMap}, as far as the handler takes them. */
record ValueScheme(BoltRows bolt, DedupRules rules) implements StateScheme {

    private record Use(boolean state, boolean map, Object key) {}

    @Override
    public List<RowRef> rowsOf(Round round, Delivery input, long time) {
        if (!rules.keepsState()) {
            return List.of();
        }
        Object key = StateScheme.keyOf(input);
        return round.rowsFor(new Use(rules.state() != null, rules.map() != null, key), () -> {
            RowRef value = bolt.value(key);
            List<RowRef> rows = new ArrayList<>(2);
            if (rules.state() != null) {
                rows.add(value);
            }
            if (rules.map() != null) {
                rows.add(bolt.map(Namespace.Kind.MAP, value));
            }
            return rows;
        });
    }

    @Override
    public Started call(Call call, List<RowRef> rows, Methods methods) throws Throwable {
        RowState state = rules.state() == null ? null : StateCall.of(call).stateOf(bolt.name(), rows.get(0));
        call.state(state);
        Supplier<Writes> ofMap = giveMap(call, rows, null);
        return new Started(
                methods.handler().run(call),
                () -> state == null ? ofMap.get() : ofMap.get().after(state.end()));
    }

    /** Gives the call its map, which is the last of the rows, if it takes one. */
    Supplier<Writes> giveMap(Call call, List<RowRef> rows, @Nullable Object payload) {
        MapJson json = rules.map();
        if (json == null) {
            call.given(payload == null ? null : new Call.Given(null, payload, null));
            return () -> Writes.NONE;
        }
        RowMap map = new RowMap(
                bolt.name(), rows.get(rows.size() - 1), StateCall.of(call).round.maps());
        call.given(new Call.Given(json.view(map), payload, null));
        return () -> map.end(StateRow.NEVER);
    }
}
