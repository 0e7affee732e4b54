package dev.kedge.internal.engine;

import dev.kedge.Origin;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;

/** A topology from one start to the next stop: its tasks, wired together, and the workers that run them. */
final class Run {

    /** How long feeds get for their last commit, and then calls for ending once they are interrupted. */
    private static final Duration CLOSING = Duration.ofSeconds(7);

    private static final Duration INTERRUPTED = Duration.ofSeconds(1);

    private final Scheduler scheduler;
    private final RunState state;

    /** Upstream first. */
    private final List<Task> tasks = new ArrayList<>();

    private final Map<SpoutTask<?>, TaskChain> spouts = new LinkedHashMap<>();
    private final List<TaskChain> chains = new ArrayList<>();
    private final List<Scheduler.Worker> workers = new ArrayList<>();

    Run(Topology topology, TaskFactory parts, Scheduler scheduler, Observer observer, Stats stats, Set<String> paused) {
        this.scheduler = scheduler;
        Scheduler.Group sharing = scheduler.group("kedge-shared");
        Watchdog watchdog = new Watchdog(scheduler, tasks, sharing);
        this.state =
                new RunState(paused, parts.replay(), watchdog.activity(), this::wake, () -> tasks.forEach(Task::sweep));
        Map<String, List<TaskChain>> chainsOf = new HashMap<>();
        Map<String, List<Mailbox<Envelope>>> mailboxes = new HashMap<>();
        for (Component component : topology.upstreamFirst()) {
            String name = component.name();
            FailureLog log = new FailureLog(scheduler);
            boolean keepsThreads = keepsThreads(topology, parts, component);
            Optional<List<TaskChain>> pairedWith = topology.inputsOf(name).stream()
                    .filter(edge -> Partitioner.isPaired(topology, edge))
                    .findFirst()
                    .map(edge -> chainsOf.get(edge.source()));
            for (int index = 0; index < component.parallelism(); index++) {
                TaskEnvironment environment = new TaskEnvironment(
                        topology,
                        component,
                        index,
                        parts.limits(component),
                        scheduler,
                        log,
                        stats.task(name, index),
                        state);
                TaskFactory.OfSpout<?> spout = component.isSpout() ? parts.spout(component, index) : null;
                // The application's Source is promised one thread. It is the only kind of spout with no reader.
                boolean isSource = spout != null && spout.reader() == null;
                Scheduler.Group group = isSource || keepsThreads ? scheduler::worker : sharing;
                TaskChain chain = pairedWith.isPresent() ? pairedWith.get().get(index) : newChain(group, environment);
                chainsOf.computeIfAbsent(name, each -> new ArrayList<>()).add(chain);
                if (spout != null) {
                    spouts.put(add(new SpoutTask<>(environment, chain, observer, spout), chain), chain);
                } else {
                    BoltTask bolt =
                            add(new BoltTask(environment, chain, observer, parts.bolt(component, index)), chain);
                    mailboxes.computeIfAbsent(name, each -> new ArrayList<>()).add(bolt.mailbox());
                }
                if (component.kind() == Component.Kind.BROADCAST_SPOUT) {
                    state.awaitCatchUp(name, index);
                }
            }
        }
        tasks.forEach(task -> task.connect(target -> Objects.requireNonNull(mailboxes.get(target)), parts::grouping));
        if (scheduler.isThreaded()) {
            workers.add(watchdog.worker());
        }
    }

    private static boolean keepsThreads(Topology topology, TaskFactory parts, Component component) {
        return parts.keepsThreads(component)
                || topology.outputsOf(component.name()).stream()
                        .filter(edge -> Partitioner.isPaired(topology, edge))
                        .anyMatch(edge -> keepsThreads(topology, parts, topology.component(edge.target())));
    }

    private TaskChain newChain(Scheduler.Group group, TaskEnvironment first) {
        TaskChain chain = new TaskChain(scheduler, group, first.threadName());
        chains.add(chain);
        workers.add(chain.worker());
        return chain;
    }

    private <T extends Task> T add(T task, TaskChain chain) {
        chain.add(task);
        tasks.add(task);
        return task;
    }

    void start() {
        tasks.forEach(task -> task.environment().stats().attach(task));
        workers.forEach(Scheduler.Worker::start);
    }

    /** Stops intake, lets the work in flight finish until the timeout, and abandons the rest. */
    void stop(Duration timeout) {
        state.drain();
        if (!scheduler.await(() -> tasks.stream().allMatch(Task::isQuiet), timeout)) {
            FailureLog.LOG.warn(
                    "Stopping with {} trees still open after {} ms. Their records are not committed, and will be read again",
                    tasks.stream().mapToInt(Task::pending).sum(),
                    timeout.toMillis());
        }
        state.stop();
        workers.forEach(Scheduler.Worker::stop);
        tasks.forEach(task -> task.hurryIfBusySince(Scheduler.NEVER));
        // Spouts end first, so that their last commits are not interrupted, and count no call that was.
        scheduler.await(
                () -> spouts.values().stream().allMatch(chain -> chain.worker().hasEnded()), CLOSING);
        chains.forEach(TaskChain::interrupt);
        tasks.forEach(Task::interruptCalls);
        if (!scheduler.await(this::hasEnded, INTERRUPTED)) {
            FailureLog.LOG.warn(
                    "These tasks are still in a call that does not answer an interrupt: {}",
                    tasks.stream()
                            .filter(task -> !task.work().isEmpty())
                            .map(task -> task.environment().threadName())
                            .toList());
        }
        spouts.keySet().forEach(SpoutTask::closeFeed);
        tasks.forEach(task -> task.environment().stats().attach(null));
    }

    private boolean hasEnded() {
        return workers.stream().allMatch(Scheduler.Worker::hasEnded)
                && tasks.stream().noneMatch(Task::hasPooledCalls);
    }

    RunState state() {
        return state;
    }

    void wake() {
        chains.forEach(TaskChain::wake);
    }

    boolean giveUp(Origin record) {
        return spouts.keySet().stream().anyMatch(spout -> spout.giveUp(record));
    }

    Map<Origin, TupleLocation> locate(Set<Origin> records) {
        Map<Tree, Origin> wanted = new HashMap<>();
        spouts.keySet().stream()
                .flatMap(spout -> spout.openTrees().stream())
                .filter(tree -> records.contains(tree.origin()))
                .forEach(tree -> wanted.put(tree, tree.origin()));
        Map<Origin, TupleLocation> found = new HashMap<>();
        for (Task task : wanted.isEmpty() ? List.<Task>of() : tasks) {
            TaskEnvironment at = task.environment();
            task.forEachTuple((tuple, tupleState) -> {
                for (Tree tree : tuple.envelope.trees()) {
                    Origin origin = wanted.get(tree);
                    if (origin != null) {
                        found.merge(
                                origin,
                                new TupleLocation(at.component(), at.task(), tuple.attempt(), tupleState),
                                BinaryOperator.minBy(Comparator.comparing(TupleLocation::state)));
                    }
                }
            });
        }
        return found;
    }
}
