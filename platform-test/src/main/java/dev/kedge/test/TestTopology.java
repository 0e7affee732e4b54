package dev.kedge.test;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Drives the topology of a {@link TopologyTest}. All the work happens on the calling thread, so it is not thread-safe.
 * Tests inject it and do not implement it, so it may gain methods.
 */
public interface TestTopology {

    /**
     * Gives a spout a record, whose timestamp is {@link #now()}, and runs until all that is left waits for the clock.
     *
     * <p>For a Kafka spout, the key and value become bytes and are decoded as in production: a {@code byte[]} or a
     * {@code String} is taken as the record's content, and anything else is written as it would be published. If no
     * serializer is configured for an Avro record or a Protobuf message, a copy of it takes the place of what the spout's
     * deserializer would give. For a {@link dev.kedge.Source}, the value is emitted in the source's place.
     *
     * @throws IllegalArgumentException if there is no such spout
     */
    void send(String spout, @Nullable Object key, @Nullable Object value);

    /**
     * The same with headers, which are written as {@code KafkaTemplate} writes those of a {@code Message}.
     * {@code KafkaHeaders.TOPIC} chooses among the spout's topics. Without it the topic is the spout's first, or has the
     * spout's name if that reads by a pattern.
     *
     * @throws IllegalArgumentException if there is no such spout, it does not read that topic, or it is a source
     */
    void send(String spout, @Nullable Object key, @Nullable Object value, Map<String, ?> headers);

    /**
     * Acts out a crash before anything was committed: open trees are abandoned, spouts and bolts get new instances, and
     * all that was sent is delivered again. State is kept.
     */
    void redeliver();

    /**
     * Moves the clock on, running the ticks, batches, backoffs, timeouts and idle windows that fall due.
     *
     * @throws IllegalArgumentException if the time is negative
     */
    void advance(Duration time);

    /** The time on the virtual clock. */
    Instant now();

    /**
     * All that has left a component on a stream, in order, repeats included.
     *
     * @throws IllegalArgumentException if there is no such component or stream
     * @throws ClassCastException if a value is of another type
     */
    <T> List<T> emitted(String component, String stream, Class<T> type);

    /**
     * All that has been published to a topic, on any cluster, in order, repeats included.
     *
     * @throws IllegalArgumentException if no component of the test publishes to it
     */
    List<PublishedRecord> published(String topic);

    /**
     * All dead letters so far, in order, with their exceptions. Those that still wait are listed, replayed and discarded
     * through the {@link dev.kedge.TopologyOperations} bean, as in production.
     */
    List<DeadLetter> deadLetters();

    /**
     * A copy of a key's {@link dev.kedge.StateMap}, in the order of its entries.
     *
     * @param key a {@code List} for several {@code groupBy} fields, and null for a keyless or {@code GLOBAL} input
     * @throws IllegalArgumentException if there is no such bolt with a map, or the key does not fit it
     * @throws ClassCastException if an entry is of other types
     */
    <K, V> Map<K, V> stateMap(String bolt, @Nullable Object key, Class<K> keys, Class<V> values);

    /** The number of open trees. */
    long pending();
}
