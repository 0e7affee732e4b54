package dev.kedge.internal.state;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.StateRow;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An entry for each open session. Its position is the session's end, and its key the start. */
final class SessionScheme extends BufferScheme {

    /** A session keeps its bounds while it has no value, or the order of arrival would decide them. */
    private static final String NO_VALUE = "";

    private final Sessions sessions;

    SessionScheme(BoltRows bolt, Sessions sessions) {
        super(bolt);
        this.sessions = sessions;
    }

    @Override
    public TimeRules timeRules() {
        return sessions;
    }

    @Override
    Started add(Call call, RowMap map, Methods methods) throws Throwable {
        long time = StateCall.of(call).time;
        long start = time;
        long end = time + sessions.gap();
        boolean tookFirst = false;
        String value = null;
        for (MapEntry met = map.first(EntryPositions.of(time + 1), EntryPositions.END);
                met != null && startOf(met) < time + sessions.gap();
                met = map.first(met.next(), EntryPositions.END)) {
            start = Math.min(start, startOf(met));
            end = Math.max(end, EntryPositions.numberOf(met));
            tookFirst |= EntryPositions.numberOf(met) == map.due();
            value = merge(call, map, methods, value, Objects.requireNonNull(met.value()));
            map.remove(met.position());
        }
        RowState state = giveState(call, map, value, end);
        MapEntry bounds = new MapEntry(EntryPositions.of(end), Long.toString(start), NO_VALUE);
        map.put(bounds);
        map.dueAt(tookFirst ? firstEnd(map) : Math.min(map.due(), end));
        return new Started(methods.handler().run(call), () -> {
            map.put(new MapEntry(bounds.position(), bounds.key(), Objects.requireNonNullElse(jsonOf(state), NO_VALUE)));
            return map.end(sessions.closesAt(time));
        });
    }

    private @Nullable String merge(Call call, RowMap map, Methods methods, @Nullable String earlier, String later) {
        if (later.equals(NO_VALUE)) {
            return earlier;
        }
        if (earlier == null) {
            return later;
        }
        ValueJson json = Objects.requireNonNull(StateCall.of(call).rules.state());
        return json.write(
                methods.merge(bolt.name(), json.read(earlier, map.ref()::key), json.read(later, map.ref()::key)));
    }

    @Override
    void sweep(RowMap map, long watermark) {
        for (MapEntry first = map.first();
                first != null && EntryPositions.numberOf(first) <= watermark && map.maySweep();
                first = map.first()) {
            long end = EntryPositions.numberOf(first);
            String value = Objects.requireNonNull(first.value());
            if (!value.equals(NO_VALUE)) {
                map.close(bolt.storage().ids.session(map.ref().id(), startOf(first), end), startOf(first), end, value);
            }
            map.sweep(first);
        }
        map.dueAt(firstEnd(map));
    }

    private static long firstEnd(RowMap map) {
        MapEntry first = map.first();
        return first == null ? StateRow.NEVER : EntryPositions.numberOf(first);
    }

    private static long startOf(MapEntry session) {
        return Long.parseLong(session.key());
    }
}
