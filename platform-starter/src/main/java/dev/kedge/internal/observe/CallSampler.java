package dev.kedge.internal.observe;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Picks the calls of one handler in one task that get a closer look. Each second starts with every call sampled, and the
 * gap doubles after each 128 samples of all the component's tasks: about 2,000 samples at ten million calls a second. A sample weighs as much as the
 * calls since the last, so shares are not skewed towards quiet moments.
 *
 * <p>Concurrent calls may lose counts, which only stretches a gap.
 */
final class CallSampler {

    private static final long PERIOD = TimeUnit.SECONDS.toNanos(1);
    private static final int SAMPLES_PER_GAP = 128;
    private static final int FEWEST_PER_GAP = 16;
    private static final int ATTENDED_IN_A_ROW = 2_000;

    /** The middle of the array, so that the one value written by every call shares its cache line with nothing. */
    private static final int CALLS = 8;

    private final long[] padded = new long[2 * CALLS];
    private final int samplesPerGap;
    private long attendAt;

    /** Guarded by this. */
    private long periodEnd;

    private long periodStart;
    private long sampledAt;
    private long sampleAt;
    private int samples;

    CallSampler(int tasks) {
        this.samplesPerGap = Math.max(FEWEST_PER_GAP, SAMPLES_PER_GAP / tasks);
    }

    /** Counts a call, and says whether it can do without {@link #attend}. */
    boolean skips() {
        return ++padded[CALLS] < attendAt;
    }

    /**
     * Returns the call's weight as a sample, or 0 if it is none.
     *
     * @param all whether the next call must be attended too
     * @param early whether it must if it is among the first 2,000 of this second
     */
    synchronized long attend(long now, boolean all, boolean early) {
        long calls = padded[CALLS];
        if (now >= periodEnd) {
            periodEnd = now + PERIOD;
            periodStart = calls;
            sampleAt = calls;
            samples = 0;
        }
        long weight = 0;
        if (calls >= sampleAt) {
            weight = Math.max(1, calls - sampledAt);
            sampledAt = calls;
            // A random gap, since a fixed one could keep step with a pattern in the keys.
            long meanGap = 1L << Math.min(30, samples++ / samplesPerGap);
            sampleAt = calls + ThreadLocalRandom.current().nextLong(1, 2 * meanGap);
        }
        attendAt = all || (early && calls - periodStart + 1 < ATTENDED_IN_A_ROW) ? 0 : sampleAt;
        return weight;
    }

    /** Has the next call attended, so that a long gap from a busy second does not last through quiet ones. Any thread. */
    synchronized void prompt() {
        attendAt = 0;
    }
}
