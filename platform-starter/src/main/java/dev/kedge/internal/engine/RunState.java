package dev.kedge.internal.engine;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Topology;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the tasks of one run share: whether spouts may take in records, and whether the run is ending. Thread-safe. */
final class RunState {
    private final Set<String> paused;
    private final Runnable wakeAll;
    private final Runnable sweepAll;
    /** For each broadcast task that has not caught up, the spouts that do not wait for it. */
    private final Map<List<Object>, Set<String>> catchingUp = new ConcurrentHashMap<>();

    private final Map<String, SpoutPressure> pressures = new ConcurrentHashMap<>();
    private final Map<List<Object>, Breaker> breakers = new ConcurrentHashMap<>();
    private final BranchReplay replay;
    private final Activity activity;
    private volatile boolean draining;
    private volatile boolean stopped;

    RunState(Set<String> paused, BranchReplay replay, Activity activity, Runnable wakeAll, Runnable sweepAll) {
        this.activity = activity;
        this.paused = paused;
        this.replay = replay;
        this.wakeAll = wakeAll;
        this.sweepAll = sweepAll;
    }

    Activity activity() {
        return activity;
    }

    BranchReplay replay() {
        return replay;
    }

    void awaitCatchUp(String broadcastSpout, int task) {
        catchingUp.put(List.of(broadcastSpout, task), Set.of());
    }

    void caughtUp(String broadcastSpout, int task) {
        if (catchingUp.remove(List.of(broadcastSpout, task)) != null) {
            wakeAll.run();
        }
    }

    /** Lets go of the spouts that share no bolt with it. One that feeds no bolt fills some bean, which any bolt may use. */
    void holdOnlyRelated(Topology running, String broadcastSpout, int task) {
        Topology seenThroughHops = new Topology(
                running.components(),
                running.edges().stream()
                        .flatMap(edge -> Stream.of(edge, edge.declared()))
                        .toList());
        Set<String> related = running.components().stream()
                .filter(each -> each.kind() == Component.Kind.BOLT)
                .map(bolt -> seenThroughHops.namesAbove(bolt.name()))
                .filter(above -> above.contains(broadcastSpout))
                .flatMap(Set::stream)
                .collect(Collectors.toSet());
        if (!related.isEmpty()) {
            catchingUp.replace(
                    List.of(broadcastSpout, task),
                    running.components().stream()
                            .map(Component::name)
                            .filter(name -> !related.contains(name))
                            .collect(Collectors.toSet()));
            wakeAll.run();
        }
    }

    boolean isCatchingUp() {
        return !catchingUp.isEmpty();
    }

    boolean isHalted(Component spout) {
        return draining
                || paused.contains(spout.name())
                || (spout.kind() != Component.Kind.BROADCAST_SPOUT
                        && isCatchingUp()
                        && catchingUp.values().stream().anyMatch(free -> !free.contains(spout.name())));
    }

    SpoutPressure pressureOf(String spout) {
        return pressures.computeIfAbsent(spout, name -> new SpoutPressure());
    }

    /** @param port the first of the component's ports that have this handler */
    Breaker breakerOf(String component, int port, Handler handler) {
        return breakers.computeIfAbsent(
                List.of(component, port), key -> new Breaker(handler.retry(), handler.limiter() != null));
    }

    void drain() {
        draining = true;
        // A lane that backs off for a tuple whose tree has been replayed would hold up the drain.
        sweep();
        wakeAll.run();
    }

    boolean isDraining() {
        return draining;
    }

    void stop() {
        stopped = true;
    }

    boolean isStopped() {
        return stopped;
    }

    /** Has every task let go of the tuples whose trees have ended. */
    void sweep() {
        sweepAll.run();
    }
}
