package dev.kedge.internal.engine;

import java.util.concurrent.TimeUnit;

/**
 * One replica's part of a rate limit, which its tasks share. Thread-safe.
 *
 * <p>Calls are evenly spaced, by two schedules. A task {@linkplain #reserve reserves} a turn before it starts a call, so
 * tasks take turns and start no more than will be allowed. The call then {@linkplain #tryAcquire acquires} its permit
 * just before it is made, since calls that waited for a thread or for their state would otherwise be made all at once.
 * The spacing leaves room for the tolerance, so no stretch as long as the period has more calls than the rate.
 */
public final class RateLimiter {

    /** How far a reservation may catch up after a late wake-up. */
    private static final long PACING_TOLERANCE = TimeUnit.MILLISECONDS.toNanos(10);

    /** How far ahead of its schedule a call may be. */
    private static final long CALL_TOLERANCE = TimeUnit.MILLISECONDS.toNanos(30);

    /** How often a task looks again while this replica has no share. */
    private static final long RECHECK = TimeUnit.MILLISECONDS.toNanos(100);

    private final Rate rate;
    private long interval;
    private long sharedUntil;
    private long nextTurn;
    private long nextCall;

    /** It allows no call until it has a {@link #share}. */
    public RateLimiter(Rate rate) {
        this.rate = rate;
    }

    /** Gives this replica its part of the rate, until the given time. */
    public synchronized void share(int replicas, long until) {
        double period = (double) (rate.period().toNanos() + CALL_TOLERANCE);
        // Whole calls, or the replicas' remainders could fall into one period.
        int own = rate.calls() / replicas;
        interval = (long) Math.ceil(own > 0 ? period / own : period * replicas / rate.calls());
        sharedUntil = until;
    }

    /** When it is worth asking for a turn. */
    synchronized long opensAt(long now) {
        return now < sharedUntil ? now : now + RECHECK;
    }

    /** Takes the next free turn, and returns its time. */
    synchronized long reserve(long now) {
        long turn = Math.max(nextTurn, now - PACING_TOLERANCE);
        nextTurn = turn + interval;
        return turn;
    }

    /** When {@link #tryAcquire} can next succeed. */
    synchronized long permitAt() {
        return nextCall - CALL_TOLERANCE;
    }

    public synchronized boolean tryAcquire(long now) {
        if (now >= sharedUntil || now < permitAt()) {
            return false;
        }
        nextCall = Math.max(nextCall, now) + interval;
        return true;
    }

    /** Takes back the permit of a call that was skipped. */
    synchronized void refund() {
        nextCall -= interval;
    }
}
