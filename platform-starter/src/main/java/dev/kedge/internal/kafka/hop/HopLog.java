package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.consumer.TopicIdentity;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** What a hop's topic holds, by the broker's account, partition by partition. A missing topic has none. */
record HopLog(List<Span> spans) {

    /** Records from {@code start} up to {@code committed} are finished, and those from there up to {@code end} are not. */
    record Span(TopicPartition partition, long start, long committed, long end) {}

    static HopLog of(Admin admin, String topic) {
        return of(admin, topic, topic);
    }

    /** The same for another topic that a group reads in order, such as a hop's dead letters. */
    static HopLog of(Admin admin, String topic, String group) {
        TopicDescription description = AdminCalls.describe(admin, topic);
        if (description == null) {
            return new HopLog(List.of());
        }
        List<TopicPartition> partitions = AdminCalls.partitionsOf(List.of(description));
        Map<TopicPartition, OffsetAndMetadata> commits =
                AdminCalls.await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        Map<TopicPartition, Long> starts = AdminCalls.offsets(admin, partitions, OffsetSpec.earliest());
        Map<TopicPartition, Long> ends = AdminCalls.offsets(admin, partitions, OffsetSpec.latest());
        TopicIdentity identity = TopicIdentity.of(description);
        return new HopLog(partitions.stream()
                .map(partition -> {
                    long start = starts.getOrDefault(partition, 0L);
                    long end = ends.getOrDefault(partition, start);
                    OffsetAndMetadata commit = commits.get(partition);
                    // A commit past the end is from another log too, though it may not say so.
                    long committed =
                            commit == null || commit.offset() > end || identity.differsFrom(TopicIdentity.of(commit))
                                    ? start
                                    : Math.max(start, commit.offset());
                    return new Span(partition, start, committed, end);
                })
                .toList());
    }

    long backlog() {
        return spans.stream().mapToLong(span -> span.end() - span.committed()).sum();
    }

    /** Whether it holds no record, finished or not. */
    boolean isEmpty() {
        return spans.stream().allMatch(span -> span.start() == span.end());
    }
}
