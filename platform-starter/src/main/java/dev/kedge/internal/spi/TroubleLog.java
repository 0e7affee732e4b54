package dev.kedge.internal.spi;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/**
 * What is wrong now. Each trouble is logged when it begins and ends, and once a minute between. Each has an owner, which
 * is any object; what an owner raises replaces what it had. Thread-safe.
 */
public final class TroubleLog implements Troubles {

    private static final Logger LOG = LoggerFactory.getLogger(TroubleLog.class);
    private static final long REMINDER = TimeUnit.MINUTES.toNanos(1);

    /** Several owners may have the same one. */
    private final Map<Object, List<Trouble>> current = new ConcurrentHashMap<>();

    private volatile boolean muted;

    /** @param what identifies it, whatever the detail */
    private record Trouble(String what, String detail, boolean unreachable, long loggedAt) {}

    public void raise(Object owner, String what) {
        replace(owner, List.of(what));
    }

    /** Health shows the cause's message too. */
    public synchronized void raise(Object owner, String what, Throwable cause) {
        put(owner, List.of(logged(what, ": " + NestedExceptionUtils.getMostSpecificCause(cause), false, null)));
    }

    /** Only the log shows the cause, whose message may hold a key or a payload. */
    public synchronized void raiseWithTrace(Object owner, String what, Throwable cause) {
        put(owner, List.of(logged(what, "", false, cause)));
    }

    public synchronized void raiseUnreachable(Object owner, String server) {
        put(owner, List.of(logged(server + " does not answer", ". Kedge keeps trying", true, null)));
    }

    public synchronized void replace(Object owner, List<String> troubles) {
        put(owner, troubles.stream().map(what -> logged(what, "", false, null)).toList());
    }

    public void clear(Object owner) {
        if (current.containsKey(owner)) {
            replace(owner, List.of());
        }
    }

    private Trouble logged(String what, String detail, boolean unreachable, @Nullable Throwable trace) {
        long now = System.nanoTime();
        OptionalLong logged = all().filter(
                        trouble -> trouble.what().equals(what) && now - trouble.loggedAt() < REMINDER)
                .mapToLong(Trouble::loggedAt)
                .findAny();
        if (logged.isEmpty() && !muted) {
            LOG.atError().setCause(trace).log("{}{}", what, detail);
        }
        return new Trouble(what, detail, unreachable, logged.orElse(now));
    }

    /** A trouble that gives way to another is not called over, since it may only have changed its form. */
    private void put(Object owner, List<Trouble> troubles) {
        if (!troubles.isEmpty()) {
            current.put(owner, troubles);
            return;
        }
        List<Trouble> before = current.remove(owner);
        for (Trouble over : before == null ? List.<Trouble>of() : before) {
            if (all().noneMatch(other -> other.what().equals(over.what()))) {
                LOG.info("No longer so: {}", over.what());
            }
        }
    }

    /** Closing clients fails whatever they were doing, which is nothing to report. */
    public void mute() {
        muted = true;
    }

    public boolean isReachable() {
        return all().noneMatch(Trouble::unreachable);
    }

    @Override
    public List<String> troubles() {
        return all().map(trouble -> trouble.what() + trouble.detail())
                .distinct()
                .sorted()
                .toList();
    }

    private Stream<Trouble> all() {
        return current.values().stream().flatMap(List::stream);
    }
}
