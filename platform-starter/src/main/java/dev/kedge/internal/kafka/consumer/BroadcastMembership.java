package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.kafka.Subscription;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A task of a broadcast spout. It takes its part of the partitions without a group, and says when it has caught up. */
final class BroadcastMembership implements Membership {

    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final Consumer<byte[], byte[]> consumer;
    private final Subscription subscription;
    private final int task;
    private final AssignedPartitions assignments;
    private final Positions positions;
    private final Intake<?> intake;
    private final Set<TopicPartition> assigned = new HashSet<>();

    /** Where each assignment's log ended when it was first asked. A log that is recreated or truncated has a new assignment. */
    private final Map<AssignedPartition, Long> goals = new HashMap<>();

    private boolean caughtUp;
    private boolean lackedTopic;

    BroadcastMembership(
            Consumer<byte[], byte[]> consumer,
            Subscription subscription,
            int task,
            AssignedPartitions assignments,
            Positions positions,
            Intake<?> intake) {
        this.consumer = consumer;
        this.subscription = subscription;
        this.task = task;
        this.assignments = assignments;
        this.positions = positions;
        this.intake = intake;
    }

    @Override
    public boolean subscribeAndCommit(@Nullable TopicSnapshot snapshot) {
        if (snapshot != null) {
            List<TopicPartition> added = snapshot.ends().keySet().stream()
                    .filter(each -> isOwn(each) && !assigned.contains(each))
                    .toList();
            // A topic may be recreated with fewer partitions.
            List<TopicPartition> gone = assigned.stream()
                    .filter(each ->
                            (subscription.pattern() != null || snapshot.topics().containsKey(each.topic()))
                                    && !snapshot.ends().containsKey(each))
                    .toList();
            if (!added.isEmpty() || !gone.isEmpty()) {
                assigned.addAll(added);
                gone.forEach(assigned::remove);
                positions.unassigned(gone);
                assignments.end(assignments.of(gone));
                consumer.assign(assigned);
                positions.assigned(added);
            }
            boolean missing =
                    snapshot.topics().isEmpty() || !snapshot.topics().keySet().containsAll(subscription.topics());
            if (!caughtUp && !missing) {
                checkGoals();
            } else if (!caughtUp && !lackedTopic) {
                lackedTopic = true;
                intake.lacksTopic();
            }
        }
        return !assigned.isEmpty();
    }

    private boolean isOwn(TopicPartition partition) {
        int first = subscription.pattern() == null
                ? subscription.topics().indexOf(partition.topic())
                : Math.floorMod(partition.topic().hashCode(), subscription.tasks());
        return (first + partition.partition()) % subscription.tasks() == task;
    }

    private void checkGoals() {
        if (!positions.arePlaced()) {
            return;
        }
        if (!goals.keySet().containsAll(assignments.all())) {
            Map<TopicPartition, Long> ends = consumer.endOffsets(assigned, PATIENCE);
            assignments
                    .all()
                    .forEach(assignment ->
                            goals.putIfAbsent(assignment, Positions.offsetIn(ends, assignment.partition)));
        }
        if (assignments.all().stream()
                .allMatch(assignment -> assignment.reached().offset() >= goals.getOrDefault(assignment, 0L))) {
            goals.clear();
            caughtUp = true;
            intake.caughtUp();
        }
    }

    @Override
    public void leave() {}
}
