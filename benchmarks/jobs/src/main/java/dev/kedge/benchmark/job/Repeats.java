package dev.kedge.benchmark.job;

/** One record in fifty is a producer's second copy of a recent one. */
final class Repeats {

    private static final int EVERY = 50;
    private static final int DISTANCE = 25;

    private Repeats() {}

    static boolean isRepeat(long record) {
        return record % EVERY == EVERY - 1;
    }

    /** The record that this one repeats, or else this one. */
    static long original(long record) {
        return isRepeat(record) ? record - DISTANCE : record;
    }

    /** How many of the first {@code records} are not repeats. */
    static long originalsIn(long records) {
        return records - records / EVERY;
    }

    /** The fewest records that hold this many originals. */
    static long recordsFor(long originals) {
        return originals + (originals - 1) / (EVERY - 1);
    }
}
