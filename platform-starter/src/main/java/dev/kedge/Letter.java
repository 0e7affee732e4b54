package dev.kedge;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A dead letter that waits: a record, a tuple from a hop, a pane, an expired value or an outbox's record that Kedge gave
 * up on, and that has been neither replayed nor discarded. Applications do not implement it, so it may gain methods.
 */
public interface Letter {

    /** Names it among its spout's letters, in every replica. A record that fails again gets a letter with another id. */
    String id();

    /**
     * The id under which it is replayed, which {@link Tuple#id() the ids of its tuples} start with. Null if that is not
     * known, as for a letter that had no room for its origin.
     */
    @Nullable
    String recordId();

    /** The record that it was, or that a hop's tuple came from. Null for a pane or a timer, and if it is not known. */
    @Nullable
    Origin origin();

    /**
     * Its key, decoded as the spout decodes it. Bytes that cannot be decoded are given as a {@code String} if they are
     * UTF-8, and otherwise as they are.
     *
     * @throws RuntimeException if the deserializer has an outage
     */
    @Nullable
    Object key();

    /** Its value, decoded as {@link #key()} is. That of a window or a timer is a {@link Pane} or an {@link Expired}. */
    @Nullable
    Object value();

    /** The spout or bolt where it failed. Null if the letter does not say. */
    @Nullable
    String component();

    /** The last failure, as {@code class: message}, cut to about 1,000 characters. Null if the letter does not say. */
    @Nullable
    String error();

    /** That failure's stack trace, cut to a few thousand characters. Null if the letter has none. */
    @Nullable
    String stackTrace();

    /** When Kedge gave up on it. */
    Instant time();
}
