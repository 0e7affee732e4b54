package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.State;
import dev.kedge.internal.spi.Undoable;
import dev.kedge.internal.state.store.StateRow;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One attempt's view of one row. It holds JSON, so no object is shared with another attempt. A stage may use it. */
final class RowState implements State<Object>, Undoable {

    private final String bolt;
    private final ValueJson json;
    private final StateCall.RowRef ref;
    private final @Nullable StateRow found;
    private final Supplier<String> key;
    private @Nullable String value;
    private long due;
    private boolean ended;

    RowState(String bolt, ValueJson json, StateCall.RowRef ref, @Nullable StateRow found, Supplier<String> key) {
        this.bolt = bolt;
        this.json = json;
        this.ref = ref;
        this.found = found;
        this.key = key;
        this.value = found == null ? null : found.value();
        this.due = found == null ? ref.end() : found.due();
    }

    @Override
    public synchronized Optional<Object> get() {
        requireOpen();
        return value == null ? Optional.empty() : Optional.of(json.read(value, key));
    }

    @Override
    public Object orElse(Object other) {
        return get().orElse(other);
    }

    @Override
    public synchronized void set(Object next) {
        requireOpen();
        value = json.write(Objects.requireNonNull(next, "State cannot hold null; call clear() instead"));
    }

    @Override
    public synchronized void expireAt(Instant time) {
        requireOpen();
        if (ref.isPane()) {
            throw new NonRetryableException("'" + bolt + "' called expireAt, but a pane ends with its window");
        }
        due = Times.millis(time);
    }

    @Override
    public synchronized void clear() {
        requireOpen();
        value = null;
        due = ref.end();
    }

    @Override
    public synchronized Runnable savepoint() {
        String valueThen = value;
        long dueThen = due;
        return () -> restore(valueThen, dueThen);
    }

    private synchronized void restore(@Nullable String valueThen, long dueThen) {
        value = valueThen;
        due = dueThen;
    }

    private void requireOpen() {
        if (ended) {
            throw new IllegalStateException("'" + bolt + "' used its State after its call was over");
        }
    }

    /** Ends the attempt's use of it, and says what it did. */
    synchronized Effect.Change end() {
        ended = true;
        StateRow left;
        if (value == null && due == ref.end()) {
            left = null;
        } else if (found != null && Objects.equals(value, found.value()) && due == found.due()) {
            left = found;
        } else {
            long version = ThreadLocalRandom.current().nextLong();
            left = new StateRow(ref.row(), version, found == null ? key.get() : found.key(), value, ref.start(), due);
        }
        return new Effect.Change(ref, found, left);
    }
}
