package dev.kedge.internal.simulation;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.kedge.internal.engine.Rate;
import dev.kedge.internal.engine.RetryRules;
import java.time.Duration;

/**
 * The properties of a simulated application, and the habits of its surroundings.
 *
 * @param maxOutage null for no limit
 * @param faultRate how likely each kind of fault is, at each chance for one
 * @param rateLimit of every other bolt, in each replica; null for none
 * @param clockSkew the most milliseconds by which a replica's clock is off
 */
record Settings(
        int replicas,
        boolean distributed,
        int attempts,
        int maxPending,
        int queueSize,
        Duration maxOutage,
        Duration idleTimeout,
        double faultRate,
        int clockSkew,
        Duration linger,
        Rate rateLimit) {

    static final Duration TIMEOUT = ofSeconds(2);

    /** Longer than a simulation runs between two jumps of the clock. */
    static final Duration RETENTION = ofMinutes(20);

    static Settings draw(Dice dice) {
        int replicas = dice.pick(1, 1, 2, 3);
        return new Settings(
                replicas,
                replicas > 1 && dice.chance(0.5),
                1 + dice.below(4),
                dice.pick(1, 2, 5, 20, 1000),
                dice.pick(1, 1, 2, 7, 1000),
                dice.chance(0.3) ? ofMillis(150) : null,
                ofSeconds(dice.pick(2, 8, 25)),
                dice.pick(0.0, 0.01, 0.03, 0.1),
                dice.pick(0, 0, 400, 3_000),
                ofMillis(dice.pick(0, 85, 85, 400)),
                dice.chance(0.2) ? new Rate(dice.pick(20, 200), ofSeconds(1)) : null);
    }

    RetryRules retry() {
        return new RetryRules(attempts, ofMillis(100), ofSeconds(2), maxOutage, Faults::kindOf, Faults::waitOf);
    }

    boolean limits(Node node) {
        return rateLimit != null
                && !node.isSpout()
                && node.style() != Node.Style.SINK
                && node.name().hashCode() % 2 == 0;
    }
}
