package dev.kedge.internal.simulation;

import dev.kedge.internal.state.TimeRules;
import dev.kedge.internal.state.Windows;
import java.util.Set;

/**
 * A component of a random topology, as the checkers know it.
 *
 * @param tasks a replica may have another number, unless an input's grouping depends on it
 * @param time null unless it has windows, sessions or an interval join
 */
record Node(String name, Style style, int tasks, int batchSize, Set<Trait> traits, TimeRules time) {

    /** How long after its tuple's event time a timer is due. */
    static final long TIMER_MILLIS = 2_000;

    /** How long after its last time a timer is due that has set itself again. */
    static final long AGAIN_MILLIS = 700;

    /** The longest interval of a join. */
    static final long WITHIN_MILLIS = 3_000;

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
        /** A spout whose records of one group are so far apart that a join may call it unique. */
        UNIQUE,
        /** It may give a tuple several anchors. */
        JOINS,
        TICKS,
        STATE,
        TIMERS,
        /** Its timers fire in place, and may set themselves again. */
        REARMS,
        WINDOWS,
        SESSIONS,
        INTERVAL_JOIN,
        MAP,
        /** Its handler takes no {@code State}, and keeps its value in its map. */
        MAP_ONLY,
        /** Three of its values are too much for the row of a map. */
        BULKY,
        /** Three of its values are too much for one sweep. */
        HUGE,
        /** Its inputs may descend from a timer or an interval join, and then are moved in time instead of being late. */
        MOVABLE_INPUTS,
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
        return isKeyed() || has(Trait.IDEMPOTENT);
    }

    /** Whether it keeps something for each key. */
    boolean isKeyed() {
        return has(Trait.STATE) || has(Trait.INTERVAL_JOIN);
    }

    /** Whether one key's sessions, slices, joined tuples or entries are in a map. */
    boolean keepsAMap() {
        return has(Trait.MAP) || (time != null && time.kind().isMap());
    }

    /** Null unless it has {@link Trait#WINDOWS}. */
    Windows windows() {
        return time instanceof Windows windows ? windows : null;
    }

    long lateness() {
        return time == null ? 0 : time.lateness();
    }

    /** What its values end in. */
    String padding() {
        return " ".repeat(has(Trait.HUGE) ? 700_000 : has(Trait.BULKY) ? 6_000 : 0);
    }

    boolean actsOnTime() {
        return time != null || has(Trait.TIMERS);
    }

    boolean slides() {
        return time instanceof Windows windows && windows.slide() < windows.size();
    }

    /** Whether the keys and times of what it emits cannot be foretold. */
    boolean mixes() {
        return has(Trait.MIXED_INPUTS)
                || has(Trait.JOINS)
                || has(Trait.TICKS)
                || (has(Trait.INTERVAL_JOIN) && has(Trait.MOVABLE_INPUTS));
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
                        time == null ? "" : " " + time);
    }
}
