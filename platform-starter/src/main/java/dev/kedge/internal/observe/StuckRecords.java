package dev.kedge.internal.observe;

import dev.kedge.Origin;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.TaskStats;
import dev.kedge.internal.engine.TupleLocation;
import dev.kedge.internal.spi.BrokerStatus;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** The records that hold a commit or are stuck, and where they are, at one moment. */
final class StuckRecords {

    private static final int MOST_STUCK = 20;
    private static final Duration STUCK_AFTER = Duration.ofSeconds(1);

    /** Those behind a failing record are only its victims, however old they are. */
    private static final Comparator<TaskStats.OpenRecord> WORST_FIRST = Comparator.comparing(
                    (TaskStats.OpenRecord record) -> record.lastFailure() != null)
            .thenComparing(TaskStats.OpenRecord::age)
            .thenComparingLong(record -> -record.origin().offset())
            .reversed();

    private final List<BrokerStatus.Partition> partitions;
    private final List<TaskStats.OpenRecord> stuck;
    private final Map<Origin, TaskStats.OpenRecord> described = new HashMap<>();
    private final Map<Origin, TupleLocation> places;

    StuckRecords(TopologyObserver observer) {
        this.partitions = observer.around.partitions();
        List<TaskStats.OpenRecord> open = observer.tasks.stream()
                .flatMap(task -> task.stats.openRecords().stream())
                .toList();
        Set<Origin> listed = new HashSet<>();
        this.stuck = open.stream()
                .filter(record -> record.lastFailure() != null || record.age().compareTo(STUCK_AFTER) >= 0)
                .sorted(WORST_FIRST)
                // A hop's record holds several tuples, and each has a tree.
                .filter(record -> listed.add(record.origin()))
                .limit(MOST_STUCK)
                .toList();
        Set<Origin> holding = partitions.stream()
                .map(BrokerStatus.Partition::holding)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        stuck.forEach(record -> described.put(record.origin(), record));
        open.stream()
                .filter(record -> holding.contains(record.origin()))
                .forEach(record -> described.put(record.origin(), record));
        this.places = observer.engine.locate(described.keySet());
    }

    List<TopologyReport.OpenRecord> stuck(boolean showValues) {
        return stuck.stream().map(record -> describe(record, showValues)).toList();
    }

    List<TopologyReport.Partition> partitions(boolean showValues) {
        return partitions.stream()
                .sorted(Comparator.comparing(BrokerStatus.Partition::spout)
                        .thenComparing(BrokerStatus.Partition::topic)
                        .thenComparingInt(BrokerStatus.Partition::partition))
                .map(each -> {
                    TaskStats.OpenRecord holding = described.get(each.holding());
                    return new TopologyReport.Partition(
                            each.spout(),
                            each.task(),
                            each.topic(),
                            each.partition(),
                            each.committed(),
                            each.lag(),
                            each.full(),
                            each.paused(),
                            holding == null ? null : describe(holding, showValues));
                })
                .toList();
    }

    private TopologyReport.OpenRecord describe(TaskStats.OpenRecord record, boolean showValues) {
        double age = Labels.millis((double) record.age().toNanos());
        Failure failure = record.lastFailure();
        FailureReport error = failure == null
                ? null
                : showValues
                        ? FailureReport.of(failure)
                        : FailureReport.of(failure).hidden();
        TupleLocation place = places.get(record.origin());
        if (place != null) {
            return new TopologyReport.OpenRecord(
                    record.origin(),
                    age,
                    Labels.of(place.state()),
                    place.component(),
                    place.task(),
                    place.attempt(),
                    error);
        }
        return error == null
                ? new TopologyReport.OpenRecord(record.origin(), age, null, null, null, null, null)
                : new TopologyReport.OpenRecord(
                        record.origin(), age, "failed", error.component(), error.task(), error.attempt(), error);
    }
}
