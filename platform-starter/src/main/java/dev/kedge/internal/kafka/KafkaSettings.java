package dev.kedge.internal.kafka;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Kedge's own properties that concern Kafka.
 *
 * @param name the topology's name
 * @param topicPartitions null for the broker's default, as is {@code topicReplicas}
 */
public record KafkaSettings(
        String name,
        int maxPending,
        long maxPendingBytes,
        int maxUncommitted,
        Duration commitInterval,
        Duration revokeTimeout,
        boolean createTopics,
        @Nullable Integer topicPartitions,
        @Nullable Short topicReplicas) {

    /** The name of a topic of Kedge's own, such as {@code shop.gmv-dlt}. */
    public String topicOf(String component, String suffix) {
        return (name + '.' + component + suffix).replaceAll("[^A-Za-z0-9._-]", "_");
    }

    /** The empty topic whose offsets carry the positions of outboxes. */
    public String outboxTopic() {
        return topicOf("kedge-outbox", "");
    }
}
