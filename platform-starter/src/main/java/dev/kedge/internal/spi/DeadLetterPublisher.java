package dev.kedge.internal.spi;

import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.graph.Stream;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Takes the dead letters of trees that have no source bytes: a pane, a timer, the far side of a hop. Thread-safe. */
@FunctionalInterface
public interface DeadLetterPublisher {

    /** Returns at once, with a stage that completes when the letter is safe. It suits {@link Feed#deadLetter}. */
    CompletionStage<?> post(Letter letter, Failure failure);

    /**
     * The root of a tree that was given up.
     *
     * @param component the application's component that the letter is filed under
     * @param id the root's id
     * @param key as the application sees it
     * @param stream the value's stream, which names the fields of {@code Values}; null if it is on none
     */
    record Letter(
            String component,
            String id,
            @Nullable Object key,
            @Nullable Object value,
            @Nullable Stream stream) {}
}
