package dev.kedge.internal.state;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** A row for each key and window, and a call for each open window that holds the tuple. */
record PaneScheme(BoltRows bolt, Windows windows) implements StateScheme {

    /** A key and a run of windows. Many of a round's tuples tend to share one. */
    private record Span(Object key, long first, long last) {}

    @Override
    public TimeRules timeRules() {
        return windows;
    }

    @Override
    public List<RowRef> rowsOf(Round round, Delivery input, long time) {
        Span span = new Span(StateScheme.keyOf(input), windows.first(time), windows.last(time));
        return round.rowsFor(span, () -> {
            List<RowRef> panes = new ArrayList<>();
            for (long window = span.first; window <= span.last; window += windows.slide()) {
                panes.add(bolt.pane(span.key, windows.start(window), windows.end(window)));
            }
            return panes;
        });
    }

    @Override
    public Started call(Call call, List<RowRef> rows, Methods methods) throws Throwable {
        List<RowState> states = new ArrayList<>(rows.size());
        CompletionStage<?> all = null;
        for (RowRef row : rows) {
            RowState state = StateCall.of(call).stateOf(bolt.name(), row);
            states.add(state);
            call.state(state);
            CompletionStage<?> stage = methods.handler().run(call);
            if (stage != null) {
                all = all == null ? stage : all.runAfterBoth(stage, () -> {});
            }
        }
        return new Started(all, () -> {
            List<RowChange> changes = new ArrayList<>(states.size());
            states.forEach(state -> changes.add(state.end()));
            return Writes.of(changes);
        });
    }
}
