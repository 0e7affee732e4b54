package dev.kedge.benchmark.job;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/**
 * JSON orders from Kafka are summed by merchant and minute. One record in fifty repeats an earlier order, which must
 * count once. After the trial's records, each partition has one that is dated a day later, so that every window closes.
 */
public final class WindowSums implements Job {

    private static final int MERCHANTS = 1000;
    private static final String CLOSER = "closer";

    private final Trial trial;
    private final LongAdder added = new LongAdder();
    private volatile Supplier<Map<String, Long>> results = Map::of;

    WindowSums(Trial trial) {
        this.trial = trial;
    }

    static Backlog backlog(long records, int partitions) {
        return new Backlog(records + partitions, record -> line(record, records));
    }

    /** Numbers from {@code records} on are the closing records. */
    static Line line(long record, long records) {
        Order order = record < records
                ? order(Repeats.original(record))
                : new Order("closer-" + record, CLOSER, 1, order(records).time().plus(Duration.ofDays(1)));
        return order.line();
    }

    private static Order order(long number) {
        return Order.numbered(number, Dice.roll(number, 0, MERCHANTS));
    }

    /** Says that an order which was not a repeat has been added to its total. Any thread. */
    public void added() {
        added.increment();
    }

    /** Says how to read the totals that the contender has written so far, by {@linkplain Order#pane pane}. */
    public void resultsAreIn(Supplier<Map<String, Long>> totals) {
        results = totals;
    }

    @Override
    public Figures measure() {
        Stopwatch stopwatch = new Stopwatch(added::sum, trial.servers());
        stopwatch.runThrough(Repeats.originalsIn(trial.size()), trial.size(), trial.repeats());
        stopwatch.figures().add(Metric.HEAP, Stopwatch.liveHeapMegabytes());
        Map<String, Long> expected = new HashMap<>();
        for (long record = 0; record < trial.size(); record++) {
            if (!Repeats.isRepeat(record)) {
                Order order = order(record);
                expected.merge(order.pane(), order.amount(), Long::sum);
            }
        }
        Stopwatch.await(() -> sumOf(written()), sumOf(expected));
        Totals.expectEqual(expected, written());
        return stopwatch.figures();
    }

    private Map<String, Long> written() {
        Map<String, Long> totals = new HashMap<>(results.get());
        totals.keySet().removeIf(pane -> pane.startsWith(CLOSER));
        return totals;
    }

    private static long sumOf(Map<String, Long> totals) {
        return totals.values().stream().mapToLong(Long::longValue).sum();
    }
}
