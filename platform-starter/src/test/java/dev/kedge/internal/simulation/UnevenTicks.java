package dev.kedge.internal.simulation;

import dev.kedge.internal.state.TimeScale;

/** Stands in for a calendar: ticks of about a second, no two neighbours of the same length. */
record UnevenTicks() implements TimeScale {

    private static final long[] STARTS = {0, 700, 2_000, 2_400};
    private static final long CYCLE = 4_000;

    @Override
    public long tickOf(long time) {
        long tick = Math.floorDiv(time, CYCLE) * STARTS.length;
        while (startOf(tick + 1) <= time) {
            tick++;
        }
        return tick;
    }

    @Override
    public long startOf(long tick) {
        return Math.floorDiv(tick, STARTS.length) * CYCLE + STARTS[Math.floorMod(tick, STARTS.length)];
    }
}
