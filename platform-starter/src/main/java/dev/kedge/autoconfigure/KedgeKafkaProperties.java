package dev.kedge.autoconfigure;

import dev.kedge.internal.assembly.Settings;
import dev.kedge.internal.kafka.KafkaSettings;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How the topology uses Kafka. Connections and client properties come from {@code spring.kafka}.
 *
 * @param createTopics Whether topics that Kedge writes to are created when they are missing.
 * @param topicPartitions Partitions of a published or dead-letter topic that Kedge creates. Defaults to the broker's
 *     num.partitions.
 * @param topicReplicas Replicas of a topic that Kedge creates. Defaults to the broker's default.replication.factor.
 * @param revokeTimeout How long a rebalance waits for the open trees of a partition that is being taken away. At most
 *     half of max.poll.interval.ms is used.
 * @param maxUncommitted Most records that a partition takes in from its oldest unfinished one on, which are those that
 *     would be read again after a crash.
 * @param replayPastRetention Whether a dead letter is replayed although a bolt has applied its record and, since the
 *     state's retention has passed, would apply it again.
 * @param followListenerSettings Whether spouts use the application's RecordMessageConverter bean and its strict Jackson
 *     settings, as listeners do. If it is not set they do not, and start-up warns of what is passed over.
 */
@ConfigurationProperties("kedge.kafka")
record KedgeKafkaProperties(
        @DefaultValue("true") boolean createTopics,
        @Nullable Integer topicPartitions,
        @Nullable Short topicReplicas,
        @DefaultValue("5s") Duration revokeTimeout,
        @DefaultValue("1000000") int maxUncommitted,
        @DefaultValue("false") boolean replayPastRetention,
        @Nullable Boolean followListenerSettings) {

    KedgeKafkaProperties {
        Ranges.count("topic-partitions", Objects.requireNonNullElse(topicPartitions, 1), Integer.MAX_VALUE);
        Ranges.count("topic-replicas", topicReplicas == null ? 1 : topicReplicas, Short.MAX_VALUE);
        Ranges.notNegative("revoke-timeout", revokeTimeout);
        Ranges.count("max-uncommitted", maxUncommitted, Integer.MAX_VALUE);
    }

    KafkaSettings toSettings(Settings topology) {
        return new KafkaSettings(
                topology.name(),
                topology.maxPending(),
                topology.maxPendingBytes(),
                maxUncommitted,
                topology.commitInterval(),
                revokeTimeout,
                createTopics,
                topicPartitions,
                topicReplicas);
    }
}
