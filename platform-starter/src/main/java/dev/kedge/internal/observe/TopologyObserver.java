package dev.kedge.internal.observe;

import dev.kedge.Origin;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Observer;
import dev.kedge.internal.engine.Probe;
import dev.kedge.internal.engine.TaskStats;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that is known about one engine. Like the engine's counters, it outlasts restarts. Thread-safe. */
public final class TopologyObserver implements Observer {

    private static final Logger LOG = LoggerFactory.getLogger(TopologyObserver.class);

    static final Duration PERIOD = Duration.ofSeconds(1);

    final Engine engine;
    final ObservationContext around;
    final ObserveOptions options;
    final List<EdgeStats> flows;
    final List<TaskWatch> tasks;
    final Liveness liveness;
    final Lineage lineage;
    final RateHistory history;
    final @Nullable Tracing tracing;

    private final Map<String, Latencies> latencies = new HashMap<>();
    private final Map<EdgeStats.Key, EdgeSample> samples = new LinkedHashMap<>();
    private final Map<EdgeStats.Key, IntConsumer> crossings = new ConcurrentHashMap<>();
    private final List<Runnable> jobs = new CopyOnWriteArrayList<>();

    public TopologyObserver(Engine engine, ObservationContext around, ObserveOptions options) {
        this.engine = engine;
        this.around = around;
        this.options = options;
        this.flows = EdgeStats.of(engine);
        this.tasks = engine.topology().components().stream()
                .flatMap(component -> IntStream.range(0, component.parallelism())
                        .mapToObj(index -> new TaskWatch(
                                component, index, engine.stats().task(component.name(), index), around.scheduler())))
                .toList();
        this.liveness = new Liveness(tasks, options.hangTimeout());
        this.lineage = new Lineage(around.scheduler(), options.keepValues());
        ObservationRegistry observations = options.observations();
        this.tracing = observations == null ? null : new Tracing(observations);
        spouts().forEach(spout -> latencies.put(spout.name(), new Latencies()));
        flows.forEach(flow -> samples.put(
                flow.key(),
                new EdgeSample(engine.topology().streamOf(flow.edge()).fields())));
        this.history = new RateHistory(this);
        everySecond(liveness::logHangs);
        everySecond(history::takeReading);
    }

    /** Kedge's own included. */
    List<Component> spouts() {
        return engine.topology().components().stream()
                .filter(Component::isSpout)
                .toList();
    }

    long trees(String spout, TaskStats.Outcome outcome) {
        return engine.stats().sum(spout, task -> task.trees(outcome));
    }

    long oldestNanos(String spout) {
        return engine.stats().tasks(spout).stream()
                .mapToLong(TaskStats::oldestNanos)
                .max()
                .orElse(0);
    }

    Latencies latencies(String spout) {
        return Objects.requireNonNull(latencies.get(spout));
    }

    EdgeSample sampleOf(EdgeStats.Key edge) {
        return Objects.requireNonNull(samples.get(edge));
    }

    /** A stream is sampled where it is taken. Of several takers, one in this replica speaks for it. */
    Optional<EdgeSample> sampleOf(String source, String stream) {
        return flows.stream()
                .filter(flow -> !flow.crosses())
                .map(EdgeStats::key)
                .filter(edge -> edge.source().equals(source) && edge.stream().equals(stream))
                .findFirst()
                .map(this::sampleOf);
    }

    void onCrossing(EdgeStats flow, IntConsumer listener) {
        crossings.put(flow.key(), listener);
    }

    /** Runs a job while the topology runs, and once more when it has stopped. */
    void everySecond(Runnable job) {
        jobs.add(job);
    }

    void runJobs() {
        for (Runnable job : jobs) {
            try {
                job.run();
            } catch (RuntimeException e) {
                LOG.warn("Failed to take a reading of the topology", e);
            }
        }
    }

    @Override
    public void completed(String spout, long nanos) {
        latencies(spout).record(nanos);
    }

    @Override
    public void failed(Delivery tuple, Failure failure) {
        // The engine is in the middle of settling the tuple, and the application's exception and values run code here.
        try {
            TupleLog.failed(tuple, failure);
            SampledTree.settled(tuple);
            lineage.failed(tuple, failure);
        } catch (RuntimeException e) {
            LOG.debug("Failed to describe a failure of '{}'", failure.component(), e);
        }
    }

    @Override
    public void acked(Delivery tuple) {
        TupleLog.acked(tuple);
        SampledTree.settled(tuple);
    }

    @Override
    public Probe probe(Origin record) {
        return new SampledTree(lineage, around.scheduler(), record);
    }

    @Override
    public boolean isTracing() {
        return tracing != null;
    }

    @Override
    public @Nullable Object trace(Origin record) {
        return tracing == null ? null : tracing.root(record);
    }

    @Override
    public IntConsumer crossingsOf(Edge edge) {
        return crossings.getOrDefault(EdgeStats.Key.of(edge), bytes -> {});
    }

    /** What is wrong that a restart would not mend, without keys, payloads or error messages. */
    List<String> troubles() {
        List<String> troubles = new ArrayList<>(around.troubles());
        for (TaskWatch task : tasks) {
            task.stats
                    .pollFailure()
                    .ifPresent(cause -> troubles.add(task.name() + " cannot get its next message: "
                            + cause.getClass().getName()));
        }
        return troubles;
    }
}
