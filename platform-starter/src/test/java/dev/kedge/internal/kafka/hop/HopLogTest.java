package dev.kedge.internal.kafka.hop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class HopLogTest {

    private final Topics topics = KafkaBroker.shared().topics();
    private final String hop = topics.create(Topics.uniqueName("hop"), 1);

    @Test
    void aCommitFromAnEarlierTopicOfTheSameNameFinishesNothingSoNothingIsTrimmed() {
        List.of("a", "b", "c").forEach(value -> topics.send(hop, null, value));

        assertThat(backlogAfterACommitOf(
                        AdminCalls.describe(topics.admin(), hop).topicId()))
                .isEqualTo(1);
        assertThat(backlogAfterACommitOf(Uuid.randomUuid())).isEqualTo(3);
    }

    private long backlogAfterACommitOf(Uuid topic) {
        Map<TopicPartition, OffsetAndMetadata> commit =
                Map.of(new TopicPartition(hop, 0), new OffsetAndMetadata(2, "kedge/1 - - topic=" + topic));
        await().atMost(Duration.ofSeconds(90))
                .ignoreExceptions()
                .untilAsserted(() -> AdminCalls.await(
                        topics.admin().alterConsumerGroupOffsets(hop, commit).all()));
        return HopLog.of(topics.admin(), hop).backlog();
    }
}
