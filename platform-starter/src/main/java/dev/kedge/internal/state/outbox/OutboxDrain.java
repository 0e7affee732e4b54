package dev.kedge.internal.state.outbox;

import dev.kedge.internal.state.store.OutboxStore;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tells when the entries that an outbox had at some moment are gone, whatever has been appended since. */
final class OutboxDrain {

    private volatile boolean begun;
    private volatile boolean done;

    /** The sender's worker owns it. */
    private @Nullable Long lastSequence;

    void begin() {
        begun = true;
    }

    boolean isWanted() {
        return begun && !done;
    }

    /** @param contents as they were after {@link #begin} */
    void observe(OutboxStore.Contents contents) {
        lastSequence = Objects.requireNonNullElse(lastSequence, contents.lastSequence());
        done = contents.isEmpty() || contents.firstSequence() > lastSequence;
    }

    boolean isDone() {
        return done;
    }
}
