package dev.kedge.benchmark.job;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/** Each record from Kafka needs a blocking call of 10 ms. The records of each of 1,000 keys must be handled in order. */
public final class SlowCalls implements Job {

    public static final int CONCURRENCY = 200;

    private static final int KEYS = 1000;
    private static final long CALL_MILLIS = 10;

    private final Trial trial;
    private final AtomicLongArray callsByKey = new AtomicLongArray(KEYS);
    private final LongAdder calls = new LongAdder();
    private final LongAdder outOfOrder = new LongAdder();

    SlowCalls(Trial trial) {
        this.trial = trial;
    }

    static Line line(long record) {
        return new Line("key-" + record % KEYS, Long.toString(record));
    }

    /** Any thread. A call that begins before its key's last one has ended counts as out of order. */
    public void call(String value) {
        long record = Long.parseLong(value);
        int key = (int) (record % KEYS);
        if (callsByKey.get(key) != record / KEYS) {
            outOfOrder.increment();
        }
        try {
            Thread.sleep(CALL_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
        callsByKey.incrementAndGet(key);
        calls.increment();
    }

    @Override
    public Figures measure() {
        Stopwatch stopwatch = new Stopwatch(calls::sum, trial.servers());
        stopwatch.runThrough(trial.size(), trial.size(), trial.repeats());
        WrongAnswerException.expect("The number of calls out of order", 0, outOfOrder.sum());
        WrongAnswerException.expect("The number of calls", trial.size(), calls.sum());
        return stopwatch.figures();
    }
}
