package dev.kedge.internal.state.store;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One stored value.
 *
 * @param version a random number, new with each write, so that a value that was deleted and made again does not pass
 *     for the one that was read
 * @param key the key as JSON
 * @param value the value as JSON; null for a timer that has no value
 * @param start where a pane's window starts; otherwise 0
 * @param due the end of a pane's window, a value's timer or a parked object's expiry; or {@link #NEVER}
 */
public record StateRow(
        UUID id, long version, String key, @Nullable String value, long start, long due) {

    public static final long NEVER = Long.MAX_VALUE;
}
