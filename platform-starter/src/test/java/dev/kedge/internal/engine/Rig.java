package dev.kedge.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.CustomGrouping;
import dev.kedge.NonRetryableException;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.scheduler.ThreadScheduler;
import dev.kedge.internal.scheduler.VirtualScheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Builds a topology from lambdas and runs it on the real engine. As a JUnit extension, it stops the engine after each
 * test and checks that no task has died.
 *
 * <pre>{@code
 * RigSpout orders = rig.spout("orders");
 * RigBolt etl = rig.bolt("etl").from("orders").auto(call -> call.emit(0, call.payload()));
 * orders.send("key", "first");
 * rig.run();
 * assertThat(orders.acked()).containsExactly("first");
 * }</pre>
 */
public final class Rig implements AfterEachCallback {

    public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    /** Three attempts, after at most 100 ms and 200 ms. */
    public static final RetryRules RETRY = retry(3, null);

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Scheduler scheduler;
    private final Map<String, RigSpout> spouts = new LinkedHashMap<>();
    private final Map<String, RigBolt> bolts = new LinkedHashMap<>();
    private final Timers agenda = new Timers();
    private Scheduler.Worker world;
    private TaskLimits limits = new TaskLimits(100_000, 100_000, Duration.ofSeconds(30));
    private Observer observer = Observer.NONE;
    private Engine engine;

    private Rig(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public static Rig virtual() {
        return virtual(1);
    }

    public static Rig virtual(long seed) {
        return new Rig(new VirtualScheduler(seed, START));
    }

    public static Rig threaded(Function<String, ThreadFactory> threads) {
        return new Rig(new ThreadScheduler(threads, 2));
    }

    /** Backs off from 100 ms to 30 s, and knows the two exceptions of the API. */
    public static RetryRules retry(int attempts, Duration maxOutage) {
        return new RetryRules(
                attempts,
                Duration.ofMillis(100),
                Duration.ofSeconds(30),
                maxOutage,
                cause -> {
                    if (cause instanceof RetryLaterException) {
                        return RetryRules.Kind.OUTAGE;
                    }
                    return cause instanceof NonRetryableException ? RetryRules.Kind.FATAL : RetryRules.Kind.ORDINARY;
                },
                cause -> cause instanceof RetryLaterException later
                        ? later.requestedWait().orElse(Duration.ZERO)
                        : Duration.ZERO);
    }

    public RigSpout spout(String name) {
        return spouts.computeIfAbsent(name, RigSpout::new);
    }

    public RigBolt bolt(String name) {
        return bolts.computeIfAbsent(name, RigBolt::new);
    }

    public Rig maxPending(int trees) {
        limits = new TaskLimits(trees, limits.queueSize(), limits.messageTimeout());
        return this;
    }

    public Rig queueSize(int tuples) {
        limits = new TaskLimits(limits.maxPending(), tuples, limits.messageTimeout());
        return this;
    }

    public Rig messageTimeout(Duration timeout) {
        limits = new TaskLimits(limits.maxPending(), limits.queueSize(), timeout);
        return this;
    }

    public Rig observedBy(Observer listener) {
        observer = listener;
        return this;
    }

    public Topology topology() {
        List<Component> components = new ArrayList<>();
        spouts.values().forEach(spout -> components.add(spout.component()));
        bolts.values().forEach(bolt -> components.add(bolt.component()));
        return new Topology(
                components,
                bolts.values().stream().flatMap(bolt -> bolt.edges().stream()).toList());
    }

    /** The topology is fixed from the first call on. */
    public Engine engine() {
        if (engine == null) {
            engine = new Engine(topology(), scheduler);
        }
        return engine;
    }

    public TaskStats stats(String component, int task) {
        return engine().stats().task(component, task);
    }

    /** The counters of task 0's first input. */
    public InputStats inputStats(String component) {
        return stats(component, 0).inputs().get(0);
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public VirtualScheduler clock() {
        return (VirtualScheduler) scheduler;
    }

    /** Starts the engine, unless it is running. */
    public void start() {
        if (engine().phase() == Engine.Phase.STOPPED) {
            engine.start(new RigParts(), observer);
        }
    }

    /** Runs until all that is left waits for the clock. */
    public void run() {
        advance(Duration.ZERO);
    }

    public void advance(Duration time) {
        start();
        clock().advance(time);
    }

    /** Waits on either clock, and fails the test if a minute is not enough. */
    public void runUntil(BooleanSupplier condition) {
        start();
        assertThat(scheduler.await(condition, PATIENCE)).as("reached in time").isTrue();
    }

    /** Has something happen outside the topology, later on the virtual clock. */
    public void after(Duration delay, Runnable event) {
        if (world == null) {
            world = clock().worker("world", () -> {
                agenda.run(scheduler.nanoTime());
                long due = agenda.nextDue();
                return due == Scheduler.NEVER ? due : Math.max(0, due - scheduler.nanoTime());
            });
            world.start();
        }
        agenda.at(scheduler.nanoTime() + delay.toNanos(), event);
        world.wake();
    }

    public void stop(Duration timeout) {
        engine().stop(timeout);
    }

    /** Kills the process. The next start makes a new engine, whose feeds deliver what had not finished. */
    public void crash() {
        clock().crash();
        engine = null;
        if (world != null) {
            world.start();
        }
    }

    /** What killed the tasks of this run that have died. */
    public List<Throwable> deaths() {
        return engine().topology().components().stream()
                .flatMap(component -> engine.stats().tasks(component.name()).stream())
                .map(TaskStats::death)
                .filter(death -> death != null)
                .toList();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (engine != null) {
            List<Throwable> deaths = deaths();
            engine.stop(Duration.ZERO);
            if (!deaths.isEmpty()) {
                throw new AssertionError("A task has died", deaths.get(0));
            }
        }
    }

    private final class RigParts implements TaskFactory {

        @Override
        public OfSpout<?> spout(Component spout, int task) {
            return spouts.get(spout.name()).parts(task);
        }

        @Override
        public OfBolt bolt(Component bolt, int task) {
            return bolts.get(bolt.name()).parts(task);
        }

        @Override
        public CustomGrouping grouping(Edge edge) {
            return bolts.get(edge.target()).grouping();
        }

        @Override
        public TaskLimits limits(Component component) {
            return limits;
        }
    }
}
