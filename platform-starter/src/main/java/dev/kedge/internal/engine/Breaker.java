package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.util.concurrent.TimeUnit;

/**
 * A circuit breaker for one handler, which its tasks share. While every call ends in an outage, it lets only probes
 * through, and the first call that ends otherwise closes it. Thread-safe.
 *
 * <p>Retries and first attempts are judged apart. When only some keys fail, their retries fail in long runs, and must
 * not hold up the keys that have not been tried.
 */
final class Breaker {

    private static final int RETRIES_TO_OPEN = 5;
    private static final int FIRST_ATTEMPTS_TO_OPEN = 10;
    private static final long LONGEST_PROBE_WAIT = TimeUnit.SECONDS.toNanos(1);

    private final RetryRules rules;
    private final boolean obeysAnyWait;
    private final Streak retries = new Streak(RETRIES_TO_OPEN);
    private final Streak firstAttempts = new Streak(FIRST_ATTEMPTS_TO_OPEN);

    /** False while calls are failing, or a requested wait has not been followed by a success. */
    private volatile boolean clear = true;

    /** When the present run of outages began. */
    private long failingSince = Scheduler.NEVER;

    private long silentUntil;

    /** The outages in a row that count against one kind of tuple. */
    private static final class Streak {

        private final int toOpen;
        private int failures;
        private int probes;
        private long nextProbe;

        Streak(int toOpen) {
            this.toOpen = toOpen;
        }

        void end() {
            failures = 0;
            probes = 0;
        }
    }

    /** @param obeysAnyWait whether one call's requested wait holds all calls, as it does under a rate limit */
    Breaker(RetryRules rules, boolean obeysAnyWait) {
        this.rules = rules;
        this.obeysAnyWait = obeysAnyWait;
    }

    /** Whether it would let any call through, and need not hear of a success. */
    boolean isClear() {
        return clear;
    }

    /** Whether it lets only probes through. It stops doing so once tuples are due to be given up. */
    synchronized boolean isOpen(boolean retry, long now) {
        Streak streak = streakOf(retry);
        return streak.failures >= streak.toOpen && now < givesUpAt();
    }

    /** When it lets the next call through. */
    synchronized long allowsAt(boolean retry, long now) {
        long probe = isOpen(retry, now) ? Math.min(streakOf(retry).nextProbe, givesUpAt()) : 0;
        return Math.max(probe, silentUntil);
    }

    /** Counts a call that is about to start as a probe, if it is one. */
    synchronized boolean probe(boolean retry, long now) {
        if (!isOpen(retry, now)) {
            return false;
        }
        Streak streak = streakOf(retry);
        streak.probes = Math.min(Integer.SIZE, streak.probes + 1);
        streak.nextProbe = now + probeWait(streak.probes);
        return true;
    }

    /** Whether a call that was started may be made, given the failures since. */
    synchronized boolean admits(boolean retry, boolean probe, long now) {
        return now >= silentUntil && (probe || !isOpen(retry, now));
    }

    /** @param wait the nanoseconds that the service asked for, or 0 */
    synchronized void failed(boolean retry, long wait, long now) {
        clear = false;
        failingSince = Math.min(failingSince, now);
        if (obeysAnyWait) {
            silentUntil = Math.max(silentUntil, now + wait);
        }
        // The wait may be meant for some keys only, so it holds the others for no longer than a backoff could.
        long probeAt =
                now + Math.max(probeWait(0), Math.min(wait, rules.maxBackoff().toNanos()));
        count(retries, probeAt);
        if (!retry) {
            count(firstAttempts, probeAt);
        }
    }

    private static void count(Streak streak, long probeAt) {
        streak.failures = Math.min(streak.toOpen, streak.failures + 1);
        streak.nextProbe = streak.failures < streak.toOpen ? 0 : Math.max(streak.nextProbe, probeAt);
    }

    /** A call has ended in something other than an outage. */
    synchronized void answered(long now) {
        retries.end();
        firstAttempts.end();
        failingSince = Scheduler.NEVER;
        clear = now >= silentUntil;
    }

    /** Shortens a tuple's backoff while probes set the pace, so that it is ready soon after the recovery. */
    synchronized long backoff(long own, long now) {
        return isOpen(true, now) ? Math.min(own, probeWait(Integer.SIZE)) : own;
    }

    private long probeWait(int probes) {
        long first = rules.backoff().toNanos();
        long longest =
                Math.max(first, Math.min(LONGEST_PROBE_WAIT, rules.maxBackoff().toNanos()));
        return (long) Math.min(Math.scalb((double) first, probes), (double) longest);
    }

    private long givesUpAt() {
        return rules.maxOutage() == null || failingSince == Scheduler.NEVER
                ? Scheduler.NEVER
                : failingSince + rules.maxOutage().toNanos();
    }

    private Streak streakOf(boolean retry) {
        return retry ? retries : firstAttempts;
    }
}
