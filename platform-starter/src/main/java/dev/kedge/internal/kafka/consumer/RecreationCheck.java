package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.kafka.AdminCalls;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds recreated topics whose records state may take for those of the earlier topic. A record's id has its offset and
 * timestamp but not its topic's id, so that can happen when a producer dates new records in the earlier topic's time.
 * Confined to one thread at a time.
 */
final class RecreationCheck {

    private static final Logger LOG = LoggerFactory.getLogger(RecreationCheck.class);

    /** A topic of one name and one id. */
    record Log(String topic, TopicIdentity identity) {}

    /** When each log that state has read was last known to exist. */
    private final Map<Log, Long> lastSeen = new HashMap<>();

    private final Set<Log> logged = new HashSet<>();
    private final Set<String> reported = new HashSet<>();

    /**
     * A sentence for each such topic that this call or an earlier one has found.
     *
     * @param committed the logs that had commits at the given time
     */
    List<String> check(Admin admin, Set<Log> committed, long time) {
        committed.forEach(log -> lastSeen.putIfAbsent(log, time));
        Map<String, TopicDescription> topics = AdminCalls.describe(
                admin, lastSeen.keySet().stream().map(Log::topic).collect(Collectors.toSet()));
        for (Map.Entry<Log, Long> each : lastSeen.entrySet()) {
            TopicDescription topic = topics.get(each.getKey().topic());
            if (topic == null || reported.contains(topic.name())) {
                continue;
            }
            if (!TopicIdentity.of(topic).differsFrom(each.getKey().identity())) {
                each.setValue(time);
                continue;
            }
            if (logged.add(each.getKey())) {
                LOG.warn(
                        "The topic '{}' was recreated. If the state store was restored while no replica ran, Kedge cannot"
                                + " tell what it has lost of the earlier topic",
                        topic.name());
            }
            if (startsBefore(admin, topic, each.getValue() - Progress.CLOCK_SKEW_MILLIS)) {
                reported.add(topic.name());
            }
        }
        return reported.stream()
                .map(topic ->
                        ("The topic '%s' was recreated, and has records that are dated in the earlier topic's time."
                                        + " State skips any whose partition, offset and timestamp are those of an earlier record.")
                                .formatted(topic))
                .toList();
    }

    private static boolean startsBefore(Admin admin, TopicDescription topic, long time) {
        List<TopicPartition> partitions = AdminCalls.partitionsOf(List.of(topic));
        // The ends are asked for first, so that a record that arrives meanwhile does not count as an early one.
        Map<TopicPartition, Long> ends = AdminCalls.offsets(admin, partitions, OffsetSpec.latest());
        Map<TopicPartition, Long> later = AdminCalls.offsets(admin, partitions, OffsetSpec.forTimestamp(time));
        Map<TopicPartition, Long> starts = AdminCalls.offsets(admin, partitions, OffsetSpec.earliest());
        return partitions.stream().anyMatch(partition -> {
            // The broker answers -1 if no record is as late.
            long firstLater = later.getOrDefault(partition, -1L);
            return starts.getOrDefault(partition, 0L)
                    < (firstLater < 0 ? ends.getOrDefault(partition, 0L) : firstLater);
        });
    }
}
