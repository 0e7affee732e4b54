package dev.kedge.internal.simulation;

import dev.kedge.NonRetryableException;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.engine.RetryRules;
import java.time.Duration;
import java.util.List;

/** What simulated parts throw. The instances are shared, since stack traces would be most of a simulation's work. */
@SuppressWarnings("StaticAssignmentOfThrowable")
final class Faults {

    static final RuntimeException ORDINARY = new IllegalStateException("ordinary");
    static final RuntimeException FATAL = new NonRetryableException("fatal");
    static final RuntimeException OUTAGE = new RetryLaterException("outage");
    static final RuntimeException BUSY = RetryLaterException.after(Duration.ofMillis(120), "busy");

    private Faults() {}

    static RetryRules.Kind kindOf(Throwable cause) {
        if (cause instanceof RetryLaterException) {
            return RetryRules.Kind.OUTAGE;
        }
        return cause instanceof NonRetryableException ? RetryRules.Kind.FATAL : RetryRules.Kind.ORDINARY;
    }

    static Duration waitOf(Throwable cause) {
        return cause instanceof RetryLaterException later
                ? later.requestedWait().orElse(Duration.ZERO)
                : Duration.ZERO;
    }

    static boolean isInjected(Throwable cause) {
        return List.<Throwable>of(ORDINARY, FATAL, OUTAGE, BUSY).contains(cause);
    }

    /** What an attempt at these tuples fails with; null if it does not. */
    static RuntimeException of(World world, List<Visit> inputs) {
        for (Visit visit : inputs) {
            if (visit.poison != null) {
                return visit.poison;
            }
        }
        if (world.isServiceDown()) {
            return OUTAGE;
        }
        return world.fault() ? world.dice.pick(ORDINARY, ORDINARY, OUTAGE, BUSY) : null;
    }
}
