package dev.kedge.internal.engine;

import dev.kedge.Emitter;
import dev.kedge.Tuple;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An emitter of one call and stream. */
final class CallEmitter implements Emitter<Object> {

    private final Outbox outbox;
    private final int stream;
    private final @Nullable List<Delivery> anchors;
    private final EmitOptions options;

    /** @param anchors null for the call's inputs */
    CallEmitter(Outbox outbox, int stream, @Nullable List<Delivery> anchors, EmitOptions options) {
        this.outbox = outbox;
        this.stream = stream;
        this.anchors = anchors;
        this.options = options;
    }

    @Override
    public void emit(Object value) {
        outbox.emit(stream, value, anchors, options);
    }

    @Override
    public Emitter<Object> anchoredTo(Tuple... tuples) {
        return anchoredTo(Arrays.asList(tuples));
    }

    @Override
    public Emitter<Object> anchoredTo(Collection<Tuple> tuples) {
        if (tuples.isEmpty()) {
            return unanchored();
        }
        List<Delivery> own = tuples.stream().distinct().map(outbox::anchor).toList();
        return new CallEmitter(outbox, stream, own, new EmitOptions(true, options.task(), options.annotations()));
    }

    @Override
    public Emitter<Object> unanchored() {
        return new CallEmitter(outbox, stream, null, new EmitOptions(false, options.task(), options.annotations()));
    }

    @Override
    public Emitter<Object> toTask(int task) {
        if (task < 0) {
            throw new IllegalArgumentException("Tasks are numbered from 0, so there is no task " + task);
        }
        return new CallEmitter(
                outbox, stream, anchors, new EmitOptions(options.anchored(), task, options.annotations()));
    }

    @Override
    public Emitter<Object> annotated(String name, String value) {
        Map<String, String> more = new Baggage(options.annotations(), null)
                .with(Map.of(name, value))
                .annotations();
        return new CallEmitter(outbox, stream, anchors, new EmitOptions(options.anchored(), options.task(), more));
    }
}
