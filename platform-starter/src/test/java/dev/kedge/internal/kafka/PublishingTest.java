package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import dev.kedge.testbed.Topics;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;

class PublishingTest extends OnABroker {

    @Spout(name = "in", topics = "${in}")
    @Publish(topic = "${out}")
    static class Eraser {
        @Read
        Message<KafkaNull> read(String reason) {
            return MessageBuilder.withPayload(KafkaNull.INSTANCE)
                    .setHeader("reason", reason)
                    .setHeader(KafkaHeaders.TIMESTAMP, 1_000L)
                    .build();
        }
    }

    @BrokerTest
    void aTombstoneHasItsMessagesHeadersAndTheKeysBytesAsTheyWereRead() {
        byte[] key = {0, 0, 0, 0, 0, 0, 0, 55};
        app.partitions(1).topics.send(new ProducerRecord<>(app.in, key, "asked".getBytes(UTF_8)));
        app.with(
                        "spring.kafka.consumer.key-deserializer=" + ErrorHandlingDeserializer.class.getName(),
                        "spring.kafka.consumer.properties.spring.deserializer.key.delegate.class="
                                + LongDeserializer.class.getName())
                .start(Eraser.class);

        app.awaitNoLag();
        assertThat(app.topics.read(app.out)).singleElement().satisfies(record -> {
            assertThat(record.key()).isEqualTo(key);
            assertThat(record.value()).isNull();
            assertThat(record.timestamp()).isEqualTo(1_000);
            assertThat(record.headers().lastHeader("reason").value())
                    .asString(UTF_8)
                    .isEqualTo("asked");
        });
    }

    record Order(String id, long amount) {}

    @Spout(name = "in", topics = "${in}")
    static class OrderSpout {
        @Read
        Order read(Order order) {
            return order;
        }
    }

    @Bolt("check")
    @Publish(topic = "${out}", key = "id")
    static class CheckBolt {
        @Input(from = "in")
        void check(Order order, Tuple tuple, Emitter<Order> out) {
            out.annotated("seen", tuple.annotations().toString()).emit(order);
        }
    }

    @Spout(name = "in", topics = "${in}")
    @Publish(topic = "${out}")
    static class Relay {
        @Read
        String read(String value) {
            return value;
        }
    }

    @BrokerTest
    void goodRecordsArePublishedAndAnUndecodableOneBetweenThemIsDeadLetteredAsItWas() {
        app.partitions(1)
                .send(0, "{\"id\":\"a\",\"amount\":1}", "{\"id\":\"b\",\"amount\":1.5}", "{\"id\":\"c\",\"amount\":3}");

        app.start(OrderSpout.class, CheckBolt.class);

        app.awaitNoLag();
        assertThat(app.topics.read(app.out))
                .extracting(record -> new String(record.key(), UTF_8) + " " + new String(record.value(), UTF_8))
                .containsExactly("a {\"id\":\"a\",\"amount\":1}", "c {\"id\":\"c\",\"amount\":3}");
        assertThat(app.topics.readValues(app.dlt)).containsExactly("{\"id\":\"b\",\"amount\":1.5}");
    }

    @BrokerTest
    void annotationsAndTheTraceTravelAsHeadersAndOtherHeadersStopAtTheSpout() {
        ProducerRecord<byte[], byte[]> record = Topics.record(app.partitions(1).in, "k", "{\"id\":\"a\",\"amount\":1}");
        record.headers()
                .add("kedge-annotation-tenant", "Zoë".getBytes(UTF_8))
                .add("traceparent", "00-1-2-01".getBytes(UTF_8))
                .add("authorization", "secret".getBytes(UTF_8));
        app.topics.send(record);

        app.start(OrderSpout.class, CheckBolt.class);

        app.awaitNoLag();
        assertThat(app.topics.read(app.out).get(0).headers())
                .extracting(header -> header.key() + ": " + new String(header.value(), UTF_8))
                .containsExactly(
                        "kedge-annotation-tenant: Zoë",
                        "kedge-annotation-seen: {tenant=Zoë}",
                        "traceparent: 00-1-2-01");
    }

    @BrokerTest
    void aKeyIsPublishedInOrderWithTheBytesItCameWith() {
        byte[] binary = {0, -1, -128};
        List<String> values = App.numbered("", 3000);
        app.partitions(1)
                .topics
                .sendAll(values.stream()
                        .map(value -> new ProducerRecord<>(app.in, binary, value.getBytes(UTF_8)))
                        .toList());

        app.with("kedge.kafka.topic-partitions=3").start(Relay.class);

        app.awaitNoLag();
        assertThat(app.topics.endOffsets(app.out)).hasSize(3);
        assertThat(app.topics.readValues(app.out)).isEqualTo(values);
        assertThat(app.topics.read(app.out).get(0).key()).isEqualTo(binary);
    }

    @BrokerTest
    void withoutTopicCreationTheErrorsNameTheTopicsAndNothingIsCommittedUntilTheyExist() {
        app.partitions(1).send(0, "a", "b");

        App.Replica replica = app.with("kedge.kafka.create-topics=false").start(Relay.class);

        replica.awaitTrouble("'" + app.out + "' does not exist, and kedge.kafka.create-topics is false");
        replica.awaitTrouble("'" + app.dlt + "' does not exist");
        steadily().until(() -> replica.operations().pending() == 2 && app.committed(0) == 0);
        assertThat(app.topics.names()).doesNotContain(app.out, app.dlt);

        app.topics.create(app.out, 1);
        app.topics.create(app.dlt, 1);
        app.awaitNoLag();
        assertThat(app.topics.readValues(app.out)).containsExactlyInAnyOrder("a", "b");
        eventually().until(() -> replica.status().troubles().isEmpty());
    }

    @BrokerTest
    void aRecordThatTheTopicRefusesIsDeadLetteredAndTheOthersPass() {
        String large = "x".repeat(50_000);
        app.topics.create(app.out, 1, Map.of("max.message.bytes", "20000"));
        app.partitions(1).send(0, "a", large, "b");

        app.start(Relay.class);

        app.awaitNoLag();
        assertThat(app.topics.readValues(app.out)).containsExactly("a", "b");
        assertThat(app.topics.readValues(app.dlt)).containsExactly(large);
    }
}
