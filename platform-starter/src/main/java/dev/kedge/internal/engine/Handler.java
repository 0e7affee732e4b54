package dev.kedge.internal.engine;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a task runs the tuples of one or more edges.
 *
 * @param batching null to call the step with one tuple at a time
 * @param ledger what commits its calls, if they change state. A task's handlers share one
 * @param limiter its rate limit, which other handlers and tasks may share
 */
public record Handler(
        Step step,
        Mode mode,
        RetryRules retry,
        @Nullable Batching batching,
        @Nullable Ledger ledger,
        @Nullable RateLimiter limiter) {

    public enum Mode {
        /** The input is acked when the step returns. */
        AUTO,
        /** The input is acked when the stage that the step returns completes, within the message timeout. */
        STAGE,
        /** The bolt acks or fails the input, within the message timeout. */
        MANUAL,
        /** As {@link #STAGE}, with no timeout, and with many tuples of a key in flight. */
        SINK
    }

    public record Batching(int size, Duration maxWait) {}

    public static Handler of(Step step, Mode mode, RetryRules retry) {
        return new Handler(step, mode, retry, null, null, null);
    }

    public static Handler of(Sink sink, RetryRules retry) {
        return of(call -> sink.send(call.input()), Mode.SINK, retry);
    }

    public Handler with(Step wrapped) {
        return new Handler(wrapped, mode, retry, batching, ledger, limiter);
    }

    public Handler committedBy(Ledger committer) {
        return new Handler(step, mode, retry, batching, committer, limiter);
    }

    public Handler limitedBy(@Nullable RateLimiter limit) {
        return new Handler(step, mode, retry, batching, ledger, limit);
    }
}
