package dev.kedge.benchmark.job;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/**
 * JSON orders from Kafka are summed in keyed state, by merchant and minute. When a {@link Tally} is complete, its
 * {@link Total} is published. Nothing fails during a trial, so each must be published once.
 */
public final class MinuteSums implements Job {

    private final Trial trial;
    private final MinuteOrders input;
    private final Output output;
    private final LongAdder added = new LongAdder();

    MinuteSums(Trial trial, MinuteOrders input) {
        this(trial, input, new ResultsTopic(trial.servers()));
    }

    MinuteSums(Trial trial, MinuteOrders input, Output output) {
        this.trial = trial;
        this.input = input;
        this.output = output;
    }

    /** The application's own code, for an order that is not a repeat. Any thread. */
    public Tally add(Tally tally, long amount) {
        added.increment();
        return tally.plus(amount);
    }

    @Override
    public Figures measure() {
        long records = input.backlog().records();
        Quarters quarters = new Quarters(added::sum, input.orders());
        Stopwatch stopwatch = new Stopwatch(quarters::look, trial.servers());
        stopwatch.runThrough(input.orders(), records, trial.repeats());
        long end = checkResults();
        Figures figures = stopwatch.figures();
        quarters.addTo(figures, records, end);
        figures.add(Metric.HEAP, Stopwatch.liveHeapMegabytes());
        return figures;
    }

    /** Returns when the last was published, in milliseconds of the epoch. */
    private long checkResults() {
        List<Output.Result> results = output.await(input.panes());
        Map<String, Long> totals = new HashMap<>();
        results.forEach(
                result -> totals.put(result.total().pane(), result.total().total()));
        Totals.expectEqual(input.totals(), totals);
        WrongAnswerException.expect("The number of results", input.panes(), results.size());
        return results.stream().mapToLong(Output.Result::publishedAt).max().orElseThrow();
    }
}
