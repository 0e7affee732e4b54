package dev.kedge.internal.observe;

import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.InputStats;
import dev.kedge.internal.engine.Stats;
import dev.kedge.internal.engine.TaskStats;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.spi.BrokerStatus;
import dev.kedge.internal.spi.Commits;
import dev.kedge.internal.spi.Outboxes;
import dev.kedge.internal.spi.StoreStatus;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** Registers every meter at once. All but the histograms read the engine's own counters when they are scraped. */
public final class TopologyMeters {

    private static final Duration[] LATENCY_BUCKETS = DoubleStream.of(
                    0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 30_000, 60_000, 300_000)
            .mapToObj(millis -> Duration.ofNanos((long) (millis * 1e6)))
            .toArray(Duration[]::new);

    private static final double[] SIZE_BUCKETS =
            LongStream.iterate(64, bytes -> bytes * 4).limit(8).asDoubleStream().toArray();

    private final TopologyObserver observer;
    private final MeterRegistry registry;
    private final Stats stats;

    private TopologyMeters(TopologyObserver observer, MeterRegistry registry) {
        this.observer = observer;
        this.registry = registry;
        this.stats = observer.engine.stats();
    }

    public static void register(TopologyObserver observer, MeterRegistry registry) {
        TopologyMeters meters = new TopologyMeters(observer, registry);
        observer.spouts().forEach(meters::ofSpout);
        observer.engine.topology().components().forEach(meters::ofStreams);
        observer.flows.forEach(meters::ofEdge);
        observer.tasks.forEach(meters::ofTask);
        observer.around.timedBolts().forEach(meters::ofWatermark);
        observer.around.commitsByBolt().forEach(meters::ofStore);
        meters.gauge(
                "kedge.troubles",
                "Problems that health lists as troubles",
                Tags.empty(),
                () -> observer.troubles().size());
        StoreStatus store = observer.around.store();
        meters.gauge(
                "kedge.state.rolled.back",
                "1 while work on state has stopped because the store has gone back in time",
                Tags.empty(),
                () -> store != null && store.hasRolledBack() ? 1 : 0);
        Outboxes outboxes = observer.around.outboxes();
        if (outboxes != null) {
            outboxes.outboxes().forEach(meters::ofOutbox);
        }
        BrokerStatus broker = observer.around.broker();
        if (broker != null) {
            meters.ofBroker(broker);
        }
    }

    private void ofSpout(Component spout) {
        String name = spout.name();
        Tags tags = Tags.of("spout", name);
        gauge("kedge.acker.pending", "Open tuple trees", tags, () -> stats.sum(name, TaskStats::pending));
        age(
                "kedge.acker.oldest",
                "Time since the record of the oldest open tree was first read",
                tags,
                () -> observer.oldestNanos(name));
        gauge(
                "kedge.spout.paused",
                "1 while an operator has paused the spout",
                tags,
                () -> observer.engine.isPaused(name) ? 1 : 0);
        for (TaskStats.Outcome outcome : TaskStats.Outcome.values()) {
            counter(
                    "kedge.trees",
                    "Tuple trees that have ended. One that failed or timed out is replayed as a new tree",
                    tags.and("outcome", Labels.of(outcome)),
                    () -> observer.trees(name, outcome));
        }
        Timer latency = Timer.builder("kedge.complete.latency")
                .description("Time from the first read of a record to the last ack of its tree, sampled at high rates")
                .tags(tags)
                .serviceLevelObjectives(LATENCY_BUCKETS)
                .register(registry);
        observer.latencies(name).listen(nanos -> latency.record(nanos, TimeUnit.NANOSECONDS));
    }

    private void ofStreams(Component component) {
        String name = component.name();
        for (Stream stream : component.streams()) {
            int index = component.indexOf(stream.name());
            Tags tags = Tags.of("component", name, "stream", stream.name());
            counter(
                    "kedge.tuples.emitted",
                    "Tuples emitted, once each however many components take them",
                    tags,
                    () -> stats.sum(name, task -> task.emitted(index)));
            if (!component.isInternal()) {
                observer.sampleOf(name, stream.name()).ifPresent(sample -> ofFields(stream, sample, tags));
            }
        }
    }

