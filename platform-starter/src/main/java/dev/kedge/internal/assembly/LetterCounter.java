package dev.kedge.internal.assembly;

import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.LetterStore;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts one spout's waiting letters every few seconds, through one run. A failure is no trouble for health, since an
 * application that never replays needs no right to read its letters.
 */
final class LetterCounter implements Scheduler.Job, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(LetterCounter.class);
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(5);
    private static final long LONGEST_PERIOD = TimeUnit.MINUTES.toNanos(1);
    private static final Duration CLOSING = Duration.ofSeconds(2);

    /** A count that is slow is made less often. */
    private static final int IDLE_RATIO = 10;

    private final String spout;
    private final LetterStore letters;
    private final Scheduler scheduler;
    private final BooleanSupplier wanted;
    private final Scheduler.Worker worker;
    private volatile @Nullable Long count;
    private volatile boolean closed;
    private long retry = PERIOD;

    /** @param wanted until it holds, the counter sleeps */
    LetterCounter(String spout, LetterStore letters, Scheduler scheduler, BooleanSupplier wanted) {
        this.spout = spout;
        this.letters = letters;
        this.scheduler = scheduler;
        this.wanted = wanted;
        this.worker = scheduler.worker("kedge-" + spout + "-letters", this);
    }

    void start() {
        worker.start();
    }

    void wake() {
        worker.wake();
    }

    /** Null while it is not known. */
    @Nullable
    Long count() {
        return count;
    }

    @Override
    public long runOnce() {
        if (!wanted.getAsBoolean()) {
            return Scheduler.NEVER;
        }
        long began = scheduler.nanoTime();
        try {
            count = letters.count();
            retry = PERIOD;
            return Math.max(PERIOD, Math.min(LONGEST_PERIOD, IDLE_RATIO * (scheduler.nanoTime() - began)));
        } catch (RuntimeException e) {
            count = null;
            if (retry == PERIOD && !closed) {
                LOG.warn("The dead letters of '{}' cannot be counted: {}", spout, e.toString());
            }
            retry = Math.min(LONGEST_PERIOD, 2 * retry);
            return retry;
        }
    }

    @Override
    public void close() {
        closed = true;
        worker.stop();
        worker.interrupt();
        scheduler.await(worker::hasEnded, CLOSING);
    }
}
