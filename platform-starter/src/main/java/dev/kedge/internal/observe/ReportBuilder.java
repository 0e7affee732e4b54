package dev.kedge.internal.observe;

import dev.kedge.Grouping;
import dev.kedge.internal.engine.InputStats;
import dev.kedge.internal.engine.Stats;
import dev.kedge.internal.engine.TaskStats;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Fields;
import dev.kedge.internal.observe.RateHistory.Count;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.spi.StoredState;
import dev.kedge.internal.spi.WaitingLetters;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes one {@link TopologyReport}. */
final class ReportBuilder {

    private static final int SKEW = 10;

    /** With fewer tuples in its busiest task, a bolt's skew is chance. */
    private static final int FEWEST_FOR_SKEW = 100;

    private final TopologyObserver observer;
    private final boolean showValues;
    private final Stats stats;
    private final RateHistory.Span recent;
    private final RateHistory.Span longer;
    private final Map<String, TopologyReport.Letters> letters;
    private final Map<String, TopologyReport.State> state;
    private final Optional<Resets> resets;

    ReportBuilder(TopologyObserver observer, boolean showValues) {
        this.observer = observer;
        this.showValues = showValues;
        this.stats = observer.engine.stats();
        this.recent = observer.history.last(RateHistory.RECENT);
        this.longer = observer.history.last(RateHistory.LONGER);
        Repairs repairs = observer.around.repairs();
        this.letters = lettersOf(repairs.letters());
        this.state = stateOf(repairs.state());
        this.resets = Optional.ofNullable(repairs.resets());
    }

    private static Map<String, TopologyReport.Letters> lettersOf(@Nullable WaitingLetters waiting) {
        if (waiting == null) {
            return Map.of();
        }
        Map<String, Long> counts = waiting.counts();
        return waiting.spouts().stream()
                .collect(Collectors.toMap(spout -> spout, spout -> new TopologyReport.Letters(counts.get(spout))));
    }

    private static Map<String, TopologyReport.State> stateOf(@Nullable StoredState stored) {
        List<StoredState.Bolt> bolts = stored == null ? List.of() : stored.bolts();
        return bolts.stream()
                .collect(Collectors.toMap(
                        StoredState.Bolt::name,
                        bolt -> new TopologyReport.State(
                                bolt.keyFields(), bolt.windowed(), bolt.kind(), bolt.timing())));
    }

    TopologyReport report(boolean writable) {
        Liveness.Verdict verdict = observer.liveness.judge();
        StuckRecords open = new StuckRecords(observer);
        return new TopologyReport(
                observer.around.name(),
                Labels.of(observer.engine.phase()),
                verdict.isAlive(),
                showValues,
                writable,
                Stream.of(verdict.dead(), verdict.hung(), observer.troubles(), verdict.slow())
                        .flatMap(List::stream)
                        .toList(),
                observer.engine.topology().components().stream()
                        .map(this::describe)
                        .toList(),
                observer.flows.stream().map(this::describe).toList(),
                open.partitions(showValues),
                open.stuck(showValues),
                resets.flatMap(Resets::status).map(ReportBuilder::describe).orElse(null));
    }

    private static TopologyReport.Reset describe(Resets.Status reset) {
        return new TopologyReport.Reset(
                reset.startedAt().toString(),
                reset.since().toString(),
                reset.bolts(),
                reset.phase(),
                reset.replayed(),
                reset.records(),
                reset.reason());
    }

    private TopologyReport.Node describe(Component component) {
        String name = component.name();
        List<TaskWatch> watches = observer.tasks.stream()
                .filter(task -> task.component.name().equals(name))
                .toList();
        List<TopologyReport.Task> tasks = watches.stream().map(this::describe).toList();
        double watermarkLag =
                observer.around.timedBolts().contains(name) ? observer.around.watermarkLagMillis(name) : Double.NaN;
        return new TopologyReport.Node(
                name,
                Labels.of(component.kind()),
                component.where(),
                // Kedge names these __<role>.<bolt>.
                observer.around.declared().find(name).isPresent() ? null : name.substring(name.indexOf('.') + 1),
                component.parallelism(),
                component.concurrency(),
                tasks.stream().mapToDouble(TopologyReport.Task::busy).max().orElse(0),
                recent.rate(Count.FAILED_ATTEMPTS, name),
                isSkewed(component, watches),
                Double.isNaN(watermarkLag) ? null : watermarkLag,
                component.isSpout() ? treesOf(name) : null,
                letters.get(name),
                state.get(name),
                resets.filter(each -> each.bolts().contains(name)).isPresent(),
                IntStream.range(0, component.streams().size())
                        .mapToObj(stream -> describe(component, stream))
                        .toList(),
                tasks);
    }

