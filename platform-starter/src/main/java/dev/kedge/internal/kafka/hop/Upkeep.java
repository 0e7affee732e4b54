package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.spi.Troubles;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** One run's recurring chores, and what they last found wrong. A finding is logged when it begins and when it ends. */
final class Upkeep implements Troubles, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);

    /** A chore may wait for the broker, so each has a thread, which starts when the chore is added. */
    private static final int MOST_CHORES = 4;

    private final BooleanSupplier brokerAnswers;
    private final ScheduledExecutorService threads;
    private final Map<String, List<String>> findings = new ConcurrentHashMap<>();

    /** @param brokerAnswers chores rest while it does not, which the spouts report already */
    Upkeep(BooleanSupplier brokerAnswers) {
        this.brokerAnswers = brokerAnswers;
        CustomizableThreadFactory factory = new CustomizableThreadFactory("kedge-hops-");
        factory.setDaemon(true);
        this.threads = Executors.newScheduledThreadPool(MOST_CHORES, factory);
    }

    /** @param purpose completes "Kedge cannot ...", for when the chore throws */
    void every(Duration period, String purpose, Runnable chore) {
        watch(period, purpose, () -> {
            chore.run();
            return List.of();
        });
    }

    /** As {@link #every}, for a chore that returns what it finds wrong. */
    @SuppressWarnings("FutureReturnValueIgnored") // Chores end with the run.
    void watch(Duration period, String purpose, Supplier<List<String>> chore) {
        threads.scheduleWithFixedDelay(
                () -> run(purpose, chore), period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void run(String purpose, Supplier<List<String>> chore) {
        if (!brokerAnswers.getAsBoolean()) {
            return;
        }
        List<String> found;
        try {
            found = chore.get();
        } catch (RetriableException e) {
            return;
        } catch (RuntimeException e) {
            found = List.of("Kedge cannot " + purpose + ": " + NestedExceptionUtils.getMostSpecificCause(e));
        }
        List<String> before = findings.getOrDefault(purpose, List.of());
        if (!threads.isShutdown() && !found.equals(before)) {
            findings.put(purpose, found);
            found.stream().filter(finding -> !before.contains(finding)).forEach(LOG::error);
            if (found.isEmpty()) {
                before.forEach(finding -> LOG.info("No longer so: {}", finding));
            }
        }
    }

    @Override
    public List<String> troubles() {
        return findings.values().stream().flatMap(List::stream).sorted().toList();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        findings.clear();
    }
}
