package dev.kedge.internal.state;

import dev.kedge.Expired;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.StateRow;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The calls for {@link Firing}s. */
record ExpiryScheme(BoltRows bolt, DedupRules rules) implements StateScheme {

    @Override
    public List<RowRef> rowsOf(Round round, Delivery input, long time) {
        Firing firing = (Firing) input.payload();
        RowRef value = firing.row() == null
                ? bolt.value(Keys.canonical(bolt.storage().keys().read(firing.storedKey())))
                : bolt.stored(firing.row(), Kind.VALUE, firing.storedKey());
        return rules.map() == null
                ? List.of(round.share(value))
                : List.of(round.share(value), round.share(bolt.map(Kind.MAP, value)));
    }

    @Override
    public Started call(Call call, List<RowRef> rows, Methods methods) throws Throwable {
        Firing firing = (Firing) call.payload();
        firing.mark().set(StateCall.of(call).mark());
        RowRef row = rows.get(0);
        RowVersion found = row.current();
        RowState state = new RowState(bolt.name(), Objects.requireNonNull(rules.state()), row, false);
        if (firing.row() == null) {
            state.protectUnread();
            return start(call, rows, methods, state, firing.expired(), null);
        }
        if (found == null || found.due() != firing.time()) {
            // A tuple has moved the timer. The mark is written all the same, in case an earlier attempt's commit is
            // why.
            return new Started(null, () -> Writes.of(List.of(state.end())));
        }
        RowChange receipt = new RowChange(
                row.sibling(firing.receipt(), Kind.EXPIRED, StateRow.NEVER),
                null,
                RowVersion.ofJson(found.json(), found.due()),
                false);
        Expired<?, ?> expired = withValue(firing.expired(), state.get().orElse(null));
        state.clear();
        return start(call, rows, methods, state, expired, receipt);
    }

    private Started start(
            Call call,
            List<RowRef> rows,
            Methods methods,
            RowState state,
            Expired<?, ?> expired,
            @Nullable RowChange receipt)
            throws Throwable {
        state.allowTimersAfter(expired.time().toEpochMilli());
        call.state(state);
        Supplier<Writes> ofMap = new ValueScheme(bolt, rules).giveMap(call, rows, expired);
        return new Started(methods.handler().run(call), () -> {
            Writes writes = ofMap.get().after(state.end());
            return receipt == null ? writes : writes.after(receipt);
        });
    }

    @SuppressWarnings("NullAway") // A timer may have been set without a value.
    private static Expired<?, ?> withValue(Expired<?, ?> sent, @Nullable Object value) {
        return new Expired<>(sent.key(), sent.time(), value);
    }
}
