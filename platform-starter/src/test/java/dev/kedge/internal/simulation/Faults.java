package dev.kedge.internal.simulation;

import dev.kedge.NonRetryableException;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.engine.RetryRules;
import java.util.List;

/** What simulated parts throw. The instances are shared, since stack traces would be most of a simulation's work. */
@SuppressWarnings("StaticAssignmentOfThrowable")
final class Faults {

    static final RuntimeException ORDINARY = new IllegalStateException("ordinary");
    static final RuntimeException FATAL = new NonRetryableException("fatal");
    static final RuntimeException OUTAGE = new RetryLaterException("outage");

    private Faults() {}

    static RetryRules.Kind kindOf(Throwable cause) {
        if (cause instanceof RetryLaterException) {
            return RetryRules.Kind.OUTAGE;
        }
        return cause instanceof NonRetryableException ? RetryRules.Kind.FATAL : RetryRules.Kind.ORDINARY;
    }

    static boolean isInjected(Throwable cause) {
        return List.<Throwable>of(ORDINARY, FATAL, OUTAGE).contains(cause);
    }

    /** What an attempt at these tuples fails with; null if it does not. */
    static RuntimeException of(World world, List<Visit> inputs) {
        for (Visit visit : inputs) {
            if (visit.poison != null) {
                return visit.poison;
            }
        }
        return world.fault() ? world.dice.pick(ORDINARY, OUTAGE) : null;
    }
}
