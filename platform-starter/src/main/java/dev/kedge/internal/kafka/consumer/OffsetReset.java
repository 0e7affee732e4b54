package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Subscription;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds where to begin partitions that have no commit. {@code auto.offset.reset} applies only to those that their topic
 * had when the group first read it: whatever is in a later one is news to the group. The commits of such a group carry
 * that number, since another replica, or a later run, may be the first to get a partition. The poll thread owns it.
 */
final class OffsetReset {

    /** Without it, the policy applies to no partition. */
    static final String FIELD = "reset";

    private static final Logger LOG = LoggerFactory.getLogger(OffsetReset.class);
    private static final String BY_DURATION = "by_duration:";

    private final Consumer<byte[], byte[]> consumer;
    private final Subscription subscription;
    private final TopicCatalog catalog;
    private final String policy;

    /** @param policy the application's {@code auto.offset.reset} */
    OffsetReset(Consumer<byte[], byte[]> consumer, Subscription subscription, TopicCatalog catalog, String policy) {
        this.consumer = consumer;
        this.subscription = subscription;
        this.catalog = catalog;
        this.policy = policy;
    }

    /** The number of a topic's partitions, counted from the first, to which the policy applies. */
    int scopeIn(TopicDescription topic) {
        if (policy.equals("earliest")
                || subscription.groupId() == null
                || topic.name().equals(subscription.replayTopic())) {
            return 0;
        }
        TopicIdentity identity = TopicIdentity.of(topic);
        Collection<OffsetAndMetadata> commits = consumer.committed(
                        Set.copyOf(AdminCalls.partitionsOf(List.of(topic))), Positions.PATIENCE)
                .values();
        return commits.stream()
                .filter(Objects::nonNull)
                .mapToInt(commit -> identity.differsFrom(TopicIdentity.of(commit))
                        ? 0
                        : CommitPosition.of(commit).number(FIELD).orElse(0))
                .reduce(catalog.originalPartitions(topic.name()), Math::min);
    }

    /** @param first the start of its log */
    CommitPosition startOf(TopicPartition partition, long first, int scope) {
        long start = partition.partition() < scope ? byPolicy(partition) : first;
        if (start > first) {
            LOG.warn(
                    "'{}' skips {} offsets of {}, because the group '{}' has no offset there and auto.offset.reset is {}",
                    subscription.spout(),
                    start - first,
                    partition,
                    subscription.groupId(),
                    policy);
        }
        return CommitPosition.at(start).with(FIELD, scope == 0 ? null : Integer.toString(scope));
    }

    private long byPolicy(TopicPartition partition) {
        if (policy.equals("none")) {
            throw new IllegalStateException("The group '%s' has no offset for %s, and auto.offset.reset is none"
                    .formatted(subscription.groupId(), partition));
        }
        long end = Positions.offsetIn(consumer.endOffsets(List.of(partition), Positions.PATIENCE), partition);
        if (!policy.startsWith(BY_DURATION)) {
            return end;
        }
        long since = System.currentTimeMillis()
                - Duration.parse(policy.substring(BY_DURATION.length())).toMillis();
        OffsetAndTimestamp found = consumer.offsetsForTimes(Map.of(partition, Math.max(0, since)), Positions.PATIENCE)
                .get(partition);
        return found == null ? end : found.offset();
    }
}
