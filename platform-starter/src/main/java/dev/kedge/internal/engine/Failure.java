package dev.kedge.internal.engine;

import dev.kedge.internal.graph.Edge;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * One failed attempt.
 *
 * @param component where it failed
 * @param edge what the tuple came by, as declared; null when a spout failed on the record itself
 */
public record Failure(String component, int task, @Nullable Edge edge, int attempt, Reason reason, Throwable cause) {

    public enum Reason {
        EXCEPTION,
        EXPLICIT,
        TIMEOUT
    }

    /** What a stage really failed with. */
    static Throwable unwrapped(Throwable thrown) {
        Throwable cause = thrown.getCause();
        return thrown instanceof CompletionException && cause != null ? cause : thrown;
    }

    /** Running out of memory is not a record's fault, so it ends the task instead of dead-lettering anything. */
    static Throwable unlessOutOfMemory(Throwable thrown) {
        if (thrown instanceof OutOfMemoryError fatal) {
            throw fatal;
        }
        return thrown;
    }
}
