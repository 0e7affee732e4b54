package dev.kedge.internal.kafka;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.errors.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** What is wrong with Kafka now. Each trouble is logged when it begins and ends, and once a minute between. Thread-safe. */
public final class TroubleLog {

    private static final Logger LOG = LoggerFactory.getLogger(TroubleLog.class);
    private static final long REMINDER = TimeUnit.MINUTES.toNanos(1);

    /** By the part that has it. Several parts may have the same one. */
    private final Map<Object, Trouble> current = new ConcurrentHashMap<>();

    private volatile boolean muted;

    private record Trouble(String what, String detail, boolean unreachable, long loggedAt) {}

    public void raise(Object owner, String what) {
        raise(owner, what, "", false);
    }

    public void raise(Object owner, String what, Throwable cause) {
        raise(owner, what, ": " + NestedExceptionUtils.getMostSpecificCause(cause), false);
    }

    /** A question to the broker failed, which may mean that there is no broker. */
    public void raiseAsking(Object owner, String servers, String question, RuntimeException cause) {
        if (isSilence(cause)) {
            raise(owner, "Kafka at " + servers + " does not answer", ". Kedge keeps trying", true);
        } else {
            raise(owner, "Kafka at " + servers + " could not be asked " + question, cause);
        }
    }

    /** A client cannot even be made while the broker's name does not resolve. */
    public static boolean isSilence(RuntimeException failure) {
        return failure instanceof TimeoutException
                || String.valueOf(NestedExceptionUtils.getMostSpecificCause(failure)
                                .getMessage())
                        .startsWith("No resolvable bootstrap urls");
    }

    private synchronized void raise(Object owner, String what, String detail, boolean unreachable) {
        long now = System.nanoTime();
        OptionalLong logged = current.values().stream()
                .filter(trouble -> trouble.what().equals(what) && now - trouble.loggedAt() < REMINDER)
                .mapToLong(Trouble::loggedAt)
                .findAny();
        if (logged.isEmpty() && !muted) {
            LOG.error("{}{}", what, detail);
        }
        current.put(owner, new Trouble(what, detail, unreachable, logged.orElse(now)));
    }

    public void clear(Object owner) {
        Trouble over = current.remove(owner);
        if (over != null
                && current.values().stream().noneMatch(other -> other.what().equals(over.what()))) {
            LOG.info("No longer so: {}", over.what());
        }
    }

    /** Closing the clients fails whatever they were doing, which is nothing to report. */
    void mute() {
        muted = true;
    }

    boolean isReachable() {
        return current.values().stream().noneMatch(Trouble::unreachable);
    }

    List<String> sentences() {
        return current.values().stream()
                .map(trouble -> trouble.what() + trouble.detail())
                .distinct()
                .sorted()
                .toList();
    }
}
