package dev.kedge;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The durable map of the tuple's key, shared by the bolt's handlers and its {@link OnExpire} method. Like {@link State},
 * a tuple changes it exactly once, an attempt that throws changes nothing, and it is valid until its call is over. Only
 * the entries that a call uses are read and written, so the map may be larger than the heap. A timer leaves it alone.
 *
 * <p>Keys and values are stored as JSON, and may not be null. Each value that is read is a copy, and a change to it is
 * kept only by {@link #put}.
 *
 * @param <K> the type of the keys. Whole numbers, {@code Instant}s and {@code String}s are kept in their natural order
 * @param <V> the type of the values
 */
public interface StateMap<K, V> {

    /** The value of a key. */
    Optional<V> get(K key);

    /** Sets the value of a key. */
    void put(K key, V value);

    /** Removes a key, if it is there. */
    void remove(K key);

    /** Removes all keys. */
    void clear();

    /** All entries, read as the stream is consumed. The call may change the map meanwhile, and sees the changes ahead. */
    Stream<Map.Entry<K, V>> entries();

    /**
     * As {@link #entries()}, from one key up to but not including another.
     *
     * @throws NonRetryableException if the keys are of a type that is kept in no order
     */
    Stream<Map.Entry<K, V>> entries(K from, K to);
}
