package dev.kedge.internal.state;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.state.store.MapEntry;
import dev.kedge.internal.state.store.StateRow;
import java.util.List;
import java.util.Objects;

/**
 * An entry for each slice of time that has a value, at the slice's start. The timer is at the end of the next window
 * that has one, whose pane then gets all its slices as {@link Parts}.
 */
final class SliceScheme extends BufferScheme {

    private final Windows windows;

    SliceScheme(BoltRows bolt, Windows windows) {
        super(bolt);
        this.windows = windows;
    }

    @Override
    public TimeRules timeRules() {
        return windows;
    }

    @Override
    Started add(Call call, RowMap map, Methods methods) throws Throwable {
        StateCall attempt = StateCall.of(call);
        long firstOpenEnd = windows.end(windows.first(Math.max(attempt.time, attempt.round.watermark())));
        String slice = EntryPositions.of(windows.sliceOf(attempt.time));
        MapEntry found = map.get(slice);
        RowState state = giveState(call, map, found == null ? null : found.value(), firstOpenEnd);
        return new Started(methods.handler().run(call), () -> {
            String value = jsonOf(state);
            if (value == null) {
                map.remove(slice);
            } else {
                map.put(new MapEntry(slice, "", value));
                map.dueAt(Math.min(map.due(), firstOpenEnd));
            }
            return map.end(firstOpenEnd);
        });
    }

    @Override
    void sweep(RowMap map, long watermark) {
        long window = windows.first(map.due() - 1);
        for (MapEntry oldest = map.first(); oldest != null; oldest = map.first()) {
            long slice = EntryPositions.numberOf(oldest);
            if (slice < windows.start(window)) {
                map.sweep(oldest);
                continue;
            }
            window = Math.max(window, windows.first(slice));
            long start = windows.start(window);
            long end = windows.end(window);
            if (end > watermark || !map.maySweep()) {
                map.dueAt(end);
                return;
            }
            List<String> parts = map.range(oldest.position(), EntryPositions.of(end))
                    .map(entry -> Objects.requireNonNull(entry.value()))
                    .toList();
            map.close(bolt.pane(map.ref().canonicalKey(), start, end).id(), start, end, Parts.write(parts));
            window += windows.slide();
        }
        map.dueAt(StateRow.NEVER);
    }
}
