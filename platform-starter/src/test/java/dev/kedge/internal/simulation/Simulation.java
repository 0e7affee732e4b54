package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.kedge.Origin;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** One seed's run: it sends records into a random topology while an operator and a cluster get in the way. */
final class Simulation {

    /** Enough for any drain or backlog, and for time to run on past every window. */
    private static final Duration AMPLE = ofMinutes(4);

    private static final int MOST_STEPS = 2_000_000;

    private final World world;
    private final Dice dice;
    private final Producer producer;
    private final WindowsClose liveness;
    private final List<Node> timed;
    private int steps;

    Simulation(long seed, Guarantee extra) {
        world = new World(seed, extra);
        dice = world.dice;
        producer = new Producer(world);
        liveness = new WindowsClose(world);
        timed = world.layout.declaredNodes.stream().filter(Node::actsOnTime).toList();
    }

    void run() {
        double disruptiveness = dice.pick(0.0, 0.3, 0.3, 0.6);
        IntStream.range(0, world.settings.replicas()).forEach(i -> world.replicas.add(new Replica(world)));
        for (int turns = 5 + dice.below(15); turns > 0; turns--) {
            producer.sendSome();
            if (dice.chance(0.5)) {
                revive();
            }
            if (dice.chance(disruptiveness)) {
                disrupt();
            }
            runFor(
                    dice.pick(dice.below(60), dice.below(300), MOST_STEPS),
                    ofMillis(dice.pick(0, 20, 500, 1_000, 3_000)));
        }
        if (!timed.isEmpty() && dice.chance(0.5)) {
            // The last windows and timers close while there are still faults.
            revive();
            runFor(MOST_STEPS, world.settings.idleTimeout().plusSeconds(5));
        }
        settle(() -> liveness.overdue().isEmpty());
        liveness.overdue().ifPresent(overdue -> check(false, "It never closes", overdue));
        world.tell(Guarantee::settled);
        world.throwIfBroken();
    }

    /** Each is as likely as the others. */
    private void disrupt() {
        Replica replica = dice.oneOf(world.replicas);
        if (!replica.isAlive()) {
            return;
        }
        dice.<Runnable>pick(
                        () -> replica.engine.pause(
                                dice.oneOf(world.broker.topics()).spout.name()),
                        () -> resume(replica),
                        () -> rebalance(true),
                        () -> rebalance(false),
                        () -> giveUp(replica),
                        () -> drain(replica),
                        () -> replica.restart(ofMillis(dice.pick(0, 100))),
                        () -> as(Event.KILLED_BETWEEN_STEPS, replica::kill),
                        () -> freeze(replica),
                        () -> as(Event.STORE_OUTAGE, () -> world.database.failFor(outage())),
                        () -> as(Event.BROKER_OUTAGE, () -> world.broker.failFor(outage())),
                        () -> as(Event.SERVICE_OUTAGE, () -> world.failServiceFor(outage())),
                        this::rewind,
                        this::replayDeadLetters,
                        this::outlastRetention)
                .run();
    }

    private void as(Event event, Runnable action) {
        world.note(event);
        action.run();
    }

    private Duration outage() {
        return ofMillis(dice.pick(300, 3_000, 12_000));
    }

    /** Stops after so many steps, to leave work in every state. */
    private void runFor(int mostSteps, Duration time) {
        int end = steps + mostSteps;
        world.clock.await(
                () -> {
                    world.tell(Guarantee::stepped);
                    world.throwIfBroken();
                    check(steps < MOST_STEPS, "The engine never comes to rest", steps);
                    return steps++ >= end;
                },
                time);
        world.replicas.forEach(Replica::checkTasks);
        world.throwIfBroken();
    }

    private void revive() {
        world.replicas.replaceAll(replica -> replica.isAlive() ? replica : new Replica(world));
        world.replicas.forEach(replica -> replica.setFrozen(false));
    }

    private void resume(Replica replica) {
        world.broker.topics().forEach(topic -> replica.engine.resume(topic.spout.name()));
    }

    private void rebalance(boolean orderly) {
        Topic topic = dice.oneOf(world.broker.topics());
        if (topic.isBroadcast() || topic.members.isEmpty()) {
            return;
        }
        Topic.Partition partition = dice.oneOf(topic.partitions);
        if (orderly) {
            partition.nextOwner = dice.oneOf(topic.members);
            topic.wake();
        } else {
            topic.reassign(partition, dice.oneOf(topic.members));
        }
    }

