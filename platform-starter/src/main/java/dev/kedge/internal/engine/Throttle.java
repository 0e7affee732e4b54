package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Holds back the calls of one port for its handler's {@link Breaker} and {@link RateLimiter}. The task's thread asks
 * {@link #startsAt} and says {@link #started}. Whichever thread makes the call asks {@link #admit}, and says how the
 * call ended.
 */
final class Throttle {

    private static final long NO_TURN = Long.MIN_VALUE;

    private final Scheduler scheduler;
    private final RetryRules rules;
    private final Breaker breaker;
    private final @Nullable RateLimiter limiter;

    /** The turns of calls that were skipped, so that a run of duplicates passes at full speed. */
    private final AtomicInteger spareTurns = new AtomicInteger();

    /** The task's thread owns it. */
    private long turn = NO_TURN;

    Throttle(Scheduler scheduler, Handler handler, Breaker breaker) {
        this.scheduler = scheduler;
        this.rules = handler.retry();
        this.breaker = breaker;
        this.limiter = handler.limiter();
    }

    /** Whether it holds nothing back. */
    boolean isIdle() {
        return limiter == null && breaker.isClear();
    }

    /** When a call with this tuple may start. It reserves a turn, if it needs one and has none. */
    long startsAt(Delivery next, long now) {
        long allowed = breaker.isClear() ? now : breaker.allowsAt(next.isInOutage(), now);
        if (limiter == null || allowed > now) {
            return allowed;
        }
        long opens = limiter.opensAt(now);
        if (opens > now) {
            return opens;
        }
        if (spareTurns.get() > 0) {
            return limiter.permitAt();
        }
        turn = turn == NO_TURN ? limiter.reserve(now) : turn;
        return Math.max(turn, limiter.permitAt());
    }

    /** The tuple begins a call or a batch, as {@link #startsAt} has allowed. */
    void started(Delivery first, long now) {
        if (!breaker.isClear() && breaker.probe(first.isInOutage(), now)) {
            first.markProbe();
        }
        if (limiter != null && spareTurns.getAndUpdate(spare -> Math.max(0, spare - 1)) == 0) {
            turn = NO_TURN;
        }
    }

    /** Whether the call may be made now. If not, its tuples go back to their lanes, with no attempt counted. */
    boolean admit(Call call) {
        if (isIdle()) {
            return true;
        }
        long now = scheduler.nanoTime();
        Delivery first = call.input();
        return breaker.admits(first.isInOutage(), first.isProbe(), now) && (limiter == null || limiter.tryAcquire(now));
    }

    void succeeded(Call call) {
        answered();
        if (limiter != null && call.wasSkipped()) {
            limiter.refund();
            spareTurns.incrementAndGet();
        }
    }

    /** The call threw, or its state could not be read. */
    void failed(Delivery first, Throwable cause) {
        if (cause instanceof Ledger.Conflict) {
            return;
        }
        if (rules.classify(cause) == RetryRules.Kind.OUTAGE) {
            breaker.failed(first.isInOutage(), rules.requestedWait(cause), scheduler.nanoTime());
        } else {
            answered();
        }
    }

    private void answered() {
        if (!breaker.isClear()) {
            breaker.answered(scheduler.nanoTime());
        }
    }

    /** As {@link Breaker#backoff}. */
    long backoff(long own) {
        return breaker.backoff(own, scheduler.nanoTime());
    }
}
