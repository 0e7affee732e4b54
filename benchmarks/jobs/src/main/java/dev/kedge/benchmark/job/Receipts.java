package dev.kedge.benchmark.job;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Transforms a full topic. A record counts when a {@code read_committed} consumer has its receipt. That consumer runs in
 * the contender's JVM and only counts; a second one checks the receipts afterwards.
 */
final class Receipts implements Transformation {

    private final Trial trial;
    private final Duration call;
    private final AtomicLong firstCallAt = new AtomicLong();

    /** @param call how long each order blocks, as in a call to a service */
    Receipts(Trial trial, Duration call) {
        this.trial = trial;
        this.call = call;
    }

    @Override
    public Receipt transform(Order order) {
        if (firstCallAt.get() == 0) {
            firstCallAt.compareAndSet(0, System.nanoTime());
        }
        if (!call.isZero()) {
            Stopwatch.sleep(call);
        }
        return Receipt.of(order);
    }

    @Override
    public Figures measure() {
        CommittedReader counter = new CommittedReader(trial.servers(), (key, value) -> {});
        Stopwatch stopwatch = new Stopwatch(counter::seen, trial.servers());
        // Receipts show a transaction at a time, so a shorter stretch might lie inside one.
        stopwatch.runThrough(trial.size(), trial.size(), 1);
        Figures figures = stopwatch.figures();
        figures.add(Metric.OVERALL_RATE, trial.size() * 1e9 / (System.nanoTime() - firstCallAt.get()));
        counter.finish();

        ReceiptCheck check = new ReceiptCheck(trial.size());
        new CommittedReader(trial.servers(), check::accept).finish();
        check.finish();
        return figures;
    }
}
