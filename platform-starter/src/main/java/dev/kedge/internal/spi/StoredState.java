package dev.kedge.internal.spi;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bolts' state as an operator sees it, with keys and values as text. Thread-safe. Its methods may block, and throw
 * {@link IllegalArgumentException} for a bolt that has no state or a key that does not fit the bolt.
 */
public interface StoredState {
    /** Those that have {@code State}, a {@code StateMap} or a join. It never blocks. */
    List<Bolt> bolts();

    /**
     * All of a key but its {@link #contents}. The key is as {@link Entry#key} gives it, or plain text or JSON. Several
     * fields are a JSON array.
     */
    List<Entry> lookUp(String bolt, String key);

    /** The entries of a key's map, or its sessions, slices or waiting tuples, in order and after a {@link Page#next}. */
    Page contents(String bolt, String key, @Nullable String after, int limit);

    /** The values, panes and maps after a {@link Page#next}, or the first ones if that is null. */
    Page page(String bolt, @Nullable String after, int limit);

    /** Deletes what {@link #lookUp} finds, and says how many entries that was. */
    int clear(String bolt, String key);

    /** As {@link dev.kedge.TopologyOperations}'s {@code clearState}. */
    int clearKey(String bolt, @Nullable Object key);

    /**
     * A bolt, whose key may have no named fields.
     *
     * @param kind {@code state}, {@code window}, {@code calendar}, {@code sessions} or {@code join}
     * @param timing its windows or its join in words, such as "sessions with a gap of 30m"
     */
    record Bolt(
            String name,
            List<String> keyFields,
            boolean windowed,
            String kind,
            @Nullable String timing) {}

    /**
     * One thing that a key has.
     *
     * @param kind {@code value}, {@code pane}, or {@code expired}, {@code sent} or {@code dead} for one that has ended
     *     and is still kept. A {@code map} holds each {@code entry}, {@code sessions} each {@code session}, {@code
     *     slices} each {@code slice}, and a {@code join} each {@code tuple}
     * @param name of an entry its key as JSON, and of a tuple its input
     * @param value as JSON; null for a timer that has no value, and for what holds others
     * @param windowStart null unless it is of a window. Of a tuple, its event time
     * @param due the end of its window, or its timer
     */
    record Entry(
            String key,
            String kind,
            @Nullable String name,
            @Nullable String value,
            @Nullable Instant windowStart,
            @Nullable Instant due) {}

    /** Some entries, and where the next begin unless these are the last. */
    record Page(List<Entry> entries, @Nullable String next) {}
}
