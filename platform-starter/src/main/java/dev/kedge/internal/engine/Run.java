package dev.kedge.internal.engine;

import dev.kedge.Grouping;
import dev.kedge.Origin;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A topology from one start to the next stop: its tasks, wired together, and the workers that run them. */
final class Run {

    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

    /** How long feeds get for their last commit, and then calls for ending once they are interrupted. */
    private static final Duration CLOSING = Duration.ofSeconds(7);

    private static final Duration INTERRUPTED = Duration.ofSeconds(1);

    final Topology topology;
    final Parts parts;
    final Scheduler scheduler;
    final Observer observer;
    final Stats stats;

    private final Set<String> paused;
    private final Map<String, FailureLog> logs = new HashMap<>();

    /** Upstream first. */
    private final Map<String, List<Task>> byComponent = new LinkedHashMap<>();

    private final List<Task> tasks = new ArrayList<>();
    private final List<SpoutTask<?>> spouts = new ArrayList<>();
    private final List<Scheduler.Worker> workers = new ArrayList<>();
    private final Set<Task> catchingUp = ConcurrentHashMap.newKeySet();
    private volatile boolean draining;
    private volatile boolean stopped;

    Run(Topology topology, Parts parts, Scheduler scheduler, Observer observer, Stats stats, Set<String> paused) {
        this.topology = topology;
        this.parts = parts;
        this.scheduler = scheduler;
        this.observer = observer;
        this.stats = stats;
        this.paused = paused;
        for (Component component : topology.upstreamFirst()) {
            byComponent.put(
                    component.name(),
                    IntStream.range(0, component.parallelism())
                            .mapToObj(index -> newTask(component, index))
                            .toList());
        }
        tasks.forEach(this::connect);
        if (scheduler.isThreaded()) {
            workers.add(scheduler.worker("kedge-watchdog", new Watchdog(scheduler, tasks)));
        }
    }

    private Task newTask(Component component, int index) {
        Strand strand = topology.inputsOf(component.name()).stream()
                .filter(edge -> Link.isPaired(topology, edge))
                .findFirst()
                .map(edge -> tasksOf(edge.source()).get(index).strand)
                .orElseGet(() -> {
                    Strand own = new Strand(scheduler, component, index);
                    workers.add(own.worker());
                    return own;
                });
        Task task;
        if (component.isSpout()) {
            SpoutTask<?> spout = new SpoutTask<>(this, component, index, strand, parts.spout(component, index));
            spouts.add(spout);
            task = spout;
        } else {
            task = new BoltTask(this, component, index, strand);
        }
        if (component.kind() == Component.Kind.BROADCAST_SPOUT) {
            catchingUp.add(task);
        }
        strand.add(task);
        tasks.add(task);
        return task;
    }

    private void connect(Task sender) {
        List<Edge> outputs = topology.outputsOf(sender.component.name());
        // Edges between the same two tasks share an outlet, which keeps their tuples in order.
        Map<String, List<Outlet<Envelope>>> outlets = new HashMap<>();
        for (Edge edge : outputs) {
            outlets.computeIfAbsent(
                    edge.target(),
                    target -> tasksOf(target).stream()
                            .map(receiver -> sender.router.outletTo(((BoltTask) receiver).mailbox))
                            .toList());
        }
        sender.router.connect(sender.component.streams().stream()
                .map(stream -> outputs.stream()
                        .filter(edge -> edge.stream().equals(stream.name()))
                        .map(edge -> new Link(
                                topology,
                                edge,
                                sender.index,
                                Objects.requireNonNull(outlets.get(edge.target())),
                                edge.grouping() == Grouping.CUSTOM ? parts.grouping(edge) : null))
                        .toArray(Link[]::new))
                .toArray(Link[][]::new));
    }

    private List<Task> tasksOf(String component) {
        return Objects.requireNonNull(byComponent.get(component));
    }

    FailureLog logOf(Component component) {
        return logs.computeIfAbsent(component.name(), name -> new FailureLog(scheduler));
    }

    void start() {
        tasks.forEach(task -> task.stats.attach(task));
        workers.forEach(Scheduler.Worker::start);
    }

    /** Stops intake, lets the work in flight finish until the timeout, and abandons the rest. */
    void stop(Duration timeout) {
        draining = true;
        // A lane that backs off for a tuple whose tree has been replayed would hold up the drain.
        sweep();
        tasks.forEach(Task::wake);
        if (!scheduler.await(() -> tasks.stream().allMatch(Task::isQuiet), timeout)) {
            LOG.warn(
                    "Stopping with {} trees still open after {} ms. Their records are not committed, and will be read again",
                    spouts.stream().mapToInt(spout -> spout.open().size()).sum(),
                    timeout.toMillis());
        }
        stopped = true;
        workers.forEach(Scheduler.Worker::stop);
        tasks.forEach(Task::hurry);
        // Spouts end first, so that their last commits are not interrupted, and count no call that was.
        scheduler.await(
                () -> spouts.stream().allMatch(spout -> spout.strand.worker().hasEnded()), CLOSING);
        workers.forEach(Scheduler.Worker::interrupt);
        tasks.forEach(task -> task.strand.shutDown());
        tasks.stream()
                .map(Task::dispatcher)
                .filter(Objects::nonNull)
                .forEach(dispatcher -> dispatcher.attempts().shutDown());
        if (!scheduler.await(this::hasEnded, INTERRUPTED)) {
            LOG.warn(
                    "These tasks are still in a call that does not answer an interrupt: {}",
                    tasks.stream()
                            .filter(task -> task.stats.heartbeatAgeNanos() > 0)
                            .map(Task::name)
                            .toList());
        }
        spouts.forEach(SpoutTask::closeFeed);
        tasks.forEach(task -> task.stats.attach(null));
    }

    private boolean hasEnded() {
        return workers.stream().allMatch(Scheduler.Worker::hasEnded)
                && tasks.stream()
                        .map(Task::dispatcher)
                        .filter(Objects::nonNull)
                        .allMatch(dispatcher -> dispatcher.attempts().pooled().isEmpty());
    }

    boolean isDraining() {
        return draining;
    }

    boolean isStopped() {
        return stopped;
    }

    boolean isCatchingUp() {
        return !catchingUp.isEmpty();
    }

    boolean isHalted(Component spout) {
        return draining
                || paused.contains(spout.name())
                || (spout.kind() != Component.Kind.BROADCAST_SPOUT && isCatchingUp());
    }

    void caughtUp(Task broadcast) {
        if (catchingUp.remove(broadcast)) {
            wakeSpouts();
        }
    }

    void wakeSpouts() {
        spouts.forEach(Task::wake);
    }

    Map<Origin, Whereabouts> locate(Set<Origin> records) {
        return Whereabouts.find(tasks, records);
    }

    boolean giveUp(Origin record) {
        return spouts.stream().anyMatch(spout -> spout.outcomes.giveUp(record));
    }

    void sweep() {
        tasks.forEach(Task::sweep);
    }
}
