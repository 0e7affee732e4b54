package dev.kedge.internal.spi;

import dev.kedge.Letter;
import java.util.List;
import java.util.function.Consumer;

/** Has {@code @Idempotent} bolts called anew for the records of replayed letters. Thread-safe. */
@FunctionalInterface
public interface Reruns {

    /**
     * Returns what a replay calls for each letter, just before it sends that. If this throws {@link
     * IllegalStateException}, the replay stops and the letter goes on waiting. A letter that could not be sent goes on
     * waiting too, so a later replay may call for it again.
     *
     * @throws IllegalArgumentException if one of the bolts cannot be run again for this spout's letters
     */
    Consumer<Letter> prepare(String spout, List<String> bolts);
}
