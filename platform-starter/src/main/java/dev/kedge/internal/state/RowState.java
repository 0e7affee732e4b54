package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.State;
import dev.kedge.internal.spi.Undoable;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One attempt's view of one row. It shares only immutable values with other attempts. A stage may use it. */
final class RowState implements State<Object>, Undoable {

    private final String bolt;
    private final ValueJson json;
    private final RowRef ref;
    private final @Nullable RowVersion found;
    private final boolean defersJson;
    private @Nullable RowVersion left;
    private long timersAfter = Long.MIN_VALUE;
    private boolean mustBeRead;
    private boolean ended;

    /** @param defersJson whether a value that cannot be stored may fail the commit, and not the call */
    RowState(String bolt, ValueJson json, RowRef ref, boolean defersJson) {
        this.bolt = bolt;
        this.json = json;
        this.ref = ref;
        this.found = ref.current();
        this.defersJson = defersJson;
        this.left = found;
    }

    @Override
    public synchronized Optional<Object> get() {
        requireOpen();
        mustBeRead = false;
        return left == null || !left.hasValue() ? Optional.empty() : Optional.of(left.read(json, ref));
    }

    @Override
    public Object orElse(Object other) {
        return get().orElse(other);
    }

    @Override
    public synchronized void set(Object next) {
        requireOpen();
        Objects.requireNonNull(next, "State cannot hold null; call clear() instead");
        long due = left == null ? ref.end() : left.due();
        left = defersJson && json.mayShare(next)
                ? RowVersion.ofObject(next, json, due)
                : RowVersion.ofJson(json.write(next), due);
    }

    @Override
    public synchronized void expireAt(Instant time) {
        requireOpen();
        if (ref.isPane()) {
            throw new NonRetryableException("'" + bolt + "' called expireAt, but a pane ends with its window");
        }
        long due = Times.millis(time);
        if (due <= timersAfter) {
            throw new NonRetryableException(
                    "'%s' set its timer to %s in the call for the timer at %s. It must be later, or time would never pass it"
                            .formatted(bolt, time, Instant.ofEpochMilli(timersAfter)));
        }
        left = left == null ? RowVersion.ofJson(null, due) : left.dueAt(due);
    }

    synchronized void allowTimersAfter(long time) {
        timersAfter = time;
    }

    /** For a call that expects no value, so that it cannot replace one that it does not know of. */
    synchronized void protectUnread() {
        mustBeRead = found != null;
    }

    @Override
    public synchronized void clear() {
        requireOpen();
        left = null;
    }

    @Override
    public synchronized Runnable savepoint() {
        RowVersion then = left;
        return () -> restore(then);
    }

    private synchronized void restore(@Nullable RowVersion then) {
        left = then;
    }

    private void requireOpen() {
        if (ended) {
            throw new IllegalStateException("'" + bolt + "' used its State after its call was over");
        }
    }

    /** Ends the attempt's use of it, and says what it did. */
    synchronized RowChange end() {
        ended = true;
        if (mustBeRead && left != found) {
            throw new NonRetryableException(
                    ("A timer of '%s' was replayed, and its method changed the State of the key %s without reading it."
                                    + " The key has a newer value or timer, which would be lost. Let the method read its State and add to that")
                            .formatted(bolt, KeyJson.quote(ref.key())));
        }
        if (left == null || (!left.hasValue() && left.due() == ref.end())) {
            return new RowChange(ref, found, null, false);
        }
        if (found != null && (left == found || left.isAlike(found))) {
            return new RowChange(ref, found, found, false);
        }
        if (!defersJson) {
            // A key that cannot be stored fails the call too.
            ref.key();
        }
        return new RowChange(ref, found, left, false);
    }
}
