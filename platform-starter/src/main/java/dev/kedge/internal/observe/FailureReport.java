package dev.kedge.internal.observe;

import dev.kedge.internal.engine.Failure;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A failed attempt, as the endpoint shows it.
 *
 * @param rootCause the class at the end of the cause chain, if there is a chain
 * @param stack the top of that exception's stack, down to where Kedge called the application
 */
public record FailureReport(
        String component,
        int task,
        int attempt,
        String reason,
        String type,
        @Nullable String message,
        @Nullable String rootCause,
        List<String> stack) {

    private static final int MOST_FRAMES = 8;

    static FailureReport of(Failure failure) {
        Throwable thrown = failure.cause();
        Throwable root = rootOf(thrown);
        return new FailureReport(
                failure.component(),
                failure.task(),
                failure.attempt(),
                Labels.of(failure.reason()),
                thrown.getClass().getName(),
                thrown.getMessage() == null ? null : Labels.ofValue(thrown.getMessage()),
                thrown.getCause() == null ? null : root.getClass().getName(),
                Arrays.stream(root.getStackTrace())
                        .limit(MOST_FRAMES)
                        .takeWhile(frame -> !frame.getClassName().startsWith("dev.kedge.internal.binding."))
                        .map(StackTraceElement::toString)
                        .toList());
    }

    /** Spring's own search for it never ends if the chain loops. */
    private static Throwable rootOf(Throwable thrown) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Throwable root = thrown;
        for (Throwable next = thrown; next != null && seen.add(next); next = next.getCause()) {
            root = next;
        }
        return root;
    }

    FailureReport hidden() {
        return new FailureReport(
                component, task, attempt, reason, type, message == null ? null : Labels.HIDDEN, rootCause, stack);
    }
}