    /** As a rule its groups go on without it, and it wakes with work that is no longer its own. */
    private void freeze(Replica replica) {
        world.note(Event.FROZEN);
        replica.setFrozen(true);
        if (dice.chance(0.7)) {
            for (Topic topic : world.broker.topics()) {
                topic.partitions.stream()
                        .filter(partition -> partition.owner != null && partition.owner.replica.equals(replica))
                        .forEach(partition -> topic.reassign(partition, null));
            }
        }
        runFor(MOST_STEPS, outage());
    }

    private void giveUp(Replica replica) {
        List<Root> open = replica.parts().openRoots().stream()
                .filter(root -> root.spout.readsInput())
                .toList();
        if (!open.isEmpty()) {
            Origin origin = dice.oneOf(open).origins.get(0);
            world.account.giveUp(origin);
            replica.engine.giveUp(origin);
        }
    }

    /** G13: with time enough, a drain ends by itself and leaves nothing open. */
    private void drain(Replica replica) {
        world.note(Event.DRAINED);
        List<Root> open = replica.parts().openRoots();
        long began = world.clock.nanoTime();
        replica.restart(Settings.RETENTION);
        check(world.clock.nanoTime() - began < Settings.RETENTION.toNanos(), "The drain did not end", open);
        open.forEach(root -> check(root.ended, "The drain left it open", root));
    }

    private void rewind() {
        Topic topic = dice.oneOf(world.broker.inputs());
        for (Topic.Partition partition : topic.sources()) {
            int span = (int) partition.commit.offset() - partition.oldestRepeatable;
            if (span > 0) {
                world.note(Event.REWOUND);
                topic.rewind(partition, partition.oldestRepeatable + dice.pick(0, dice.below(span)));
            }
        }
    }

    /** Says whether there were any. A broadcast spout's come back only with a new start. */
    private boolean replayDeadLetters() {
        boolean any = world.published.replayRefusedRecords();
        for (Topic topic : world.broker.topics()) {
            if (topic.deadLetters.isEmpty()) {
                continue;
            }
            any = true;
            if (topic.isBroadcast()) {
                topic.deadLetters.clear();
                world.replicas.stream()
                        .filter(Replica::isAlive)
                        .findFirst()
                        .ifPresent(each -> each.restart(Duration.ZERO));
            } else {
                as(Event.LETTER_REPLAYED, topic::replayDeadLetters);
            }
        }
        for (Node node : timed) {
            any |= world.database.replayDeadLetters(node);
        }
        return any;
    }

    /**
     * Lets more time pass than marks are kept for, with the application idle, or down with records that it has applied
     * and not committed. No promise covers what is repeated after that long, so all repeats are finished first.
     */
    private void outlastRetention() {
        settle(() -> true);
        // Marks begin to age only once they are older than any difference between clocks that is allowed for.
        runFor(MOST_STEPS, ofSeconds(16));
        settle(() -> true);
        if (dice.chance(0.5)) {
            world.broker.refuseCommits(true);
            for (int count = 3; count > 0; count--) {
                producer.sendNew();
                runFor(MOST_STEPS, ofSeconds(1));
            }
            world.replicas.forEach(Replica::kill);
            world.broker.refuseCommits(false);
        }
        producer.forget();
        for (Topic topic : world.broker.topics()) {
            topic.partitions.forEach(partition -> partition.oldestRepeatable = partition.records.size());
        }
        world.clock.spend(Settings.RETENTION.multipliedBy(2));
        world.setCalm(false);
    }

    /** Ends the faults, mends what they left, and runs until no work is left and the condition holds, or time is up. */
    private void settle(BooleanSupplier condition) {
        world.setCalm(true);
        revive();
        world.replicas.forEach(this::resume);
        long deadline = world.clock.nanoTime() + AMPLE.toNanos();
        boolean done = false;
        while (!done && world.clock.nanoTime() < deadline) {
            runFor(MOST_STEPS, ofSeconds(1));
            done = !replayDeadLetters() && workLeft().isEmpty() && condition.getAsBoolean();
        }
        workLeft().ifPresent(work -> check(false, "Work is left", work));
    }

    private Optional<String> workLeft() {
        for (Topic topic : world.broker.topics()) {
            if (topic.hasBacklog()) {
                return Optional.of("the backlog of " + topic.spout.name());
            }
        }
        for (Replica replica : world.replicas) {
            if (!replica.isIdle() || !replica.parts().troubles().isEmpty()) {
                return Optional.of(
                        "in run " + replica.run() + " " + replica.parts().troubles());
            }
        }
        return timed.stream()
                .filter(node -> world.database.earliestDue(node) <= world.database.watermark(node))
                .map(node -> "what is due in " + node.name())
                .findFirst()
                .or(world.published::workLeft);
    }

    @Override
    public String toString() {
        return world.settings + "\n" + producer + "\n" + world.layout;
    }
}