    private void ofFields(Stream stream, EdgeSample sample, Tags tags) {
        List<String> fields = stream.fields().names();
        for (String field : fields) {
            int index = fields.indexOf(field);
            gauge(
                    "kedge.fields.missing.ratio",
                    "Share of the stream's tuples in which the field is null, from a recent sample",
                    tags.and("field", field),
                    () -> sample.missingRatio(index));
        }
    }

    private void ofEdge(EdgeStats flow) {
        EdgeStats.Key key = flow.key();
        Tags tags = Tags.of("component", key.component(), "source", key.source(), "stream", key.stream());
        counter("kedge.tuples.acked", "Tuples that the component has acked", tags, () -> flow.sum(InputStats::acked));
        for (Failure.Reason reason : Failure.Reason.values()) {
            counter(
                    "kedge.tuples.failed",
                    "Failed attempts at a tuple",
                    tags.and("reason", Labels.of(reason)),
                    () -> flow.sum(input -> input.failed(reason)));
        }
        counter(
                "kedge.tuples.duplicate",
                "Tuples that were skipped because they had taken effect before",
                tags,
                () -> flow.sum(InputStats::duplicates));
        counter(
                "kedge.tuples.conflicts",
                "Calls that ran again because another had changed their state or held their business key",
                tags,
                () -> flow.sum(InputStats::conflicts));
        counter(
                "kedge.tuples.late",
                "Tuples that came after their window had closed",
                tags,
                () -> flow.sum(InputStats::late));
        timer(
                "kedge.execute.latency",
                "Time in the handler per attempt at a tuple, until its stage completes if it returns one",
                tags,
                () -> flow.sum(InputStats::executed),
                () -> flow.sum(InputStats::executeNanos));
        if (flow.crosses()) {
            DistributionSummary sizes = DistributionSummary.builder("kedge.hop.tuple.size")
                    .description("Size of the tuples that were sent across replicas")
                    .baseUnit(BaseUnits.BYTES)
                    .tags(tags)
                    .serviceLevelObjectives(SIZE_BUCKETS)
                    .register(registry);
            observer.onCrossing(flow, sizes::record);
        }
    }

    private void ofTask(TaskWatch task) {
        Tags tags = Tags.of("component", task.component.name(), "task", String.valueOf(task.index));
        counter(
                "kedge.task.executed",
                "Attempts at a tuple, or for a spout trees that have ended",
                tags,
                task::executed);
        FunctionCounter.builder("kedge.task.busy", task, each -> each.busyNanos() / 1e9)
                .description("Time in which the task was fully occupied, so that a rate of 1 is saturation")
                .baseUnit("seconds")
                .tags(tags)
                .register(registry);
        gauge("kedge.task.queued", "Tuples that have reached the task and are not done", tags, task.stats::queued);
        age(
                "kedge.task.heartbeat.age",
                "Time for which the task's longest running call has run",
                tags,
                task.stats::heartbeatAgeNanos);
    }

    private void ofWatermark(String bolt) {
        age(
                "kedge.watermark.lag",
                "The clock less the bolt's watermark",
                Tags.of("component", bolt),
                () -> observer.around.watermarkLagMillis(bolt) * 1e6);
    }

