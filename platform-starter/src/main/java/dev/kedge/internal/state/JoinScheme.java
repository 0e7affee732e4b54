package dev.kedge.internal.state;

import dev.kedge.Grouping;
import dev.kedge.NonRetryableException;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.engine.TupleIds;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.StateRow;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An entry for each tuple that may yet find a partner. Its position is its side, its time and a digest of its id, so that
 * a tuple's partners are one range. Its key says whether it has had one, and then names its class if that is not the
 * stream's. A pair that is not handled at once becomes a pane, as does a tuple that an outer join leaves unmatched.
 */
final class JoinScheme extends BufferScheme {

    /** A call's emits are bounded, and a tuple's partners are not. */
    private static final int MOST_CALLS = 500;

    private static final String UNMATCHED = "0";
    private static final String MATCHED = "1";

    private final IntervalJoin join;
    private final JoinedValues values;

    /** What a pair's id follows in the ids of its results, as a pane's does. */
    private final String root;

    JoinScheme(BoltRows bolt, IntervalJoin join) {
        super(bolt);
        this.join = join;
        this.root = bolt.storage().topology().storedNameOf(bolt.name()) + '@';
        this.values = new JoinedValues(bolt.storage(), bolt.name(), join);
    }

    @Override
    public TimeRules timeRules() {
        return join;
    }

    @Override
    Started add(Call call, RowMap map, Methods methods) throws Throwable {
        Delivery input = call.input();
        long time = StateCall.of(call).time;
        int side = join.sideOf(input.sourceComponent(), input.sourceStream());
        JoinedValues.Stored stored = values.write(side, input.payload());
        String id = EntryPositions.hex(bolt.storage().ids.joined(TupleIds.logical(input.path())));
        MapEntry own = new MapEntry(positionOf(side, time) + id, UNMATCHED + stored.type(), stored.json());
        if (matchesNothing(input)) {
            closeIfUnmatched(map, side, own);
            return new Started(null, () -> map.end(join.closesAt(time)));
        }
        boolean unique = join.sides().get(side).unique();
        if (unique) {
            requireNoRival(map, side, time);
        }
        int partners = 0;
        String to = positionOf(1 - side, time + join.within() + 1);
        for (MapEntry partner = map.first(positionOf(1 - side, time - join.within()), to);
                partner != null;
                partner = map.first(partner.next(), to)) {
            MapEntry left = side == 0 ? own : partner;
            MapEntry right = side == 0 ? partner : own;
            long later = Math.max(time, EntryPositions.numberOf(partner));
            boolean atOnce = partners++ < MOST_CALLS && call.emitCount() < MOST_CALLS && !methods.limited();
            if (!atOnce || !tryPair(call, map, left, right, later, methods)) {
                close(map, left, right, later);
            }
            if (unique) {
                map.remove(partner.position());
            } else if (join.sides().get(1 - side).outer() && partner.key().startsWith(UNMATCHED)) {
                map.put(matched(partner));
            }
        }
        if (partners == 0 || !join.sides().get(1 - side).unique()) {
            map.put(partners == 0 ? own : matched(own));
            map.dueAt(Math.min(map.due(), expiryOf(own)));
        }
        return new Started(null, () -> map.end(join.closesAt(time)));
    }

    /**
     * False if the pair has failed, and so must be retried by itself: to give the tuple up would lose its other pairs, and
     * leave their partners unmatched. An outage is waited out here, and a transaction cannot go on after a failure.
     */
    private boolean tryPair(Call call, RowMap map, MapEntry left, MapEntry right, long time, Methods methods)
            throws Throwable {
        int emitted = call.emitCount();
        try {
            callWith(
                    call,
                    root + idOf(left, right),
                    time,
                    values.read(storedOf(left), storedOf(right), map.ref()::key),
                    methods);
            return true;
        } catch (Exception e) {
            if (methods.retry().classify(e) == RetryRules.Kind.OUTAGE
                    || StateCall.of(call).rules.transaction() != null) {
                throw e;
            }
            call.discardEmitsFrom(emitted);
            return false;
        }
    }

    /** Two tuples can want the same partner if they are no more than twice the interval apart. */
    private void requireNoRival(RowMap map, int side, long time) {
        if (map.first(positionOf(side, time - 2 * join.within()), positionOf(side, time + 2 * join.within() + 1))
                != null) {
            throw new NonRetryableException(
                    "'%s' has another tuple from '%s' for the key %s, although its @Join says that they are unique"
                            .formatted(
                                    bolt.name(),
                                    join.sides().get(side).source(),
                                    KeyJson.quote(map.ref().key())));
        }
    }

    /** What the handler emits is named after the pair, so that it is the same whichever tuple came first. */
    static void callWith(Call call, String path, long time, Parts pair, Methods methods) throws Throwable {
        call.emitUnder(path, time);
        List<@Nullable Object> payloads = pair.values();
        call.given(new Call.Given(null, payloads.get(0), payloads.get(1)));
        methods.handler().run(call);
    }

    private static boolean matchesNothing(Delivery input) {
        Edge edge = input.edge();
        Object key = StateScheme.keyOf(input);
        boolean global = edge != null && edge.declared().grouping() == Grouping.GLOBAL;
        return !global && (key == Keys.NULL || (key instanceof List<?> fields && fields.contains(Keys.NULL)));
    }

    @Override
    void sweep(RowMap map, long watermark) {
        long due = StateRow.NEVER;
        for (int side = 0; side < 2; side++) {
            String to = positionOf(side, Long.MAX_VALUE);
            MapEntry first = map.first(positionOf(side, Long.MIN_VALUE), to);
            for (;
                    first != null && expiryOf(first) <= watermark && map.maySweep();
                    first = map.first(first.next(), to)) {
                closeIfUnmatched(map, side, first);
                map.sweep(first);
            }
            due = first == null ? due : Math.min(due, expiryOf(first));
        }
        map.dueAt(due);
    }

    private void closeIfUnmatched(RowMap map, int side, MapEntry tuple) {
        if (join.sides().get(side).outer() && tuple.key().startsWith(UNMATCHED)) {
            close(map, side == 0 ? tuple : null, side == 0 ? null : tuple, expiryOf(tuple) - 1);
        }
    }

    /** A pane's result is dated a millisecond before its end. */
    private void close(RowMap map, @Nullable MapEntry left, @Nullable MapEntry right, long time) {
        map.close(idOf(left, right), time, time + 1, JoinedValues.asPane(storedOf(left), storedOf(right)));
    }

    private UUID idOf(@Nullable MapEntry left, @Nullable MapEntry right) {
        return bolt.storage()
                .ids
                .pair(
                        bolt.storedName(),
                        left == null ? "" : EntryPositions.restOf(left),
                        right == null ? "" : EntryPositions.restOf(right));
    }

    private long expiryOf(MapEntry tuple) {
        return EntryPositions.numberOf(tuple) + join.within() + 1;
    }

    private static String positionOf(int side, long time) {
        return EntryPositions.of(EntryPositions.SIDES.get(side), time);
    }

    private static MapEntry matched(MapEntry tuple) {
        return new MapEntry(tuple.position(), MATCHED + tuple.key().substring(1), tuple.value());
    }

    private static JoinedValues.Stored storedOf(@Nullable MapEntry tuple) {
        return tuple == null
                ? JoinedValues.Stored.MISSING
                : new JoinedValues.Stored(tuple.key().substring(1), Objects.requireNonNull(tuple.value()));
    }
}
