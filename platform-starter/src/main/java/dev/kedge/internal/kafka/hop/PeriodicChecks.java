package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.spi.Troubles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.RetriableException;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** One run's recurring checks, and what they last found wrong.  */
final class PeriodicChecks implements Troubles, AutoCloseable {

    /** A check may wait for the broker, so each has a thread, which starts when the check is added. */
    private static final int MOST_CHECKS = 4;

    private final BooleanSupplier brokerAnswers;
    private final ScheduledExecutorService threads;
    private final TroubleLog findings = new TroubleLog();

    /** @param brokerAnswers checks rest while it does not, which the spouts report already */
    PeriodicChecks(BooleanSupplier brokerAnswers) {
        this.brokerAnswers = brokerAnswers;
        CustomizableThreadFactory factory = new CustomizableThreadFactory("kedge-hops-");
        factory.setDaemon(true);
        this.threads = Executors.newScheduledThreadPool(MOST_CHECKS, factory);
    }

    /** @param purpose completes "Kedge cannot ...", for when the check throws */
    void every(Duration period, String purpose, Runnable check) {
        watch(period, purpose, () -> {
            check.run();
            return List.of();
        });
    }

    /** As {@link #every}, for work that asks the broker nothing, and so never rests. */
    void always(Duration period, String purpose, Runnable work) {
        schedule(
                period,
                () -> run(purpose, () -> {
                    work.run();
                    return List.of();
                }));
    }

    /** As {@link #every}, for a check that returns what it finds wrong. */
    void watch(Duration period, String purpose, Supplier<List<String>> check) {
        schedule(period, () -> {
            if (brokerAnswers.getAsBoolean()) {
                run(purpose, check);
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Checks end with the run.
    private void schedule(Duration period, Runnable task) {
        threads.scheduleWithFixedDelay(task, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void run(String purpose, Supplier<List<String>> check) {
        try {
            findings.replace(purpose, check.get());
        } catch (RetriableException e) {
            // The spouts report a broker that does not answer.
        } catch (RuntimeException e) {
            findings.raise(purpose, "Kedge cannot " + purpose, e);
        }
    }

    @Override
    public List<String> troubles() {
        return threads.isShutdown() ? List.of() : findings.troubles();
    }

    @Override
    public void close() {
        findings.mute();
        threads.shutdownNow();
    }
}
