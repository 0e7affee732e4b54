package dev.kedge.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import dev.kedge.internal.engine.CapturedLog;
import dev.kedge.internal.kafka.producer.TopicAudit;
import dev.kedge.internal.kafka.producer.TopicSpec;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.testbed.ChildJvm;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.KafkaCluster;
import dev.kedge.testbed.Topics;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("An application that starts resets the loggers")
class TopicAuditTest {

    @RegisterExtension
    final CapturedLog log = new CapturedLog(TopicAudit.class.getName(), Level.INFO);

    @Test
    void aCompactedDeadLetterTopicIsNamedInHealth() {
        try (App app = new App()) {
            app.partitions(1).topics.create(app.dlt, 1, Map.of("cleanup.policy", "compact"));

            app.start(Probe.BEANS).awaitTrouble("'" + app.dlt + "' can lose records: it is compacted");
        }
    }

    @Test
    void theLogSaysWhenLettersExpireAndOneReplicaIsNoTroubleOnOneBroker() {
        Topics topics = KafkaBroker.shared().topics();
        String letters = topics.create(Topics.uniqueName("letters"), 1, Map.of("retention.ms", "7200000"));
        TroubleLog troubles = new TroubleLog();

        new TopicAudit(TopicSpec.deadLetters(letters), new Logins(List.of(topics::admin)), troubles).run();

        assertThat(troubles.troubles()).isEmpty();
        assertThat(log.messages())
                .contains("The broker deletes dead letters in '" + letters + "' after 2 hours, replayed or not");
    }

    @Test
    @Tag("slow")
    void aHopWithOneReplicaOnSeveralBrokersIsNamedInHealth() {
        try (KafkaCluster cluster = KafkaCluster.replicated(ChildJvm.QUICK_START, 1);
                App app = new App(cluster.brokers().get(0))) {
            app.partitions(1).with("kedge.distributed=true", "kedge.hops.partitions=1", "kedge.kafka.topic-replicas=1");

            app.start(RestrictedBrokerTest.Near.class, RestrictedBrokerTest.Far.class)
                    .awaitTrouble("'" + app.name + ".__hop.far' can lose records: it has one replica");
        }
    }
}
