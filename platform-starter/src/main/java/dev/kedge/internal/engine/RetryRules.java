package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of a failure.
 *
 * @param maxOutage null for no limit
 * @param waits gives the wait that a failure asks for, or zero
 */
public record RetryRules(
        int attempts,
        Duration backoff,
        Duration maxBackoff,
        @Nullable Duration maxOutage,
        Function<Throwable, Kind> classifier,
        Function<Throwable, Duration> waits) {

    private static final double JITTER = 0.2;
    private static final Duration LONGEST_WAIT = Duration.ofDays(1);

    /** For failures that never ask for a wait. */
    public RetryRules(
            int attempts,
            Duration backoff,
            Duration maxBackoff,
            @Nullable Duration maxOutage,
            Function<Throwable, Kind> classifier) {
        this(attempts, backoff, maxBackoff, maxOutage, classifier, cause -> Duration.ZERO);
    }

    public enum Kind {
        /** Something that the handler needs is down. It uses up no attempt. */
        OUTAGE,
        /** No retry can succeed. */
        FATAL,
        ORDINARY
    }

    /**
     * The failures of one tuple or one tree so far.
     *
     * @param attemptsUsed those that used up an attempt
     * @param outageSince when the present run of outages began
     */
    record Tally(int failures, int attemptsUsed, long outageSince) {

        static final Tally NONE = new Tally(0, 0, Scheduler.NEVER);

        Tally plus(Kind kind, long now) {
            return kind == Kind.OUTAGE
                    ? new Tally(failures + 1, attemptsUsed, Math.min(outageSince, now))
                    : new Tally(failures + 1, attemptsUsed + 1, Scheduler.NEVER);
        }
    }

    public Kind classify(Throwable cause) {
        return classifier.apply(cause);
    }

    /** The nanoseconds that a failure asks Kedge to wait at least. */
    long requestedWait(Throwable cause) {
        Duration wait = waits.apply(cause);
        return wait.isNegative()
                ? 0
                : Collections.min(List.of(wait, LONGEST_WAIT)).toNanos();
    }

    /**
     * Whether to try again, given a tally that includes the failure just seen.
     *
     * @param earliest now, or the end of the wait that the failure asked for
     */
    boolean allowsRetry(Tally tally, Kind kind, long earliest) {
        return switch (kind) {
            case FATAL -> false;
            case ORDINARY -> tally.attemptsUsed() < attempts;
            case OUTAGE -> maxOutage == null || earliest - tally.outageSince() < maxOutage.toNanos();
        };
    }

    /** Nanoseconds to wait after this many failures. Jitter only shortens it, so the settings are upper bounds. */
    public long delay(int failures, SplittableRandom random) {
        double doubled = Math.scalb((double) backoff.toNanos(), failures - 1);
        return (long) (Math.min(doubled, (double) maxBackoff.toNanos()) * (1 - JITTER * random.nextDouble()));
    }
}
