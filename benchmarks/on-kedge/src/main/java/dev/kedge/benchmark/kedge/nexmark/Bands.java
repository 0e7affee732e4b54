package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.benchmark.job.nexmark.Bid;

/** A count in all, and one for each band of prices. */
record Bands(long all, long low, long middle, long high) {

    static final Bands ZERO = new Bands(0, 0, 0, 0);

    static Bands of(Bid bid) {
        if (bid.price() < 10_000) {
            return new Bands(1, 1, 0, 0);
        }
        return bid.price() < 1_000_000 ? new Bands(1, 0, 1, 0) : new Bands(1, 0, 0, 1);
    }

    Bands plus(Bands other) {
        return new Bands(all + other.all, low + other.low, middle + other.middle, high + other.high);
    }

    /** These counts, but only where {@code other} has none. */
    Bands notIn(Bands other) {
        return new Bands(
                other.all == 0 ? all : 0,
                other.low == 0 ? low : 0,
                other.middle == 0 ? middle : 0,
                other.high == 0 ? high : 0);
    }
}
