package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

import dev.kedge.internal.engine.InputStats;
import dev.kedge.internal.engine.TaskStats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** In a replica that has had one run, the engine's counters say what the handlers and feeds saw. */
final class CountersAreExact implements Guarantee {

    private final World world;
    private final Map<Replica, Counts> seen = new HashMap<>();

    private static final class Counts {
        long calls;
        long acked;
        long deadLetters;
    }

    CountersAreExact(World world) {
        this.world = world;
    }

    private Counts of(Replica replica) {
        return seen.computeIfAbsent(replica, each -> new Counts());
    }

    @Override
    public void called(Visit visit) {
        of(visit.replica).calls++;
    }

    @Override
    public void failedBeforeItsCall(Visit visit) {
        called(visit);
    }

    @Override
    public void finished(Root root, boolean deadLettered) {
        of(root.replica).acked += deadLettered ? 0 : 1;
        of(root.replica).deadLetters += deadLettered ? 1 : 0;
    }

    @Override
    public void settled() {
        world.replicas.stream().filter(replica -> !replica.wasRestarted()).forEach(this::compare);
    }

    private void compare(Replica replica) {
        List<TaskStats> tasks = replica.tasks.stream().map(Replica.Task::stats).toList();
        List<Long> counted = List.of(
                tasks.stream()
                        .flatMap(task -> task.inputs().stream())
                        .mapToLong(InputStats::executed)
                        .sum(),
                tasks.stream()
                        .mapToLong(task -> task.trees(TaskStats.Outcome.ACKED))
                        .sum(),
                tasks.stream()
                        .mapToLong(task -> task.trees(TaskStats.Outcome.DEAD_LETTERED))
                        .sum());
        Counts counts = of(replica);
        List<Long> expected = List.of(counts.calls, counts.acked, counts.deadLetters);
        check(counted.equals(expected), "Calls, acks and dead letters are miscounted", counted + " for " + expected);
    }
}
