package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Logins;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.spi.GroupOffsets.Refused;
import dev.kedge.internal.spi.Rewinds;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;

/** Rewinds the consumer groups of Kafka spouts. */
public record GroupRewinds(Function<Subscription, Admin> admins, Function<String, Subscription> spouts)
        implements Rewinds {
    @Override
    public List<Range> plan(String spout, Instant since) {
        Admin admin = adminOf(spout);
        Map<TopicPartition, OffsetAndMetadata> commits = commitsOf(spout);
        Map<TopicPartition, Long> starts = AdminCalls.offsets(admin, commits.keySet(), OffsetSpec.earliest());
        Map<TopicPartition, Long> ends = AdminCalls.offsets(admin, commits.keySet(), OffsetSpec.latest());
        Map<TopicPartition, ListOffsetsResultInfo> firsts = AdminCalls.await(admin.listOffsets(commits.keySet().stream()
                        .collect(Collectors.toMap(each -> each, each -> OffsetSpec.forTimestamp(since.toEpochMilli()))))
                .all());
        Map<String, Map<String, String>> configs = new HashMap<>();
        List<Range> ranges = new ArrayList<>();
        commits.forEach((partition, commit) -> {
            Map<String, String> config = configs.computeIfAbsent(
                    partition.topic(), topic -> AdminCalls.configOf(new Logins(List.of(() -> admin)), topic));
            if (config.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "")
                    .contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
                throw new Refused("the topic '" + partition.topic() + "' is compacted, so any record may be gone");
            }
            ListOffsetsResultInfo first = Objects.requireNonNull(firsts.get(partition));
            long start = Positions.offsetIn(starts, partition);
            if (start > 0 && first.offset() == start) {
                throw new Refused("Kafka has deleted records of %s that may be as new as %s. Its oldest is of %s"
                        .formatted(partition, since, Instant.ofEpochMilli(first.timestamp())));
            }
            if (start > 0 && start == Positions.offsetIn(ends, partition) && !isRetained(since, config)) {
                throw new Refused("Kafka has deleted all the records of %s, and some may be as new as %s"
                        .formatted(partition, since));
            }
            // The broker answers -1 if no record is as new.
            long from = first.offset() < 0 ? commit.offset() : Math.min(first.offset(), commit.offset());
            ranges.add(new Range(spout, partition.topic(), partition.partition(), from, commit.offset()));
        });
        ranges.sort(Comparator.comparing(Range::topic).thenComparing(Range::partition));
        return ranges;
    }

    /** Whether the topic's own clean-up cannot have taken a record of that time. */
    private static boolean isRetained(Instant time, Map<String, String> config) {
        long retention = Long.parseLong(config.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, "0"));
        return retention > 0 && time.toEpochMilli() > System.currentTimeMillis() - retention;
    }

    @Override
    public boolean hasStopped(String spout) {
        return AdminCalls.membersOf(adminOf(spout), groupOf(spout)).isEmpty();
    }

    @Override
    public void rewind(List<Range> ranges, long replay) {
        bySpout(ranges).forEach((spout, own) -> {
            Map<TopicPartition, OffsetAndMetadata> commits = commitsOf(spout);
            Map<TopicPartition, OffsetAndMetadata> moved = new HashMap<>();
            for (Range range : own) {
                // A replica that was late to stop may have committed past the range.
                CommitPosition commit = CommitPosition.of(
                        commits.getOrDefault(partitionOf(range), new OffsetAndMetadata(range.until())));
                if (Rewound.of(commit).replay() != replay) {
                    moved.put(
                            partitionOf(range),
                            backTo(range.from(), commit)
                                    .with(Rewound.FIELD, new Rewound(replay, commit.offset()).toField())
                                    .toCommit());
                }
            }
            if (!moved.isEmpty()) {
                AdminCalls.await(adminOf(spout)
                        .alterConsumerGroupOffsets(groupOf(spout), moved)
                        .all());
            }
        });
    }

    /** The event times go, or windows would close before their records have been read again. */
    private static CommitPosition backTo(long offset, CommitPosition commit) {
        return offset >= commit.offset()
                ? commit
                : new CommitPosition(offset, Progress.NONE, Progress.NONE, commit.future(), commit.fields())
                        .withLeaderEpoch(Optional.empty());
    }

    @Override
    public long remaining(List<Range> ranges) {
        long remaining = 0;
        for (Map.Entry<String, List<Range>> spout : bySpout(ranges).entrySet()) {
            Map<TopicPartition, OffsetAndMetadata> commits = commitsOf(spout.getKey());
            for (Range range : spout.getValue()) {
                OffsetAndMetadata commit = commits.get(partitionOf(range));
                // Without the field, the topic is a new one or an operator has moved the group.
                if (commit != null && !Rewound.of(CommitPosition.of(commit)).equals(Rewound.NEVER)) {
                    remaining += Math.max(0, Math.min(range.size(), range.until() - commit.offset()));
                }
            }
        }
        return remaining;
    }

    private static Map<String, List<Range>> bySpout(List<Range> ranges) {
        return ranges.stream().collect(Collectors.groupingBy(Range::spout));
    }

    private static TopicPartition partitionOf(Range range) {
        return new TopicPartition(range.topic(), range.partition());
    }

    /** Of its own topics. The records on its replay topic are copies of those. */
    private Map<TopicPartition, OffsetAndMetadata> commitsOf(String spout) {
        Subscription subscription = spouts.apply(spout);
        return AdminCalls.await(
                        adminOf(spout).listConsumerGroupOffsets(groupOf(spout)).partitionsToOffsetAndMetadata())
                .entrySet()
                .stream()
                .filter(each -> each.getValue() != null
                        && subscription.reads(each.getKey().topic()))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private Admin adminOf(String spout) {
        return admins.apply(spouts.apply(spout));
    }

    private String groupOf(String spout) {
        return Objects.requireNonNull(spouts.apply(spout).groupId());
    }
}
