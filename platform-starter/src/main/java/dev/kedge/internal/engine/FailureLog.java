package dev.kedge.internal.engine;

import dev.kedge.Origin;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs a component's failures without flooding: one message of each kind at a time, and then a count of those left out.
 * Payloads and keys are never logged. Thread-safe.
 */
final class FailureLog {

    /** All of the engine logs under one name, which users set levels on. */
    static final Logger LOG = LoggerFactory.getLogger("dev.kedge.internal.engine.Engine");

    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int MOST_ORIGINS = 3;

    private final Scheduler scheduler;
    private final Map<List<Object>, Gate> gates = new HashMap<>();

    private static final class Gate {
        long opensAt;
        long leftOut;
    }

    FailureLog(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    void failed(Failure failure, Ancestor tuple, String fate) {
        warn(fate, failure.cause(), () -> {
            Edge edge = failure.edge();
            return "Task %d of '%s' failed attempt %d %s %s; %s"
                    .formatted(
                            failure.task(),
                            failure.component(),
                            failure.attempt(),
                            edge == null
                                    ? "to read"
                                    : "on stream '" + edge.stream() + "' of '" + edge.source() + "', from",
                            describe(tuple.origins()),
                            fate);
        });
    }

    /** @param kind a constant; messages with the same kind and class of cause count as repeats */
    void warn(String kind, Throwable cause, Supplier<String> message) {
        long leftOut = pass(List.of(kind, cause.getClass()));
        if (leftOut == 0) {
            LOG.warn("{}", message.get(), cause);
        } else if (leftOut > 0) {
            LOG.warn("{} ({} like this were not logged)", message.get(), leftOut, cause);
        } else if (LOG.isTraceEnabled()) {
            LOG.trace("{}", message.get(), cause);
        }
    }

    /** How many were left out since the last, or -1 to leave this one out. */
    private synchronized long pass(List<Object> kind) {
        Gate gate = gates.computeIfAbsent(kind, each -> new Gate());
        long now = scheduler.nanoTime();
        if (now < gate.opensAt) {
            gate.leftOut++;
            return -1;
        }
        long leftOut = gate.leftOut;
        gate.leftOut = 0;
        gate.opensAt = now + QUIET_NANOS;
        return leftOut;
    }

    static String describe(List<Origin> origins) {
        if (origins.isEmpty()) {
            return "no record";
        }
        String some = origins.stream()
                .limit(MOST_ORIGINS)
                .map(origin -> Objects.requireNonNullElse(origin.topic(), origin.spout()) + "-" + origin.partition()
                        + "@" + origin.offset())
                .collect(Collectors.joining(", "));
        return origins.size() > MOST_ORIGINS
                ? some + " and " + (origins.size() - MOST_ORIGINS) + " more records"
                : some;
    }
}
