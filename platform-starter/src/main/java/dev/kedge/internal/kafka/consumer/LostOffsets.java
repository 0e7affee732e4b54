package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.kafka.AdminCalls;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs and counts the offsets that left the log before their records were finished. The poll thread owns it. */
final class LostOffsets {

    private static final Logger LOG = LoggerFactory.getLogger(LostOffsets.class);

    private final String spout;
    private final LongAdder count;

    /** Where each log was last seen to end. */
    private final Map<Log, Long> ends = new HashMap<>();

    /** By {@link System#nanoTime}. The deletion of a topic may revoke its partitions before any snapshot shows it. */
    private final Map<AssignedPartition, Long> revokedAt = new HashMap<>();

    private record Log(TopicIdentity topic, TopicPartition partition) {

        static Log of(AssignedPartition assignment) {
            return new Log(assignment.topic(), assignment.partition);
        }
    }

    LostOffsets(String spout, LongAdder count) {
        this.spout = spout;
        this.count = count;
    }

    void add(TopicPartition partition, long from, long to, String cause) {
        if (to > from) {
            LOG.error(
                    "'{}' has lost {} offsets of {}, from {} on, because {}", spout, to - from, partition, from, cause);
            count.add(to - from);
        }
    }

    void revoked(Collection<AssignedPartition> assignments) {
        long now = System.nanoTime();
        assignments.forEach(assignment -> revokedAt.put(assignment, now));
    }

    /** What the assignment has fetched does not show where the old log ended, since it may have come from the new one. */
    void topicDeleted(AssignedPartition assignment) {
        add(
                assignment.partition,
                assignment.reached().offset(),
                ends.getOrDefault(Log.of(assignment), 0L),
                "the topic was deleted");
    }

    /** Call it while the assignments that the snapshot shows to be outdated are still current. */
    void see(TopicSnapshot snapshot, Collection<AssignedPartition> current) {
        revokedAt.entrySet().removeIf(revoked -> {
            boolean shown = snapshot.askedAt() - revoked.getValue() > 0;
            if (shown && !hasTopicOf(revoked.getKey(), snapshot)) {
                topicDeleted(revoked.getKey());
            }
            return shown;
        });
        ends.keySet()
                .retainAll(Stream.concat(current.stream(), revokedAt.keySet().stream())
                        .map(Log::of)
                        .collect(Collectors.toSet()));
        for (TopicDescription topic : snapshot.topics().values()) {
            TopicIdentity identity = TopicIdentity.of(topic);
            AdminCalls.partitionsOf(List.of(topic))
                    .forEach(each ->
                            ends.put(new Log(identity, each), snapshot.ends().getOrDefault(each, 0L)));
        }
    }

    private static boolean hasTopicOf(AssignedPartition assignment, TopicSnapshot snapshot) {
        TopicDescription topic = snapshot.topics().get(assignment.partition.topic());
        return topic != null && !assignment.topic().differsFrom(TopicIdentity.of(topic));
    }
}
