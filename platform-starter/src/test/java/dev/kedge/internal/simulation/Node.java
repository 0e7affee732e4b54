package dev.kedge.internal.simulation;

import dev.kedge.internal.state.Windows;
import java.util.Set;

/**
 * A component of a random topology, as the checkers know it.
 *
 * @param tasks a replica may have another number, unless an input's grouping depends on it
 * @param windows null unless it has {@link Trait#WINDOWS}
 */
record Node(String name, Style style, int tasks, int batchSize, Set<Trait> traits, Windows windows) {

    /** How long after its tuple's event time a timer is due. */
    static final long TIMER_MILLIS = 2_000;

    enum Style {
        /** A spout whose feed emits each record as it is. */
        EMITTER,
        /** A spout that turns records into tuples in a step. */
        READER,
        /** The spout at the far end of a hop. */
        RELAY,
        /** The spout of a bolt's closed panes or expired values. */
        DUE,
        AUTO,
        STAGE,
        MANUAL,
        /** Holds tuples, and anchors to all that it holds. */
        JOIN,
        SINK
    }

    enum Trait {
        BROADCAST,
        /** A spout that names a key field. */
        KEYED,
        /** It may give a tuple several anchors. */
        JOINS,
        TICKS,
        STATE,
        TIMERS,
        WINDOWS,
        IDEMPOTENT,
        BUSINESS_KEY,
        /** A sink that publishes exactly once. */
        OUTBOX,
        /** A replay gives the tuples that it emits other ids. */
        UNSTABLE_IDS,
        /** Its inputs may descend from a tick or from several anchors, so their keys and times cannot be foretold. */
        MIXED_INPUTS
    }

    static Node plain(String name, Style style) {
        return new Node(name, style, 1, 0, Set.of(), null);
    }

    boolean has(Trait trait) {
        return traits.contains(trait);
    }

    boolean isSpout() {
        return readsInput() || style == Style.RELAY || style == Style.DUE;
    }

    boolean readsInput() {
        return style == Style.EMITTER || style == Style.READER;
    }

    boolean acksByHand() {
        return style == Style.MANUAL || style == Style.JOIN;
    }

    boolean isLedgered() {
        return has(Trait.STATE) || has(Trait.IDEMPOTENT);
    }

    boolean actsOnTime() {
        return has(Trait.WINDOWS) || has(Trait.TIMERS);
    }

    boolean slides() {
        return windows != null && windows.slide() < windows.size();
    }

    /** Whether the keys and times of what it emits cannot be foretold. */
    boolean mixes() {
        return has(Trait.MIXED_INPUTS) || has(Trait.JOINS) || has(Trait.TICKS);
    }

    @Override
    public String toString() {
        return "%s: %s, %d tasks%s %s%s"
                .formatted(
                        name,
                        style,
                        tasks,
                        batchSize == 0 ? "" : ", batches of " + batchSize,
                        traits,
                        windows == null ? "" : " " + windows);
    }
}
