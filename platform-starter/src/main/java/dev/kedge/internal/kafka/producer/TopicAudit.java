package dev.kedge.internal.kafka.producer;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Logins;
import dev.kedge.internal.kafka.producer.TopicSpec.Use;
import dev.kedge.internal.spi.TroubleLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says so if a topic is set up in a way that lets the broker lose records which it has confirmed. Thread-safe. */
public final class TopicAudit {

    private static final Logger LOG = LoggerFactory.getLogger(TopicAudit.class);
    private static final Duration PERIOD = Duration.ofMinutes(1);

    private final TopicSpec topic;
    private final Logins logins;
    private final TroubleLog troubles;
    private boolean logged;
    private volatile long ranAt;
    private volatile boolean troubled;

    public TopicAudit(TopicSpec topic, Logins logins, TroubleLog troubles) {
        this.topic = topic;
        this.logins = logins;
        this.troubles = troubles;
    }

    /** A trouble is looked at again now and then, so that it ends when the topic is mended. */
    boolean isDue() {
        return troubled && System.nanoTime() - ranAt > PERIOD.toNanos();
    }

    /** It does not throw, since no write depends on the answers. */
    public synchronized void run() {
        ranAt = System.nanoTime();
        try {
            List<String> risks = new ArrayList<>();
            if (logins.ask(admin -> lacksReplicas(AdminCalls.describe(admin, List.of(topic.name())))
                    && AdminCalls.await(admin.describeCluster().nodes()).size() > 1)) {
                risks.add("it has one replica, on a cluster of several brokers (see kedge.kafka.topic-replicas)");
            }
            Map<String, String> config =
                    topic.use() == Use.PUBLISHED ? Map.of() : AdminCalls.configOf(logins, topic.name());
            if (config.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "")
                    .contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
                risks.add("it is compacted, so only the last record of each key is kept");
            }
            report(risks, config);
        } catch (KafkaException e) {
            LOG.debug("The set-up of the topic '{}' could not be read", topic.name(), e);
        }
    }

    private static boolean lacksReplicas(Map<String, TopicDescription> topics) {
        return topics.values().stream()
                .flatMap(each -> each.partitions().stream())
                .anyMatch(partition -> partition.replicas().size() == 1);
    }

    private void report(List<String> risks, Map<String, String> config) {
        String warning = "The topic '" + topic.name() + "' can lose records: " + String.join(", and ", risks);
        // How safe a published topic must be is its owner's choice.
        troubled = !risks.isEmpty() && topic.use() != Use.PUBLISHED;
        if (troubled) {
            troubles.raise(this, warning);
        } else {
            troubles.clear(this);
        }
        if (logged) {
            return;
        }
        logged = true;
        if (!troubled && !risks.isEmpty()) {
            LOG.warn("{}", warning);
        }
        long retention = Long.parseLong(config.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, "-1"));
        if (retention < 0) {
            return;
        }
        long hours = Duration.ofMillis(retention).toHours();
        if (topic.use() == Use.DEAD_LETTERS) {
            LOG.info("The broker deletes dead letters in '{}' after {} hours, replayed or not", topic.name(), hours);
        } else if (topic.configs().containsKey(TopicConfig.RETENTION_MS_CONFIG)) {
            LOG.warn(
                    "The broker deletes a backlog in '{}' after {} hours. Set its retention.ms to -1",
                    topic.name(),
                    hours);
        }
    }
}
