package dev.kedge;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by a handler when something that it needs is down. The tuple is retried without using up its attempts, for up
 * to {@link RetryPolicy#maxOutage}. It also counts as the cause of another exception.
 */
public class RetryLaterException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final @Nullable Duration wait;

    /** With a message that says why. */
    public RetryLaterException(String message) {
        super(message);
        this.wait = null;
    }

    /** With a message that says why, and the failure behind it. */
    public RetryLaterException(String message, @Nullable Throwable cause) {
        super(message, cause);
        this.wait = null;
    }

    private RetryLaterException(Duration wait, String message) {
        super(message);
        this.wait = wait;
    }

    /** For a service that has said when to call again. The tuple waits at least that long, up to a day. */
    public static RetryLaterException after(Duration wait, String message) {
        return new RetryLaterException(Objects.requireNonNull(wait, "wait"), message);
    }

    /** The wait that was given to {@link #after}. */
    public final Optional<Duration> requestedWait() {
        return Optional.ofNullable(wait);
    }
}
