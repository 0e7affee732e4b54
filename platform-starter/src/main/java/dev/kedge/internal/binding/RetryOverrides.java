package dev.kedge.internal.binding;

import dev.kedge.internal.engine.RetryRules;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Retry settings of which any may be unset, from an annotation or from properties. */
public record RetryOverrides(
        @Nullable Integer attempts,
        @Nullable Duration backoff,
        @Nullable Duration maxBackoff,
        @Nullable Duration maxOutage,
        List<Class<? extends Throwable>> fatal,
        List<Class<? extends Throwable>> outage) {

    public static final RetryOverrides NONE = new RetryOverrides(null, null, null, null, List.of(), List.of());

    /** These settings, with the gaps filled from others. */
    public RetryOverrides over(RetryOverrides others) {
        return new RetryOverrides(
                attempts == null ? others.attempts : attempts,
                backoff == null ? others.backoff : backoff,
                maxBackoff == null ? others.maxBackoff : maxBackoff,
                maxOutage == null ? others.maxOutage : maxOutage,
                fatal.isEmpty() ? others.fatal : fatal,
                outage.isEmpty() ? others.outage : outage);
    }

    /** The rules, once the defaults have filled every gap. A backoff is never cut short by a default maximum. */
    public RetryRules toRules() {
        Duration first = Objects.requireNonNull(backoff);
        Duration longest = Objects.requireNonNull(maxBackoff);
        return new RetryRules(
                Objects.requireNonNull(attempts),
                first,
                Collections.max(List.of(first, longest)),
                maxOutage,
                new FailureKinds(fatal, outage),
                RequestedWaits::of);
    }
}
