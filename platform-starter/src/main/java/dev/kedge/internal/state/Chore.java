package dev.kedge.internal.state;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Background work on the store that outlives its failures, and logs each run of them once. */
public final class Chore implements Scheduler.Job {

    private static final Logger LOG = LoggerFactory.getLogger(Chore.class);
    private static final long BACKOFF = TimeUnit.SECONDS.toNanos(1);

    private final String purpose;
    private final Scheduler.Job job;

    /** What its last run threw. */
    private volatile @Nullable Throwable failure;

    /** @param purpose completes "Kedge cannot ..." */
    public Chore(String purpose, Scheduler.Job job) {
        this.purpose = purpose;
        this.job = job;
    }

    @Override
    public long runOnce() {
        try {
            long delay = job.runOnce();
            if (failure != null) {
                LOG.info("Kedge can {} again", purpose);
            }
            failure = null;
            return delay;
        } catch (RuntimeException | Error e) {
            // Nothing watches this thread, so its death would stop windows and leave health green.
            if (failure == null) {
                LOG.warn("Kedge cannot {}, and will keep trying", purpose, e);
            }
            failure = e;
            return BACKOFF;
        }
    }

    /** A sentence for health, if its last run failed. Any thread. */
    public Optional<String> trouble() {
        return Optional.ofNullable(failure)
                .map(thrown -> thrown instanceof RetryLaterException
                        ? "The state store is failing, so Kedge cannot " + purpose + "."
                        : "Kedge cannot " + purpose + ", because of "
                                + thrown.getClass().getName() + ".");
    }

    @Override
    public void finish() {
        try {
            job.finish();
        } catch (RuntimeException e) {
            LOG.warn("Kedge could not {} before it stopped; the next run will: {}", purpose, e.getMessage());
        }
    }
}
