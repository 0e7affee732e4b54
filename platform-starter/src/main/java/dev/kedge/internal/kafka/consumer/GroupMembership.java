package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.kafka.Subscription;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A member of the spout's consumer group, under any of the protocols. */
final class GroupMembership implements Membership, ConsumerRebalanceListener {

    private static final Logger LOG = LoggerFactory.getLogger(GroupMembership.class);

    private final Consumer<byte[], byte[]> consumer;
    private final Subscription subscription;
    private final AssignedPartitions assignments;
    private final Positions positions;
    private final OffsetCommitter commits;
    private final Duration revokeTimeout;
    private final BooleanSupplier stopping;
    private final java.util.function.Consumer<String> joinedAs;
    private Set<String> subscribed = Set.of();
    private long followed;

    GroupMembership(
            Consumer<byte[], byte[]> consumer,
            Subscription subscription,
            AssignedPartitions assignments,
            Positions positions,
            OffsetCommitter commits,
            Duration revokeTimeout,
            BooleanSupplier stopping,
            java.util.function.Consumer<String> joinedAs) {
        this.consumer = consumer;
        this.subscription = subscription;
        this.assignments = assignments;
        this.positions = positions;
        this.commits = commits;
        this.revokeTimeout = revokeTimeout;
        this.stopping = stopping;
        this.joinedAs = joinedAs;
    }

    @Override
    public boolean subscribeAndCommit(@Nullable TopicSnapshot snapshot) {
        long askedAt = snapshot == null ? 0 : snapshot.askedAt();
        if (subscribed.isEmpty() || askedAt != followed) {
            followed = askedAt;
            subscribeTo(topicsIn(snapshot));
        }
        if (subscribed.isEmpty()) {
            return false;
        }
        joinedAs.accept(consumer.groupMetadata().memberId());
        commits.commitIfDue(assignments.all());
        return true;
    }

    /** A named topic is waited for while it is missing, but one that a pattern found is let go. */
    private Set<String> topicsIn(@Nullable TopicSnapshot snapshot) {
        Set<String> topics = new LinkedHashSet<>(subscription.topics());
        if (subscription.pattern() == null) {
            topics.addAll(subscribed);
        }
        if (snapshot != null) {
            topics.addAll(snapshot.topics().keySet());
        }
        return topics;
    }

    private void subscribeTo(Set<String> topics) {
        if (topics.equals(subscribed)) {
            return;
        }
        if (subscription.pattern() != null) {
            LOG.info(
                    "'{}' now reads {}",
                    subscription.spout(),
                    topics.stream().filter(subscription::reads).sorted().toList());
        }
        subscribed = topics;
        // With no topics, this leaves the group.
        consumer.subscribe(List.copyOf(topics), this);
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        positions.assigned(partitions);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        positions.unassigned(partitions);
        handOver(assignments.of(partitions));
    }

    /** Another member may have moved them on already, so nothing is committed. */
    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        LOG.warn("'{}' has lost {}; their uncommitted records will be read again", subscription.spout(), partitions);
        positions.unassigned(partitions);
        assignments.end(assignments.of(partitions));
    }

    @Override
    public void leave() {
        handOver(List.copyOf(assignments.all()));
    }

    /** Lets open trees finish for a while, commits those that did, and drops the rest. */
    private void handOver(List<AssignedPartition> leaving) {
        leaving.forEach(AssignedPartition::close);
        assignments.wakeSpout();
        if (!assignments.await(
                () -> stopping.getAsBoolean() || leaving.stream().allMatch(AssignedPartition::isDrained),
                revokeTimeout)) {
            LOG.warn(
                    "'{}' gives up {} with trees still open after {} ms; their records will be read again",
                    subscription.spout(),
                    leaving.stream()
                            .filter(assignment -> !assignment.isDrained())
                            .map(assignment -> assignment.partition)
                            .toList(),
                    revokeTimeout.toMillis());
        }
        assignments.end(leaving);
        commits.commitLast(leaving);
    }
}
