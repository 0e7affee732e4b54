package dev.kedge.benchmark.job;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** Notes when a count first moves, and when it passes each quarter of its total. One thread uses it. */
final class Quarters {

    private final LongSupplier counter;
    private final long total;
    private final LongSupplier epochMillis;

    /** The start, then the end of each quarter so far. */
    private final List<Passing> passings = new ArrayList<>();

    private record Passing(long count, long millis) {
        double rateUntil(Passing later) {
            return (later.count - count) * 1e3 / (later.millis - millis);
        }
    }

    Quarters(LongSupplier counter, long total) {
        this(counter, total, System::currentTimeMillis);
    }

    Quarters(LongSupplier counter, long total, LongSupplier epochMillis) {
        this.counter = counter;
        this.total = total;
        this.epochMillis = epochMillis;
    }

    /** The count. The times are as exact as the looks are frequent. */
    long look() {
        long count = counter.getAsLong();
        while (passings.size() <= 4 && count >= Math.max(1, total * passings.size() / 4)) {
            passings.add(new Passing(count, epochMillis.getAsLong()));
        }
        return count;
    }

    /**
     * Call it once a look has seen the total. A run that was too short to time gets no figure.
     *
     * @param records in the topic, of which a job may count only some
     * @param end when the last result was out, in milliseconds of the epoch
     */
    void addTo(Figures figures, long records, long end) {
        double overall = passings.get(0).rateUntil(new Passing(total, end)) * records / total;
        if (Double.isFinite(overall) && overall > 0) {
            figures.add(Metric.OVERALL_RATE, overall);
        }
        double trend = rateOf(4) / rateOf(2);
        if (Double.isFinite(trend)) {
            figures.add(Metric.TREND, trend);
        }
    }

    private double rateOf(int quarter) {
        return passings.get(quarter - 1).rateUntil(passings.get(quarter));
    }
}
