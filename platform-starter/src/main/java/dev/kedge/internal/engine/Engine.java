package dev.kedge.internal.engine;

import dev.kedge.Origin;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Runs a topology, as often as it is started. Thread-safe. */
public final class Engine {

    public enum Phase {
        STOPPED,
        /** Broadcast spouts are being read to their end, and the others have not begun. */
        CATCHING_UP,
        RUNNING,
        DRAINING
    }

    private final Topology topology;
    private final Scheduler scheduler;
    private final Stats stats;
    private final Set<String> paused = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Run run;

    public Engine(Topology topology, Scheduler scheduler) {
        this.topology = topology;
        this.scheduler = scheduler;
        this.stats = new Stats(topology);
    }

    public Topology topology() {
        return topology;
    }

    public Stats stats() {
        return stats;
    }

    /** Builds every task, and starts them only if that succeeds. */
    public synchronized void start(TaskFactory parts, Observer observer) {
        if (run != null) {
            throw new IllegalStateException("The topology is already running");
        }
        Run next = new Run(topology, parts, scheduler, observer, stats, paused);
        run = next;
        next.start();
    }

    /** Drains for at most this long, and returns when the feeds are closed and the tasks have ended. */
    public synchronized void stop(Duration timeout) {
        Run current = run;
        if (current != null) {
            try {
                current.stop(timeout);
            } finally {
                run = null;
            }
        }
    }

    public Phase phase() {
        Run current = run;
        if (current == null) {
            return Phase.STOPPED;
        }
        if (current.state().isDraining()) {
            return Phase.DRAINING;
        }
        return current.state().isCatchingUp() ? Phase.CATCHING_UP : Phase.RUNNING;
    }

    public void pause(String spout) {
        paused.add(spout(spout).name());
        wakeSpouts();
    }

    public void resume(String spout) {
        paused.remove(spout(spout).name());
        wakeSpouts();
    }

    public boolean isPaused(String spout) {
        return paused.contains(spout);
    }

    /** The spout of this name, or an {@link IllegalArgumentException} that suggests one. */
    public Component spout(String name) {
        List<String> spouts = topology.components().stream()
                .filter(Component::isSpout)
                .map(Component::name)
                .toList();
        if (!spouts.contains(name)) {
            throw new IllegalArgumentException("There is no spout '" + name + "'." + Problems.suggest(name, spouts));
        }
        return topology.component(name);
    }

    private void wakeSpouts() {
        Run current = run;
        if (current != null) {
            current.wake();
        }
    }

    public long pending() {
        return topology.components().stream()
                .mapToLong(component -> stats.sum(component.name(), TaskStats::pending))
                .sum();
    }

    /** Where a tuple of each record's tree is, for those that are found. It looks through every queue. */
    public Map<Origin, TupleLocation> locate(Set<Origin> records) {
        Run current = run;
        return current == null || records.isEmpty() ? Map.of() : current.locate(records);
    }

    public void giveUp(Origin record) {
        Run current = run;
        if (current == null || !current.giveUp(record)) {
            throw new IllegalArgumentException("The record " + FailureLog.describe(List.of(record)) + " of '"
                    + record.spout() + "' has no open tree in this replica");
        }
    }
}
