package dev.kedge.internal.observe;

import dev.kedge.Tuple;
import dev.kedge.internal.engine.Ancestry;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.scheduler.Scheduler;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the latest failures of each component and the latest sampled trees of each spout, so that a noisy one cannot
 * push out the others'. All is kept as short text, never as the application's objects. Thread-safe.
 */
final class Lineage {

    private static final int MOST_KEPT = 10;
    private static final int MOST_ANCESTORS = 16;
    private static final int MOST_ENTRIES = 24;
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(1);

    private final Scheduler scheduler;
    private final boolean keepValues;
    private final Map<String, Deque<LineageReport.Failed>> failures = new HashMap<>();
    private final Map<String, Deque<LineageReport.Tree>> trees = new HashMap<>();
    private final Map<String, Integer> capturedInPeriod = new HashMap<>();
    private long periodEnd;

    Lineage(Scheduler scheduler, boolean keepValues) {
        this.scheduler = scheduler;
        this.keepValues = keepValues;
    }

    void failed(Delivery tuple, Failure failure) {
        if (!admits(failure.component())) {
            return;
        }
        List<LineageReport.Ancestor> path = new ArrayList<>();
        Ancestry.of(tuple, MOST_ANCESTORS).forEach(each -> path.add(describe(each)));
        Collections.reverse(path);
        FailureReport fault = FailureReport.of(failure);
        add(new LineageReport.Failed(
                Instant.ofEpochMilli(scheduler.currentTimeMillis()).toString(),
                tuple.id(),
                keepValues ? fault : fault.hidden(),
                tuple.origins().stream().limit(MOST_ANCESTORS).toList(),
                path));
    }

    /** In a storm of failures, only as many are described in a second as are kept. */
    private synchronized boolean admits(String component) {
        long now = scheduler.nanoTime();
        if (now >= periodEnd) {
            periodEnd = now + PERIOD;
            capturedInPeriod.clear();
        }
        return capturedInPeriod.merge(component, 1, Integer::sum) <= MOST_KEPT;
    }

    private LineageReport.Ancestor describe(Ancestry ancestry) {
        Tuple tuple = ancestry.tuple();
        Map<String, String> values = new LinkedHashMap<>();
        tuple.fields().stream().limit(MOST_ENTRIES).forEach(field -> values.put(field, text(() -> tuple.get(field))));
        Map<String, String> annotations = new LinkedHashMap<>();
        tuple.annotations().entrySet().stream()
                .limit(MOST_ENTRIES)
                .forEach(each -> annotations.put(Labels.ofValue(each.getKey()), Labels.ofValue(each.getValue())));
        return new LineageReport.Ancestor(
                tuple.id(),
                ancestry.parents(),
                tuple.sourceComponent(),
                tuple.sourceTask(),
                tuple.sourceStream(),
                keyOf(tuple),
                values,
                annotations);
    }

    @Nullable
    String keyOf(Tuple tuple) {
        Object key = tuple.key();
        return key == null ? null : text(() -> key);
    }

    /** The value may be what the handler failed on, so its getter or {@code toString} may fail here too. */
    private String text(Supplier<@Nullable Object> value) {
        try {
            return keepValues ? Labels.ofValue(value.get()) : Labels.HIDDEN;
        } catch (RuntimeException | StackOverflowError e) {
            return "(" + e.getClass().getName() + ")";
        }
    }

    private synchronized void add(LineageReport.Failed failure) {
        Deque<LineageReport.Failed> kept =
                failures.computeIfAbsent(failure.error().component(), component -> new ArrayDeque<>());
        kept.removeIf(earlier -> earlier.tuple().equals(failure.tuple()));
        keep(kept, failure);
    }

    synchronized void add(LineageReport.Tree tree) {
        keep(trees.computeIfAbsent(tree.origin().spout(), spout -> new ArrayDeque<>()), tree);
    }

    private static <T> void keep(Deque<T> kept, T newest) {
        kept.addFirst(newest);
        if (kept.size() > MOST_KEPT) {
            kept.removeLast();
        }
    }

    synchronized LineageReport report() {
        return new LineageReport(
                newestFirst(failures, LineageReport.Failed::time), newestFirst(trees, LineageReport.Tree::time));
    }

    private static <T> List<T> newestFirst(Map<String, Deque<T>> kept, Function<T, String> time) {
        return kept.values().stream()
                .flatMap(Deque::stream)
                .sorted(Comparator.comparing(time.andThen(Instant::parse)).reversed())
                .toList();
    }
}
