package dev.kedge.benchmark.job;

import org.jspecify.annotations.Nullable;

/** Endless input: the numbers from 0, each of which must be acked once. One thread calls {@link #next} and {@link #ack}. */
public class Roots {

    private final Counter emitted = new Counter();
    private final Counter acked = new Counter();
    private final Counter ackedSum = new Counter();
    private volatile boolean stopping;
    private volatile boolean stopped;

    Roots() {}

    /** The next root, which is also its own message id, or null if none is due. */
    public final @Nullable Long next() {
        if (stopping) {
            stopped = true;
            return null;
        }
        long root = emitted.get();
        if (!isDue(root)) {
            return null;
        }
        emitted.add(1);
        return root;
    }

    boolean isDue(long root) {
        return true;
    }

    public void ack(Object messageId) {
        ackedSum.add((Long) messageId);
        acked.add(1);
    }

    final long acked() {
        return acked.get();
    }

    /** Ends the input, waits until all of it is acked, and returns how much there was. */
    final long finish() {
        stopping = true;
        Stopwatch.await(() -> stopped ? 1 : 0, 1);
        long count = emitted.get();
        Stopwatch.await(acked::get, count);
        WrongAnswerException.expect("The number of acks", count, acked.get());
        WrongAnswerException.expect("The sum of the acked ids", sumBelow(count), ackedSum.get());
        return count;
    }

    /** Wraps around as a running sum does. */
    static long sumBelow(long count) {
        return count % 2 == 0 ? count / 2 * (count - 1) : (count - 1) / 2 * count;
    }

    /** Times the contender at full speed. */
    final Figures race(Trial trial) {
        Stopwatch stopwatch = new Stopwatch(this::acked, trial.servers());
        stopwatch.warmUp(trial.warmUp());
        for (int i = 0; i < trial.repeats(); i++) {
            stopwatch.repeat(trial.repeatTime());
        }
        stopwatch.figures().add(Metric.HEAP, Stopwatch.liveHeapMegabytes());
        return stopwatch.figures();
    }
}
