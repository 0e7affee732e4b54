package dev.kedge.internal.engine;

import dev.kedge.internal.graph.Component;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What the tasks of one run share: whether spouts may take in records, and whether the run is ending. Thread-safe. */
final class RunState {
    private final Set<String> paused;
    private final Runnable wakeAll;
    private final Runnable sweepAll;
    private final Set<List<Object>> catchingUp = ConcurrentHashMap.newKeySet();
    private final Map<String, SpoutPressure> pressures = new ConcurrentHashMap<>();
    private final Map<List<Object>, Breaker> breakers = new ConcurrentHashMap<>();
    private final BranchReplay replay;
    private volatile boolean draining;
    private volatile boolean stopped;

    RunState(Set<String> paused, BranchReplay replay, Runnable wakeAll, Runnable sweepAll) {
        this.paused = paused;
        this.replay = replay;
        this.wakeAll = wakeAll;
        this.sweepAll = sweepAll;
    }

    BranchReplay replay() {
        return replay;
    }

    void awaitCatchUp(String broadcastSpout, int task) {
        catchingUp.add(List.of(broadcastSpout, task));
    }

    void caughtUp(String broadcastSpout, int task) {
        if (catchingUp.remove(List.of(broadcastSpout, task))) {
            wakeAll.run();
        }
    }

    boolean isCatchingUp() {
        return !catchingUp.isEmpty();
    }

    boolean isHalted(Component spout) {
        return draining
                || paused.contains(spout.name())
                || (spout.kind() != Component.Kind.BROADCAST_SPOUT && isCatchingUp());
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
