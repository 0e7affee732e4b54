package dev.kedge.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;

@TopologyTest({
    PublishedRecordsTest.Orders.class,
    PublishedRecordsTest.Forward.class,
    PublishedRecordsTest.Erase.class,
    PublishedRecordsTest.Numbered.class,
    PublishedRecordsTest.PerMinute.class,
    PublishedRecordsTest.Regrouped.class
})
class PublishedRecordsTest {

    private static final byte[] KEY_55 = {0, 0, 0, 55};

    record Order(long customer, long amount) {}

    /** @param header the one to publish its topic in */
    record Received(long customer, String topic, Order order, String header) {}

    @Spout(
            name = "orders",
            topicPattern = "orders\\..*",
            consumerFactory = "eu",
            keyDeserializer = IntegerDeserializer.class)
    static class Orders {
        @Read
        Received read(ConsumerRecord<Integer, Order> record) {
            Header copy = record.headers().lastHeader("copy-to");
            return new Received(
                    record.value().customer(),
                    record.topic(),
                    record.value(),
                    copy == null ? "tenant" : new String(copy.value(), UTF_8));
        }
    }

    static class WholeMessages implements Serializer<Message<?>> {
        @Override
        public byte[] serialize(String topic, Message<?> message) {
            return String.valueOf(message.getHeaders().get("tenant")).getBytes(UTF_8);
        }
    }

    @Bolt("forward")
    @Publish(topic = "forwarded", producerFactory = "us")
    @Publish(topic = "whole", serializer = WholeMessages.class)
    static class Forward {
        @Input(from = "orders")
        Message<?> forward(Received received) {
            Object payload = received.order().amount() == 0 ? KafkaNull.INSTANCE : received.order();
            return MessageBuilder.withPayload(payload)
                    .setHeader(received.header(), received.topic())
                    .build();
        }
    }

    @Bolt("erase")
    @Publish(topic = "erased")
    static class Erase {
        @Input(from = "orders")
        KafkaNull erase(Received received) {
            return KafkaNull.INSTANCE;
        }
    }

    @Bolt("numbered")
    @Publish(topic = "numbered")
    static class Numbered {
        @Input(from = "orders")
        Message<?> number(Received received, State<Integer> count) {
            count.set(count.orElse(0) + 1);
            Object payload = received.order().amount() == 0 ? KafkaNull.INSTANCE : received.order();
            return MessageBuilder.withPayload(payload)
                    .setHeader("number", count.orElse(0))
                    .setHeader("raw", new byte[] {'x'})
                    .setHeader(KafkaHeaders.TIMESTAMP, 1_000L)
                    .build();
        }
    }

    @Bolt("perMinute")
    @Windowed(size = "1m")
    @Publish(topic = "minutes")
    static class PerMinute {
        @Input(from = "orders")
        void add(Received received, State<Long> sum) {
            sum.set(sum.orElse(0L) + received.order().amount());
        }

        @WindowEnd
        long end(Pane<Long, Long> pane) {
            return pane.value();
        }
    }

    @Bolt("regrouped")
    @Publish(topic = "regrouped")
    static class Regrouped {
        @Input(from = "orders", groupBy = "customer")
        String name(Received received) {
            return "seen";
        }
    }

    @Autowired
    TestTopology topology;

    @Test
    void aMessageIsItsPayloadWithItsHeadersAndKafkaNullIsATombstone() {
        topology.send("orders", 55, new Order(7, 100), Map.of(KafkaHeaders.TOPIC, "orders.eu"));
        topology.send("orders", 55, new Order(7, 0));

        assertThat(topology.published("forwarded"))
                .extracting(PublishedRecord::value, record -> record.header("tenant"), PublishedRecord::producerFactory)
                .containsExactly(
                        tuple("{\"customer\":7,\"amount\":100}", "orders.eu", "us"), tuple(null, "orders", "us"));
        assertThat(topology.published("forwarded").get(0).raw().headers())
                .map(Header::key)
                .containsExactly("tenant", "spring_json_header_types");
        assertThat(topology.published("erased")).map(PublishedRecord::value).containsExactly(null, null);
        assertThat(topology.published("whole")).map(PublishedRecord::value).containsExactly("orders.eu", "orders");
    }

    @Test
    void aKeyHasTheBytesThatItWasReadWithEvenAfterAWindowButAFieldIsText() {
        topology.send("orders", 55, new Order(7, 100));
        topology.advance(Duration.ofMinutes(5));

        assertThat(topology.published("erased").get(0).raw().key()).isEqualTo(KEY_55);
        assertThat(topology.published("minutes").get(0).raw().key()).isEqualTo(KEY_55);
        assertThat(topology.published("regrouped").get(0).key()).isEqualTo("7");
    }

    @Test
    void aMessageMayNameItsKeyButNeitherAnotherTopicNorAPartition() {
        for (String header : new String[] {KafkaHeaders.KEY, KafkaHeaders.TOPIC, KafkaHeaders.PARTITION}) {
            topology.send("orders", 55, new Order(7, 100), Map.of("copy-to", header));
        }

        assertThat(topology.published("forwarded")).map(PublishedRecord::key).containsExactly("orders");
        assertThat(topology.deadLetters())
                .map(letter -> letter.cause().getMessage())
                .satisfiesExactly(
                        first -> assertThat(first).contains("names the topic 'orders'"),
                        second -> assertThat(second).contains("names a partition"));
    }

    @Test
    void aStoredMessageIsPublishedAgainAsItWas() {
        topology.send("orders", 55, new Order(7, 100));
        topology.send("orders", 55, new Order(7, 0));
        topology.redeliver();

        List<PublishedRecord> records = topology.published("numbered");
        assertThat(records).map(record -> record.header("number")).containsExactly("1", "2", "1", "2");
        assertThat(records.subList(2, 4))
                .map(PublishedRecordsTest::contentOf)
                .isEqualTo(records.subList(0, 2).stream()
                        .map(PublishedRecordsTest::contentOf)
                        .toList());
        assertThat(records.get(3).value()).isNull();
    }

    private static String contentOf(PublishedRecord record) {
        return record + " " + record.raw().timestamp() + " " + record.raw().headers();
    }

    @Test
    void aMisspeltTopicFailsTheTest() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> topology.published("erase"))
                .withMessageContaining("Did you mean 'erased'?");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> topology.send("orders", 55, "{}", Map.of(KafkaHeaders.TOPIC, "refunds")))
                .withMessageContaining("does not read the topic 'refunds'");
    }
}
