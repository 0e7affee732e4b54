package dev.kedge.benchmark.job;

import java.time.Duration;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;

/**
 * The chain at 50,000 roots a second. A root's latency runs from when it was due, not from when the contender asked for
 * it, until its ack reaches the spout. Afterwards the contender is measured with no input.
 */
final class PacedChain extends Chain {

    private static final long NANOS_BETWEEN_ROOTS = 20_000;
    private static final Duration SETTLING = Duration.ofSeconds(3);

    private static final int IDLE_REPEATS = 3;

    private final Timetable timetable;

    PacedChain(Trial trial) {
        this(trial, new Timetable());
    }

    private PacedChain(Trial trial, Timetable timetable) {
        super(trial, timetable);
        this.timetable = timetable;
    }

    @Override
    public Figures measure() {
        Stopwatch stopwatch = new Stopwatch(timetable::acked, trial.servers());
        stopwatch.warmUp(trial.warmUp());
        for (int i = 0; i < trial.repeats(); i++) {
            timetable.latencies.reset();
            stopwatch.repeat(trial.repeatTime());
            Histogram latencies = timetable.latencies.getIntervalHistogram();
            stopwatch.figures().add(Metric.P50, latencies.getValueAtPercentile(50) / 1e3);
            stopwatch.figures().add(Metric.P99, latencies.getValueAtPercentile(99) / 1e3);
        }
        finish();
        Stopwatch.sleep(SETTLING);
        for (int i = 0; i < IDLE_REPEATS; i++) {
            // Longer, because the system counts a process's CPU time in steps of 10 ms.
            stopwatch.idle(trial.repeatTime().multipliedBy(2));
        }
        return stopwatch.figures();
    }

    private static final class Timetable extends Roots {

        final SingleWriterRecorder latencies = new SingleWriterRecorder(3);

        private long start;

        @Override
        boolean isDue(long root) {
            if (root == 0) {
                start = System.nanoTime();
            }
            return sinceDue(root) >= 0;
        }

        @Override
        public void ack(Object messageId) {
            latencies.recordValue(sinceDue((Long) messageId));
            super.ack(messageId);
        }

        private long sinceDue(long root) {
            return System.nanoTime() - start - root * NANOS_BETWEEN_ROOTS;
        }
    }
}
