package dev.kedge.internal.state.change;

import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * All of a stateful bolt's declaration that decides what its stored data means. It has stored names only, and is part of
 * a stored format. So are its descriptions of keys, which are compared as text.
 *
 * @param inputs those that take effect once, by {@code <source>:<stream>}
 * @param streams those that have readers, and whose emits are stored
 * @param fields {@code <class>.<name>} for each name that the state's classes read or ignore
 * @param retention the longest among its handlers, in milliseconds
 */
public record BoltShape(
        @Nullable Window window,
        SortedMap<String, Input> inputs,
        SortedSet<String> streams,
        SortedSet<String> fields,
        long retention) {

    /** In milliseconds. The slide is 0 if it is not known. */
    public record Window(long size, long slide) {

        boolean has(long start, long end) {
            return end - start == size && (slide == 0 || start % slide == 0);
        }
    }

    /**
     * How one input's tuples are stored.
     *
     * @param keys what its {@code State} is keyed by, which may differ between the ways that lead to it; empty if it
     *     takes none
     * @param handler the name that its business keys are stored under; null if it has none, as is {@code businessKey}
     */
    public record Input(
            List<String> keys,
            @Nullable String handler,
            @Nullable String businessKey) {}

    BoltShape with(Window other) {
        return new BoltShape(other, inputs, streams, fields, retention);
    }
}
