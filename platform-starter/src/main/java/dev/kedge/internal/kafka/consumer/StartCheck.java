package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Compares where a spout is about to start with where the state store last saw it. The two differ when its group was
 * rewound, renamed or deleted, when the broker expired its offsets, or when its topic was recreated.
 *
 * @param commits its group's, now
 */
record StartCheck(
        Admin admin, Subscription spout, Map<TopicPartition, OffsetAndMetadata> commits, boolean startsAtEarliest) {

    /**
     * A sentence for each way in which state will not be exact. A record's age is judged by its timestamp.
     *
     * @param formerName the spout's at the earlier commits, if it was another.
     */
    List<String> against(
            Map<TopicPartition, OffsetAndMetadata> earlier, @Nullable String formerName, Duration retention) {
        List<TopicPartition> behind = earlier.keySet().stream()
                .filter(each -> !commits.containsKey(each) || offsetIn(commits, each) < offsetIn(earlier, each))
                .filter(each -> !isReplayed(commits.get(each)))
                .toList();
        if (behind.isEmpty()) {
            return List.of();
        }
        Map<String, TopicDescription> topics = AdminCalls.describe(
                admin, behind.stream().map(TopicPartition::topic).distinct().toList());
        List<TopicPartition> existing = AdminCalls.partitionsOf(topics.values()).stream()
                .filter(behind::contains)
                .toList();
        long expiry = Math.max(0, System.currentTimeMillis() - retention.toMillis());
        Map<TopicPartition, Long> starts = AdminCalls.offsets(admin, existing, OffsetSpec.earliest());
        Map<TopicPartition, Long> ends = AdminCalls.offsets(admin, existing, OffsetSpec.latest());
        Map<TopicPartition, Long> young = AdminCalls.offsets(admin, existing, OffsetSpec.forTimestamp(expiry));
        Set<String> repeated = new TreeSet<>();
        Set<String> skipped = new TreeSet<>();
        for (TopicPartition partition : existing) {
            long start = starts.getOrDefault(partition, 0L);
            long applied =
                    isSameLog(topics.get(partition.topic()), earlier.get(partition)) ? offsetIn(earlier, partition) : 0;
            if (!commits.containsKey(partition) && !startsAtEarliest) {
                if (ends.getOrDefault(partition, 0L) > Math.max(start, applied)) {
                    skipped.add(partition.topic());
                }
                continue;
            }
            // The broker answers -1 if no record is as young.
            long firstYoung = formerName == null ? young.getOrDefault(partition, -1L) : -1;
            if (Math.max(start, offsetIn(commits, partition))
                    < (firstYoung < 0 ? applied : Math.min(applied, firstYoung))) {
                repeated.add(partition.topic());
            }
        }
        return sentences(repeated, skipped, formerName);
    }

    private List<String> sentences(Set<String> repeated, Set<String> skipped, @Nullable String formerName) {
        List<String> sentences = new ArrayList<>();
        if (!repeated.isEmpty() && formerName != null) {
            sentences.add(
                    ("'%s' reads records of %s again that '%s' has read. Name that as its formerly. Until then, state"
                                    + " counts those twice whose marks have expired, or were written by Kedge's first release.")
                            .formatted(spout.spout(), repeated, formerName));
        } else if (!repeated.isEmpty()) {
            sentences.add(
                    ("'%s' reads records of %s again that are older than the shortest retention of state, because the group '%s' was"
                                    + " rewound or has lost its offsets. State counts those twice whose marks have expired.")
                            .formatted(spout.spout(), repeated, spout.groupId()));
        }
        if (!skipped.isEmpty()) {
            sentences.add(
                    ("'%s' may skip records of %s that state has not counted, because the group '%s' has lost its offsets"
                                    + " and auto.offset.reset is not earliest.")
                            .formatted(spout.spout(), skipped, spout.groupId()));
        }
        return sentences;
    }

    private static boolean isReplayed(@Nullable OffsetAndMetadata commit) {
        return commit != null
                && commit.offset() < Rewound.of(CommitPosition.of(commit)).until();
    }

    private static boolean isSameLog(@Nullable TopicDescription topic, @Nullable OffsetAndMetadata commit) {
        return topic != null && commit != null && !TopicIdentity.of(topic).differsFrom(TopicIdentity.of(commit));
    }

    private static long offsetIn(Map<TopicPartition, OffsetAndMetadata> offsets, TopicPartition partition) {
        OffsetAndMetadata commit = offsets.get(partition);
        return commit == null ? 0 : commit.offset();
    }
}
