package dev.kedge;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A bean that reads bolts' {@link State}, and parks big objects so that tuples carry only a key. Thread-safe. */
public interface StateStore {

    /**
     * The value under a name and key. A bolt's name reads its committed {@link State}; its key is a {@code List} for
     * several {@code groupBy} fields, and null for a keyless or {@code GLOBAL} input.
     *
     * @throws IllegalArgumentException if the name is that of a bolt with no single value: one with windows, a
     *     {@link Join}, or only a {@link StateMap}
     */
    <T> Optional<T> get(String name, @Nullable Object key, Class<T> type);

    /**
     * A bolt's committed {@link State}, in no order. It is read in pages as the stream is used, so it is no snapshot,
     * but a key that has a value throughout is met exactly once. Close it.
     *
     * @param key {@code List} for several {@code groupBy} fields. The key of a keyless or {@code GLOBAL} input is null
     * @throws IllegalArgumentException if the name is no bolt's, or is one that {@link #get} refuses
     */
    default <K, T> Stream<Map.Entry<K, T>> scan(String bolt, Class<K> key, Class<T> value) {
        throw new UnsupportedOperationException(getClass().getName() + " cannot list a bolt's state");
    }

    /**
     * Stores a value as JSON for a time, in place of any other under this name and key.
     *
     * @throws IllegalArgumentException if the name is a bolt's, or the time is not positive
     */
    void put(String name, Object key, Object value, Duration ttl);

    /**
     * Removes a value, if there is one.
     *
     * @throws IllegalArgumentException if the name is a bolt's
     */
    void delete(String name, Object key);
}