    /** A bolt that takes all its tuples with GLOBAL is uneven by design. */
    private boolean isSkewed(Component component, List<TaskWatch> tasks) {
        LongSummaryStatistics work = tasks.stream()
                .mapToLong(task -> longer.increase(Count.EXECUTED, task))
                .summaryStatistics();
        return work.getMax() >= FEWEST_FOR_SKEW
                && work.getMax() >= SKEW * work.getMin()
                && observer.around.declared().inputsOf(component.name()).stream()
                        .anyMatch(edge -> edge.grouping() != Grouping.GLOBAL);
    }

    private TopologyReport.Trees treesOf(String spout) {
        return new TopologyReport.Trees(
                observer.engine.isPaused(spout),
                stats.sum(spout, TaskStats::pending),
                Labels.millis((double) observer.oldestNanos(spout)),
                observer.trees(spout, TaskStats.Outcome.ACKED),
                observer.trees(spout, TaskStats.Outcome.FAILED),
                observer.trees(spout, TaskStats.Outcome.TIMED_OUT),
                observer.trees(spout, TaskStats.Outcome.DEAD_LETTERED),
                recent.rate(Count.ACKED, spout),
                recent.rate(Count.FAILED, spout),
                recent.latencyMillis(spout, 0.5),
                recent.latencyMillis(spout, 0.99));
    }

    private TopologyReport.Output describe(Component component, int index) {
        dev.kedge.internal.graph.Stream stream = component.streams().get(index);
        Optional<EdgeSample> sample = observer.sampleOf(component.name(), stream.name());
        List<Fields.Field> fields = stream.fields().all();
        return new TopologyReport.Output(
                stream.name(),
                stream.genericType().getTypeName(),
                IntStream.range(0, fields.size())
                        .mapToObj(field -> new TopologyReport.Field(
                                fields.get(field).name(),
                                fields.get(field).type().getTypeName(),
                                sample.map(taken -> Labels.rounded(taken.missingRatio(field)))
                                        .orElse(null)))
                        .toList(),
                stats.sum(component.name(), task -> task.emitted(index)),
                recent.rate(Count.EMITTED, List.of(component.name(), index)));
    }

    private TopologyReport.Task describe(TaskWatch task) {
        Optional<String> thread = task.stats.threadName();
        String state = task.stats.isBackpressured() ? "backpressured" : "running";
        return new TopologyReport.Task(
                task.index,
                thread.orElse(null),
                task.stats.death() != null ? "dead" : thread.isEmpty() ? "stopped" : state,
                task.stats.queued(),
                Labels.rounded(Math.min(1, recent.rate(Count.NANOS, task) / 1e9)),
                Labels.millis((double) task.stats.heartbeatAgeNanos()),
                task.executed(),
                recent.rate(Count.EXECUTED, task));
    }

    private TopologyReport.Link describe(EdgeStats flow) {
        EdgeStats.Key key = flow.key();
        return new TopologyReport.Link(
                key.source(),
                key.stream(),
                key.component(),
                Labels.of(flow.edge().grouping()),
                flow.edge().groupBy(),
                flow.crosses(),
                flow.sum(InputStats::acked),
                flow.failed(),
                flow.sum(InputStats::duplicates),
                flow.sum(InputStats::late),
                recent.rate(Count.ACKED, key),
                recent.rate(Count.FAILED, key),
                meanMillis(key),
                observer.sampleOf(key).hotKeys().stream()
                        .map(hot -> new TopologyReport.HotKey(
                                showValues ? Labels.ofValue(hot.key()) : Labels.HIDDEN,
                                Labels.rounded(hot.ofTuples()),
                                Labels.rounded(hot.ofTime())))
                        .toList());
    }

    private @Nullable Double meanMillis(EdgeStats.Key edge) {
        long executed = recent.increase(Count.EXECUTED, edge);
        return executed == 0 ? null : Labels.rounded(recent.increase(Count.NANOS, edge) / 1e6 / executed);
    }
}
