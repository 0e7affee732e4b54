package dev.kedge.internal.kafka.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.internal.kafka.KafkaSettings;
import dev.kedge.internal.kafka.Logins;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

class KafkaTransactionsTest {

    private final KafkaBroker broker = KafkaBroker.shared();

    /** To those who look, a transaction that is open is like one that hangs. */
    @Test
    void onlyTheWritersOwnOpenTransactionIsFound() throws Exception {
        String topic = broker.topics().create(Topics.uniqueName("open"), 1);
        Logins logins = new Logins(List.of(broker.topics()::admin));
        try (Producer<byte[], byte[]> own = transactional(topic + "-own");
                Producer<byte[], byte[]> other = transactional(topic + "-other")) {
            OpenTransactions open = new OpenTransactions(logins, topic + "-own");
            other.beginTransaction();
            other.send(Topics.record(topic, "k", "v")).get();
            open.requireNoneIn(topic);

            own.beginTransaction();
            own.send(Topics.record(topic, "k", "v")).get();

            assertThatThrownBy(() -> open.requireNoneIn(topic))
                    .hasMessageContaining("hanging in " + topic + "-0 from offset 1");
        }
    }

    private Producer<byte[], byte[]> transactional(String id) {
        Producer<byte[], byte[]> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.bootstrapServers(), "transactional.id", id),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        producer.initTransactions();
        return producer;
    }

    /** Another replica may take the outbox over, and then nothing here would ever end the trouble. */
    @Test
    void aTurnThatMeetsAnOutageDoesNotLeaveTheBrokerCountedAsUnreachable() {
        TroubleLog troubles = new TroubleLog();
        Logins down = new Logins(List.of(() -> {
            throw new TimeoutException("No answer");
        }));
        KafkaSettings settings = new KafkaSettings("shop", 1, 1, 1, Duration.ZERO, Duration.ZERO, true, null, null);
        TopicCreator creator = new TopicCreator(down, "broker", settings, troubles);
        KafkaTransactions turn = new KafkaTransactions(
                "id",
                "out",
                "positions",
                new KafkaTransactions.Cluster(null, null, creator, null, down, Duration.ZERO));

        assertThatThrownBy(turn.fence()::join).hasCauseInstanceOf(TimeoutException.class);
        turn.close();

        assertThat(troubles.isReachable()).isTrue();
    }
}
