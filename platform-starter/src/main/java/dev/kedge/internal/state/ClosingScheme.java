package dev.kedge.internal.state;

import dev.kedge.Pane;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import java.util.List;
import java.util.Objects;

/** The calls for closed panes, which need no row. It puts the {@link Parts} of a pane together. */
record ClosingScheme(String bolt, TimeRules rules) implements StateScheme {

    @Override
    public List<RowRef> rowsOf(Round round, Delivery input, long time) {
        return List.of();
    }

    @Override
    public Started call(Call call, List<RowRef> rows, Methods methods) throws Throwable {
        if (call.payload() instanceof Pane<?, ?> pane && pane.value() instanceof Parts parts) {
            if (rules instanceof IntervalJoin) {
                String path = call.input().path();
                JoinScheme.callWith(
                        call, path.substring(0, path.indexOf('/')), call.input().eventTimeMillis(), parts, methods);
                return new Started(null, () -> Writes.NONE);
            }
            call.given(new Call.Given(
                    null, new Pane<>(pane.key(), pane.start(), pane.end(), merged(parts, methods)), null));
        }
        return new Started(methods.handler().run(call), () -> Writes.NONE);
    }

    private Object merged(Parts parts, Methods methods) {
        return parts.values().stream()
                .map(Objects::requireNonNull)
                .reduce((earlier, later) -> methods.merge(bolt, earlier, later))
                .orElseThrow();
    }
}
