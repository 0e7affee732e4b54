package dev.kedge.internal.simulation;

/**
 * The payload of every tuple in a simulation.
 *
 * @param name what it stands for, which is the same whenever its record is processed. It is the business key
 * @param time the event time, if a spout emits it
 * @param attempt the number of the {@link Attempt} that emitted it
 * @param padding makes it bulky
 */
public record Token(String name, int key, int group, long time, int attempt, String padding) {

    static final int KEYS = 3;
    static final int GROUPS = 4;

    /** Its key and its group follow from its name. */
    static Token named(String name, long time, int attempt) {
        Dice dice = new Dice(name.hashCode());
        return new Token(name, dice.below(KEYS), dice.below(GROUPS), time, attempt, "");
    }

    Token padded(String with) {
        return new Token(name, key, group, time, attempt, with);
    }

    /** The account knows a payload by its identity. */
    Token copy() {
        return padded(padding);
    }
}
