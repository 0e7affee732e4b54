package dev.kedge.internal.observe;

import dev.kedge.internal.engine.InputStats;
import dev.kedge.internal.engine.TaskStats;
import dev.kedge.internal.graph.Component;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Reads counters once a second, which turns them into rates without a monitoring system. Thread-safe. */
final class RateHistory {

    /** What rates, shares and percentiles are taken over. */
    static final Duration RECENT = Duration.ofSeconds(10);

    /** The longest span that can be asked for. */
    static final Duration LONGER = Duration.ofMinutes(1);

    private static final int MOST_POINTS = 300;

    private final TopologyObserver observer;
    private final Map<List<Object>, Integer> positions = new HashMap<>();
    private final List<LongSupplier> counters = new ArrayList<>();
    private final Deque<Reading> readings = new ArrayDeque<>();
    private final Map<String, Deque<Point>> points = new LinkedHashMap<>();

    /** What is counted, of a flow's key, a task, a component's name, or a component's name and a stream's position. */
    enum Count {
        ACKED,
        FAILED,
        FAILED_ATTEMPTS,
        EXECUTED,
        NANOS,
        EMITTED
    }

    /** One spout's second. The percentiles are null if no tree was completed in it. */
    public record Point(
            long epochMillis,
            double rate,
            double failureRate,
            @Nullable Double p50Millis,
            @Nullable Double p99Millis) {}

    /** @param latencies by spout, those since the reading before */
    @SuppressWarnings("ArrayRecordComponent") // Readings are never compared.
    private record Reading(long nanos, long[] counts, Map<String, long[]> latencies) {}

    /** The change between two readings. */
    final class Span {

        private final Reading from;
        private final Reading to;

        private Span(Reading from, Reading to) {
            this.from = from;
            this.to = to;
        }

        long increase(Count count, Object of) {
            int position = Objects.requireNonNull(positions.get(List.of(count, of)));
            return Math.max(0, to.counts()[position] - from.counts()[position]);
        }

        /** Per second. */
        double rate(Count count, Object of) {
            return Labels.rounded(increase(count, of) * 1e9 / Math.max(1, to.nanos() - from.nanos()));
        }

        @Nullable
        Double latencyMillis(String spout, double quantile) {
            synchronized (RateHistory.this) {
                return Latencies.quantileMillis(
                        readings.stream()
                                .filter(reading -> reading.nanos() > from.nanos())
                                .map(reading -> reading.latencies().get(spout))
                                .filter(Objects::nonNull)
                                .toList(),
                        quantile);
            }
        }
    }

    RateHistory(TopologyObserver observer) {
        this.observer = observer;
        for (EdgeStats flow : observer.flows) {
            follow(Count.ACKED, flow.key(), () -> flow.sum(InputStats::acked));
            follow(Count.FAILED, flow.key(), flow::failed);
            follow(Count.EXECUTED, flow.key(), () -> flow.sum(InputStats::executed));
            follow(Count.NANOS, flow.key(), () -> flow.sum(InputStats::executeNanos));
        }
        for (TaskWatch task : observer.tasks) {
            follow(Count.EXECUTED, task, task::executed);
            follow(Count.NANOS, task, task::busyNanos);
        }
        observer.engine.topology().components().forEach(this::follow);
        readings.add(read(Map.of()));
    }

    private void follow(Component component) {
        String name = component.name();
        follow(
                Count.FAILED_ATTEMPTS,
                name,
                () -> observer.engine
                        .stats()
                        .sum(
                                name,
                                task -> task.inputs().stream()
                                        .mapToLong(EdgeStats::failed)
                                        .sum()));
        for (int i = 0; i < component.streams().size(); i++) {
            int stream = i;
            follow(
                    Count.EMITTED,
                    List.of(name, stream),
                    () -> observer.engine.stats().sum(name, task -> task.emitted(stream)));
        }
        if (component.isSpout()) {
            points.put(name, new ArrayDeque<>());
            follow(Count.ACKED, name, () -> observer.trees(name, TaskStats.Outcome.ACKED));
            follow(
                    Count.FAILED,
                    name,
                    () -> observer.trees(name, TaskStats.Outcome.FAILED)
                            + observer.trees(name, TaskStats.Outcome.TIMED_OUT)
                            + observer.trees(name, TaskStats.Outcome.DEAD_LETTERED));
        }
    }

    private void follow(Count count, Object of, LongSupplier counter) {
        positions.put(List.of(count, of), counters.size());
        counters.add(counter);
    }

    private Reading read(Map<String, long[]> latencies) {
        return new Reading(
                observer.around.scheduler().nanoTime(),
                counters.stream().mapToLong(LongSupplier::getAsLong).toArray(),
                latencies);
    }

    synchronized void takeReading() {
        Map<String, long[]> latencies = new HashMap<>();
        points.keySet()
                .forEach(spout -> latencies.put(spout, observer.latencies(spout).drain()));
        Span second = new Span(readings.getLast(), read(latencies));
        readings.add(second.to);
        if (readings.size() > LONGER.toSeconds() + 1) {
            readings.remove();
        }
        long time = observer.around.scheduler().currentTimeMillis();
        points.forEach((spout, kept) -> {
            kept.add(new Point(
                    time,
                    second.rate(Count.ACKED, spout),
                    second.rate(Count.FAILED, spout),
                    second.latencyMillis(spout, 0.5),
                    second.latencyMillis(spout, 0.99)));
            if (kept.size() > MOST_POINTS) {
                kept.remove();
            }
        });
    }

    /** From about this long ago, or from the start, until now. */
    synchronized Span last(Duration length) {
        Reading now = read(Map.of());
        Reading from = readings.getFirst();
        for (Reading reading : readings) {
            from = now.nanos() - reading.nanos() >= length.toNanos() ? reading : from;
        }
        return new Span(from, now);
    }

    /** By spout, oldest first. */
    synchronized Map<String, List<Point>> points() {
        Map<String, List<Point>> copy = new LinkedHashMap<>();
        points.forEach((spout, kept) -> copy.put(spout, List.copyOf(kept)));
        return copy;
    }
}
