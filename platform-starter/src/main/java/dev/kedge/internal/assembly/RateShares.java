package dev.kedge.internal.assembly;

import dev.kedge.internal.engine.RateLimiter;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.GroupSizes;
import dev.kedge.internal.spi.TroubleLog;
import java.util.Collection;
import java.util.concurrent.TimeUnit;

/**
 * Gives this replica its part of some rate limits, by the number of replicas in a spout's group.
 *
 * <p>A part is a lease, which runs from when the broker was asked. A replica that joins others waits as long as a lease
 * lasts, so by its first call each of them has either counted it or stopped. One that has died is counted until its
 * session ends, which only leaves some of the rate unused.
 */
final class RateShares implements Scheduler.Job {

    private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long PERIOD_WHILE_JOINING = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LEASE = TimeUnit.SECONDS.toNanos(2);

    /** Shorter than any session. After a longer gap, the replica may have left the group and joined it again unseen. */
    private static final long LONGEST_GAP = TimeUnit.SECONDS.toNanos(5);

    /** A replica is outside its group for a moment at every start. */
    private static final long QUIETLY_OUTSIDE = TimeUnit.SECONDS.toNanos(30);

    private final String spout;
    private final Collection<RateLimiter> limiters;
    private final GroupSizes groups;
    private final Scheduler scheduler;
    private final TroubleLog troubles;
    private long sharesFrom = Scheduler.NEVER;
    private long lastMember;

    RateShares(
            String spout,
            Collection<RateLimiter> limiters,
            GroupSizes groups,
            Scheduler scheduler,
            TroubleLog troubles) {
        this.spout = spout;
        this.limiters = limiters;
        this.groups = groups;
        this.scheduler = scheduler;
        this.troubles = troubles;
        this.lastMember = scheduler.nanoTime();
    }

    @Override
    public long runOnce() {
        long asked = scheduler.nanoTime();
        GroupSizes.Size size;
        try {
            size = groups.sizeOf(spout);
        } catch (RuntimeException e) {
            troubles.raise(this, waitBecause("Kafka does not say how many replicas read '" + spout + "'"), e);
            return PERIOD;
        }
        long now = scheduler.nanoTime();
        if (!size.joined()) {
            sharesFrom = Scheduler.NEVER;
            if (now - lastMember > QUIETLY_OUTSIDE) {
                troubles.raise(this, waitBecause("this replica is not in the group of '" + spout + "'"));
                return PERIOD;
            }
            return PERIOD_WHILE_JOINING;
        }
        if (size.others() == 0) {
            sharesFrom = now;
        } else if (sharesFrom == Scheduler.NEVER || now - lastMember > LONGEST_GAP) {
            sharesFrom = now + LEASE;
        }
        lastMember = now;
        if (now >= sharesFrom) {
            limiters.forEach(limiter -> limiter.share(size.others() + 1, asked + LEASE));
        }
        if (now - asked >= LEASE) {
            troubles.raise(this, waitBecause("Kafka is slow to say how many replicas read '" + spout + "'"));
        } else {
            troubles.clear(this);
        }
        return PERIOD;
    }

    private static String waitBecause(String reason) {
        return "Rate-limited calls wait, because " + reason;
    }
}
