package dev.kedge.internal.simulation;

import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.kafka.consumer.KafkaMessage;
import dev.kedge.internal.kafka.consumer.SimulatedConsumer;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** One spout task's place in its group. It does what the poll thread does: it takes partitions, fetches and commits. */
final class Member implements SimulatedConsumer.Poller, Scheduler.Job {

    private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long REVOKE_TIMEOUT = TimeUnit.SECONDS.toNanos(1);

    final Replica replica;

    private final World world;
    private final Topic topic;
    private final int task;
    private final Scheduler.Worker worker;
    private final SimulatedConsumer consumer;
    private final Map<Integer, Assignment> assigned = new HashMap<>();
    private Intake<?> intake;
    private long commitDue;

    private static final class Assignment {
        int generation;
        int fetched;

        /** Where the partition ended when it was assigned. */
        int firstEnd;

        long handOverBy = Scheduler.NEVER;
    }

    Member(Replica replica, Topic topic, int task) {
        this.world = replica.world;
        this.replica = replica;
        this.topic = topic;
        this.task = task;
        this.worker = replica.scheduler().worker("poll", this);
        this.consumer = new SimulatedConsumer(
                topic.spout.name(),
                world.settings.maxPending(),
                replica.scheduler()::currentTimeMillis,
                this,
                world.broker.progressOf(topic, replica.scheduler()),
                message -> world.broker.writeLetter(replica, topic, recordOf(message)));
    }

    Feed<KafkaMessage> feed() {
        return consumer.feed();
    }

    SourceRecord recordOf(KafkaMessage message) {
        return partitionOf(message).records.get((int) message.record().offset());
    }

    private Topic.Partition partitionOf(KafkaMessage message) {
        return topic.partitions.get(message.record().partition());
    }

    void finished(KafkaMessage message, long eventTime) {
        SourceRecord record = recordOf(message);
        record.finished = true;
        record.undated |= eventTime == Feed.NO_TIME;
        if (consumer.isOfPresentAssignment(message) && owns(partitionOf(message))) {
            record.timeIsCommitted = eventTime != Feed.NO_TIME;
        }
    }

    @Override
    public void start(Intake<?> given) {
        intake = given;
        topic.members.add(this);
        worker.start();
    }

    void wake() {
        worker.wake();
    }

    @Override
    public long runOnce() {
        if (world.broker.isDown()) {
            return Scheduler.NEVER;
        }
        if (topic.isBroadcast()) {
            return readBroadcast();
        }
        boolean commits = world.clock.nanoTime() >= commitDue;
        commitDue = commits ? world.clock.nanoTime() + PERIOD : commitDue;
        boolean busy = false;
        for (Topic.Partition partition : topic.partitions) {
            busy |= tend(partition, commits);
        }
        return busy ? commitDue - world.clock.nanoTime() : Scheduler.NEVER;
    }

    /** Says whether the partition needs another look before long. */
    private boolean tend(Topic.Partition partition, boolean commits) {
        if (partition.owner == null) {
            partition.owner = this;
        }
        if (assigned.containsKey(partition.index) && !owns(partition)) {
            world.note(Event.PARTITION_LOST);
            end(partition);
        }
        if (!equals(partition.owner)) {
            return false;
        }
        Assignment assignment = assignmentOf(partition);
        if (partition.nextOwner != null || assignment.handOverBy != Scheduler.NEVER) {
            handOver(partition, assignment);
            return true;
        }
        fetch(partition, assignment);
        if (commits) {
            commit(partition);
        }
        return !partition.commit.equals(consumer.reached(partition.index))
                || partition.commit.offset() < partition.records.size();
    }

    private boolean owns(Topic.Partition partition) {
        Assignment assignment = assigned.get(partition.index);
        return assignment != null && equals(partition.owner) && assignment.generation == partition.generation;
    }

    private Assignment assignmentOf(Topic.Partition partition) {
        return assigned.computeIfAbsent(partition.index, index -> {
            Assignment fresh = new Assignment();
            fresh.generation = partition.generation;
            fresh.fetched = (int) partition.commit.offset();
            fresh.firstEnd = partition.records.size();
            consumer.assign(index, partition.commit);
            return fresh;
        });
    }

    /** A fetch need not bring all that there is, so a record that is read again may be in other company. */
    private void fetch(Topic.Partition partition, Assignment assignment) {
        int end = Math.min(partition.records.size(), assignment.fetched + world.dice.pick(1, 100, 100));
        for (; assignment.fetched < end; assignment.fetched++) {
            SourceRecord record = partition.records.get(assignment.fetched);
            consumer.deliver(partition.index, assignment.fetched, record.timestamp, record.token.key());
        }
    }

    private void handOver(Topic.Partition partition, Assignment assignment) {
        long now = world.clock.nanoTime();
        assignment.handOverBy = Math.min(assignment.handOverBy, now + REVOKE_TIMEOUT);
        if (consumer.drain(partition.index) || now >= assignment.handOverBy) {
            world.note(Event.PARTITION_HANDED_OVER);
            commit(partition);
            end(partition);
            topic.reassign(partition, partition.nextOwner);
        }
    }

    private void commit(Topic.Partition partition) {
        if (world.broker.takesCommits() && !world.fault()) {
            OffsetAndMetadata reached = consumer.reached(partition.index);
            for (long offset = partition.commit.offset(); offset < reached.offset(); offset++) {
                SourceRecord record = partition.records.get((int) offset);
                world.tell(guarantee -> guarantee.committed(record));
            }
            partition.commit = reached;
        }
    }

    private void end(Topic.Partition partition) {
        assigned.remove(partition.index);
        consumer.end(partition.index);
    }

    private long readBroadcast() {
        boolean caughtUp = true;
        for (Topic.Partition partition : ownBroadcasts()) {
            Assignment assignment = assignmentOf(partition);
            fetch(partition, assignment);
            caughtUp &= consumer.reached(partition.index).offset() >= assignment.firstEnd;
        }
        if (caughtUp) {
            intake.caughtUp();
        }
        return isBehind() ? PERIOD : Scheduler.NEVER;
    }

    private List<Topic.Partition> ownBroadcasts() {
        return topic.partitions.stream()
                .filter(each -> each.index % topic.spout.tasks() == task)
                .toList();
    }

    /** For a task of a broadcast spout, which commits nothing. */
    boolean isBehind() {
        return ownBroadcasts().stream()
                .anyMatch(each -> !assigned.containsKey(each.index)
                        || consumer.reached(each.index).offset() < each.records.size());
    }

    @Override
    public void stop() {
        worker.stop();
        topic.partitions.stream()
                .filter(each -> replica.isAlive() && owns(each))
                .forEach(this::commit);
        topic.leave(this);
    }
}