    private void ofOutbox(Outboxes.Entry outbox) {
        Tags tags = Tags.of("component", outbox.sink(), "topic", outbox.topic());
        Function<ToDoubleFunction<Outboxes.Backlog>, Supplier<Number>> of = part -> () -> {
            Outboxes.Backlog backlog = outbox.backlog().get();
            return backlog == null ? Double.NaN : part.applyAsDouble(backlog);
        };
        gauge(
                "kedge.outbox.records",
                "Records that wait to be published, whichever replica appended them",
                tags,
                of.apply(Outboxes.Backlog::records));
        gauge(
                "kedge.outbox.bytes",
                "What those records count for towards kedge.outbox.max-size",
                tags,
                of.apply(Outboxes.Backlog::bytes));
        age(
                "kedge.outbox.age",
                "How long the oldest of those records has waited",
                tags,
                of.apply(backlog -> backlog.ageMillis() * 1e6));
        gauge(
                "kedge.outbox.stopped",
                "1 while publishing has stopped because Kafka is ahead of the outbox",
                tags,
                of.apply(backlog -> backlog.stopped() ? 1 : 0));
        counter(
                "kedge.outbox.published",
                "Records in the transactions that this replica knows it has committed",
                tags,
                outbox.totals().published()::sum);
        counter(
                "kedge.outbox.transactions",
                "Kafka transactions that this replica has committed",
                tags,
                outbox.totals().transactions()::sum);
        counter(
                "kedge.outbox.duplicates",
                "Tuples that came again, and were not published again",
                tags,
                outbox.totals().duplicates()::sum);
    }

    private void ofStore(String bolt, Commits.Totals totals) {
        Tags tags = Tags.of("component", bolt);
        timer(
                "kedge.state.read",
                "Time to read the marks and values that calls need",
                tags,
                totals.reads()::sum,
                totals.readNanos()::sum);
        timer(
                "kedge.state.commit",
                "Time to write what calls did, whether or not the store took it",
                tags,
                totals.commits()::sum,
                totals.commitNanos()::sum);
        counter("kedge.state.commit.tuples", "Tuples in those commits", tags, totals.tuples()::sum);
        counter("kedge.state.commit.values", "Values that those commits wrote or deleted", tags, totals.values()::sum);
        counter("kedge.state.cache.hits", "Values that were found in the bolt's cache", tags, totals.cacheHits()::sum);
        counter(
                "kedge.state.cache.misses",
                "Values that were not, and were asked of the store",
                tags,
                totals.cacheMisses()::sum);
    }

    private void ofBroker(BrokerStatus broker) {
        gauge(
                "kedge.broker.reachable",
                "0 while the broker does not answer",
                Tags.empty(),
                () -> broker.isReachable() ? 1 : 0);
        for (String spout : observer.around.kafkaSpouts()) {
            Tags tags = Tags.of("spout", spout);
            counter(
                    "kedge.source.offsets.lost",
                    "Offsets that left the log before the spout had read them",
                    tags,
                    () -> broker.lostOffsets(spout));
            counter(
                    "kedge.source.nulls.skipped",
                    "Records with a null value that the spout's reader does not take",
                    tags,
                    () -> broker.skippedNulls(spout));
        }
        observer.everySecond(new LagGauges(broker, registry)::refresh);
    }

    /** The registry holds what it measures weakly, and the observer lasts as long as the application. */
    private void counter(String name, String help, Tags tags, LongSupplier count) {
        FunctionCounter.builder(name, observer, held -> (double) count.getAsLong())
                .description(help)
                .tags(tags)
                .register(registry);
    }

    private void timer(String name, String help, Tags tags, LongSupplier count, LongSupplier nanos) {
        FunctionTimer.builder(
                        name,
                        observer,
                        held -> count.getAsLong(),
                        held -> (double) nanos.getAsLong(),
                        TimeUnit.NANOSECONDS)
                .description(help)
                .tags(tags)
                .register(registry);
    }

    private void gauge(String name, String help, Tags tags, Supplier<Number> value) {
        Gauge.builder(name, value).description(help).tags(tags).register(registry);
    }

    private void age(String name, String help, Tags tags, Supplier<Number> nanos) {
        TimeGauge.builder(name, nanos, TimeUnit.NANOSECONDS)
                .description(help)
                .tags(tags)
                .register(registry);
    }
}
