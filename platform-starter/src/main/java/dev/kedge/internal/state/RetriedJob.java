package dev.kedge.internal.state;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.TroubleLog;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Background work on the store that outlives its failures, and reports them as troubles. */
public final class RetriedJob implements Scheduler.Job {

    private static final Logger LOG = LoggerFactory.getLogger(RetriedJob.class);
    private static final long BACKOFF = TimeUnit.SECONDS.toNanos(1);

    private final String purpose;
    private final Scheduler.Job job;

    private final TroubleLog troubles;

    /** @param purpose completes "Kedge cannot ..." */
    public RetriedJob(String purpose, TroubleLog troubles, Scheduler.Job job) {
        this.troubles = troubles;
        this.purpose = purpose;
        this.job = job;
    }

    @Override
    public long runOnce() {
        try {
            long delay = job.runOnce();
            troubles.clear(this);
            return delay;
        } catch (RuntimeException | Error e) {
            // Nothing watches this thread, so its death would stop windows and leave health green.
            troubles.raiseWithTrace(
                    this,
                    e instanceof RetryLaterException
                            ? "The state store is failing, so Kedge cannot " + purpose + "."
                            : "Kedge cannot " + purpose + ", because of "
                                    + e.getClass().getName() + ".",
                    e);
            return BACKOFF;
        }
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
