package dev.kedge.harness;

import java.time.Duration;

/**
 * One fault of a round of chaos.
 *
 * @param node which replica or broker, from 0, where the kind strikes one
 * @param start when it strikes, from the start of the round
 * @param end when it is mended, from the start of the round
 */
record Fault(Kind kind, int node, Duration start, Duration end) {

    enum Target {
        REPLICA,
        KAFKA,
        DATABASE
    }

    enum Kind {
        KILL_REPLICA(Target.REPLICA),
        FREEZE_REPLICA(Target.REPLICA),
        RESTART_REPLICA(Target.REPLICA),
        MOVE_LEADERS(Target.KAFKA),
        KILL_BROKER(Target.KAFKA),
        FREEZE_BROKER(Target.KAFKA),
        RESTART_BROKER(Target.KAFKA),
        KILL_ALL_BROKERS(Target.KAFKA),
        FREEZE_ALL_BROKERS(Target.KAFKA),
        CRASH_DATABASE(Target.DATABASE),
        RESTART_DATABASE(Target.DATABASE);

        private final Target target;

        Kind(Target target) {
            this.target = target;
        }

        Target target() {
            return target;
        }
    }
}
