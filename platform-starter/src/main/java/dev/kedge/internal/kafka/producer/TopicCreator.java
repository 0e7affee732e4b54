package dev.kedge.internal.kafka.producer;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.KafkaSettings;
import dev.kedge.internal.kafka.Logins;
import dev.kedge.internal.spi.TroubleLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the topics that Kedge writes to. Thread-safe. */
public final class TopicCreator {

    private static final Logger LOG = LoggerFactory.getLogger(TopicCreator.class);
    private static final int ROOM_FOR_HEADERS = 64 << 10;
    private static final List<String> DISPENSABLE =
            List.of(TopicConfig.SEGMENT_BYTES_CONFIG, TopicConfig.MAX_MESSAGE_BYTES_CONFIG);

    private final Logins logins;
    private final String servers;
    private final KafkaSettings settings;
    private final TroubleLog troubles;

    public TopicCreator(Logins logins, String servers, KafkaSettings settings, TroubleLog troubles) {
        this.logins = logins;
        this.servers = servers;
        this.settings = settings;
        this.troubles = troubles;
    }

    /** One that only throws, for a caller that reports its failures itself, and may never call again after one. */
    TopicCreator withoutTroubles() {
        TroubleLog unread = new TroubleLog();
        unread.mute();
        return new TopicCreator(logins, servers, settings, unread);
    }

    /**
     * Returns once the topic can be written. Otherwise it throws, and the trouble stands until a later call succeeds.
     *
     * @throws RetriableException if the topic is on its way, or the broker does not answer
     */
    void ensure(TopicSpec topic) {
        boolean missing = false;
        try {
            missing = !logins.ask(broker -> isWritable(broker, topic));
            if (!missing) {
                troubles.clear(topic.name());
                return;
            }
            if (settings.createTopics()) {
                create(topic);
            }
        } catch (UnknownTopicOrPartitionException | InterruptException e) {
            throw e;
        } catch (RuntimeException e) {
            String question = (missing ? "to create the topic '" : "about the topic '") + topic.name() + "'";
            AdminCalls.report(troubles, topic.name(), servers, question, e);
            throw e;
        }
        if (settings.createTopics()) {
            throw new UnknownTopicOrPartitionException("The topic '" + topic.name() + "' is being created");
        }
        String problem = "The topic '" + topic.name() + "' does not exist, and kedge.kafka.create-topics is false";
        troubles.raise(topic.name(), problem);
        throw new IllegalStateException(problem);
    }

    private static boolean isWritable(Admin broker, TopicSpec topic) {
        TopicDescription found = AdminCalls.describe(broker, topic.name());
        if (found != null) {
            // A partition that is still being made can refuse the first batch and then take the second.
            AdminCalls.offsets(broker, AdminCalls.partitionsOf(List.of(found)), OffsetSpec.latest());
        }
        return found != null;
    }

    /** Hosted brokers refuse some settings. It does without those on which no record depends, as few as it can. */
    private void create(TopicSpec topic) {
        Map<String, String> wanted = new HashMap<>(topic.configs());
        String source = topic.holdsRecordsOf();
        String largest =
                source == null ? null : AdminCalls.configOf(logins, source).get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
        if (largest != null) {
            wanted.put(
                    TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
                    Long.toString(Math.min(Integer.MAX_VALUE, Long.parseLong(largest) + ROOM_FOR_HEADERS)));
        }
        while (true) {
            try {
                create(topic, wanted);
                return;
            } catch (PolicyViolationException | InvalidConfigurationException | InvalidRequestException e) {
                String dropped = DISPENSABLE.stream()
                        .filter(wanted::containsKey)
                        .findFirst()
                        .orElseThrow(() -> e);
                wanted.remove(dropped);
                LOG.info(
                        "The topic '{}' was refused, and is asked for without {}: {}",
                        topic.name(),
                        dropped,
                        e.getMessage());
            }
        }
    }

    private void create(TopicSpec topic, Map<String, String> configs) {
        NewTopic request = new NewTopic(
                        topic.name(),
                        Optional.ofNullable(topic.partitions())
                                .or(() -> Optional.ofNullable(settings.topicPartitions())),
                        Optional.ofNullable(settings.topicReplicas()))
                .configs(configs);
        try {
            logins.tell(broker -> broker.createTopics(List.of(request)).all());
            LOG.info("Created the topic '{}'", topic.name());
        } catch (TopicExistsException e) {
            LOG.debug("The topic '{}' has just been created", topic.name());
        }
    }
}
