package dev.kedge.internal.observe;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the tasks that only a restart will mend: the dead, and those hung in the application's code. Thread-safe. */
final class Liveness {

    private static final Logger LOG = LoggerFactory.getLogger(Liveness.class);

    /** A shorter call is not worth an operator's attention. */
    private static final Duration NOTABLE = Duration.ofSeconds(5);

    private final List<TaskWatch> tasks;
    private final Duration hangTimeout;
    private final Set<TaskWatch> logged = ConcurrentHashMap.newKeySet();

    /**
     * A sentence for each task.
     *
     * @param slow tasks in a long call that is no reason to restart, or not yet
     */
    record Verdict(List<String> dead, List<String> hung, List<String> slow) {

        boolean isAlive() {
            return dead.isEmpty() && hung.isEmpty();
        }
    }

    Liveness(List<TaskWatch> tasks, Duration hangTimeout) {
        this.tasks = tasks;
        this.hangTimeout = hangTimeout;
    }

    Verdict judge() {
        Verdict verdict = new Verdict(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (TaskWatch task : tasks) {
            Throwable death = task.stats.death();
            if (death != null) {
                verdict.dead()
                        .add(task.name() + " has died of " + death.getClass().getName());
                continue;
            }
            task.longCall(hangTimeout).ifPresent(call -> {
                if (isHung(call)) {
                    verdict.hung().add(describe(task, call));
                } else if (call.age().compareTo(NOTABLE) >= 0) {
                    verdict.slow().add(describe(task, call));
                }
            });
        }
        return verdict;
    }

    /** A probe does not show why it failed, so the log must. */
    void logHangs() {
        for (TaskWatch task : tasks) {
            Optional<TaskWatch.LongCall> hang = task.longCall(hangTimeout).filter(this::isHung);
            if (hang.isEmpty()) {
                logged.remove(task);
            } else if (task.stats.death() == null && logged.add(task)) {
                Throwable stack = new Throwable("The stack of " + hang.get().thread());
                stack.setStackTrace(hang.get().stack().toArray(StackTraceElement[]::new));
                LOG.error(
                        "{}, which is past kedge.hang-timeout. Liveness fails until the call returns",
                        describe(task, hang.get()),
                        stack);
            }
        }
    }

    private boolean isHung(TaskWatch.LongCall call) {
        return call.inApplication().compareTo(hangTimeout) >= 0;
    }

    private static String describe(TaskWatch task, TaskWatch.LongCall call) {
        return "%s has been %s for %d s, on the thread %s"
                .formatted(
                        task.name(),
                        call.inApplication().isZero() ? "waiting for the database" : "in one call",
                        call.age().toSeconds(),
                        call.thread());
    }
}
