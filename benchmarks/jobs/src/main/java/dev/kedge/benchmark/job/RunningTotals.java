package dev.kedge.benchmark.job;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * JSON orders from Kafka are added to a running total for their merchant, who is any of a million with equal chance.
 * Nothing is published: the answer is the last total that the contender worked out from its state, for each merchant.
 */
public final class RunningTotals implements Job {

    private static final int MERCHANTS = 1_000_000;

    private final Trial trial;
    private final AtomicLongArray latest = new AtomicLongArray(MERCHANTS);
    private final LongAdder added = new LongAdder();

    RunningTotals(Trial trial) {
        this.trial = trial;
    }

    static Order order(long number) {
        return Order.numbered(number, Dice.roll(number, 0, MERCHANTS));
    }

    /** The application's own code, which returns the merchant's new total. One thread at a time for each merchant. */
    public long add(String merchant, long total, long amount) {
        latest.setRelease(Order.numberOf(merchant), total + amount);
        added.increment();
        return total + amount;
    }

    @Override
    public Figures measure() {
        Quarters quarters = new Quarters(added::sum, trial.size());
        Stopwatch stopwatch = new Stopwatch(quarters::look, trial.servers());
        stopwatch.runThrough(trial.size(), trial.size(), trial.repeats());
        Figures figures = stopwatch.figures();
        quarters.addTo(figures, trial.size(), System.currentTimeMillis());
        checkTotals();
        figures.add(Metric.HEAP, Stopwatch.liveHeapMegabytes());
        return figures;
    }

    private void checkTotals() {
        long[] expected = new long[MERCHANTS];
        for (long number = 0; number < trial.size(); number++) {
            Order order = order(number);
            expected[Order.numberOf(order.merchantId())] += order.amount();
        }
        // A handler that is called again after a conflict counts twice, so the count may be reached early.
        Stopwatch.await(
                () -> IntStream.range(0, MERCHANTS).mapToLong(latest::get).sum(),
                LongStream.of(expected).sum());
        for (int merchant = 0; merchant < MERCHANTS; merchant++) {
            WrongAnswerException.expect("The total of merchant " + merchant, expected[merchant], latest.get(merchant));
        }
    }
}
