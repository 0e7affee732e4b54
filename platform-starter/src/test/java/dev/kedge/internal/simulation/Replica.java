package dev.kedge.internal.simulation;

import static java.time.Duration.ofMillis;

import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Observer;
import dev.kedge.internal.engine.TaskStats;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.state.ReplicaScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One process, with a clock of its own. Its topology may stop and start again; once it is killed, it stays dead. */
final class Replica implements Observer {

    final World world;
    final Engine engine;

    /** The counters of its tasks, each beside its node. */
    final List<Task> tasks = new ArrayList<>();

    private final ReplicaScheduler scheduler;
    private final Agenda agenda;
    private SimulatedParts parts;
    private int run;
    private boolean restarted;
    private boolean alive = true;
    private boolean stopping;

    record Task(Node node, TaskStats stats, int concurrency) {}

    Replica(World world) {
        int skew = world.settings.clockSkew();
        this.world = world;
        this.scheduler = new ReplicaScheduler(world.clock, ofMillis(world.dice.pick(-skew, 0, skew)));
        this.agenda = new Agenda(scheduler);
        this.engine = new Engine(world.layout.forReplica(world.dice), scheduler);
        for (Node node : world.layout.nodes()) {
            int concurrency = engine.topology().component(node.name()).concurrency();
            engine.stats().tasks(node.name()).forEach(stats -> tasks.add(new Task(node, stats, concurrency)));
        }
        start();
    }

    private void start() {
        run = world.nextRun();
        parts = new SimulatedParts(this);
        engine.start(parts, this);
    }

    /** Drains for at most this long, and starts again. */
    void restart(Duration timeout) {
        checkTasks();
        setFrozen(false);
        stopping = true;
        engine.stop(timeout);
        parts.close();
        stopping = false;
        restarted = true;
        start();
    }

    /** From now on nothing that it does is seen. May be called from inside one of its own calls. */
    void kill() {
        checkTasks();
        alive = false;
        scheduler.kill();
        for (Topic topic : world.broker.topics()) {
            topic.members.stream()
                    .filter(member -> equals(member.replica))
                    .toList()
                    .forEach(topic::leave);
        }
    }

    void perhapsKill(double weight, Event moment) {
        if (alive && !stopping && world.fault(weight)) {
            world.note(moment);
            kill();
        }
    }

    void setFrozen(boolean frozen) {
        scheduler.setFrozen(frozen);
    }

    /** Soon, as a rule. As a fault, after the message timeout. */
    void later(Runnable event) {
        after(world.fault() ? Settings.TIMEOUT.multipliedBy(2) : ofMillis(world.dice.pick(0, 0, 1, 30, 300)), event);
    }

    void after(Duration delay, Runnable event) {
        agenda.after(delay, event);
    }

    @Override
    public void failed(Delivery tuple, Failure failure) {
        if (failure.reason() == Failure.Reason.TIMEOUT) {
            world.account.timedOut(tuple, failure);
        } else if (!Faults.isInjected(failure.cause())) {
            world.broken(new AssertionError(
                    "A call of " + failure.component() + " threw " + failure.cause(), failure.cause()));
        }
    }

    void checkTasks() {
        for (Task task : tasks) {
            if (alive && task.stats().death() != null) {
                world.broken(new AssertionError(
                        "A task of " + task.node().name() + " has died",
                        task.stats().death()));
            }
        }
    }

    boolean isIdle() {
        return agenda.isEmpty()
                && parts.outboxesAreIdle()
                && tasks.stream()
                        .allMatch(task -> task.stats().pending() + task.stats().queued() == 0);
    }

    boolean isAlive() {
        return alive;
    }

    boolean wasRestarted() {
        return restarted;
    }

    /** The number of its present start, among those of all replicas. */
    int run() {
        return run;
    }

    Scheduler scheduler() {
        return scheduler;
    }

    SimulatedParts parts() {
        return parts;
    }
}
