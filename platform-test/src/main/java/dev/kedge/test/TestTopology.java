package dev.kedge.test;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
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
     * {@code String} is taken as the record's content, and anything else is written as it would be published. For a
     * {@link dev.kedge.Source}, the value is emitted in the source's place.
     *
     * @throws IllegalArgumentException if there is no such spout
     */
    void send(String spout, @Nullable Object key, @Nullable Object value);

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
     * All dead letters so far, in order, with their exceptions. Those that still wait are listed, replayed and discarded
     * through the {@link dev.kedge.TopologyOperations} bean, as in production.
     */
    List<DeadLetter> deadLetters();

    /** The number of open trees. */
    long pending();
}
