package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.RetryPolicy;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import dev.kedge.testbed.Topics;
import java.net.ConnectException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLHandshakeException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;

class SerializationTest extends OnABroker {

    /** It removes the header that it reads, as Spring's JSON deserializers do. */
    public static class Shouting implements Deserializer<String> {
        private String suffix;

        @Override
        public void configure(Map<String, ?> config, boolean isKey) {
            suffix = Objects.toString(config.get("shouting.suffix"), "");
        }

        @Override
        public String deserialize(String topic, Headers headers, byte[] data) {
            headers.remove("type");
            return deserialize(topic, data);
        }

        @Override
        public String deserialize(String topic, byte[] data) {
            String text = new String(data, UTF_8);
            if (text.equals("garbage")) {
                throw new SerializationException("Unknown magic byte");
            }
            return text.toUpperCase(Locale.ROOT) + suffix;
        }
    }

    public static class Bracketing implements Serializer<String> {
        @Override
        public byte[] serialize(String topic, String data) {
            return ("[" + data + "]").getBytes(UTF_8);
        }
    }

    @Spout(
            name = "in",
            topics = "${in}",
            keyDeserializer = IntegerDeserializer.class,
            valueDeserializer = Shouting.class)
    @Publish(topic = "${out}", serializer = Bracketing.class)
    static class AnnotatedRelay extends Probe.TextSpout {}

    @BrokerTest
    void theAnnotationsClassesWinOverTheApplicationsWhichServeForTheRest() {
        byte[] seven = {0, 0, 0, 7};
        app.partitions(1).topics.send(new ProducerRecord<>(app.in, seven, "a".getBytes(UTF_8)));

        app.with(
                        "spring.kafka.consumer.value-deserializer=" + LongDeserializer.class.getName(),
                        "spring.kafka.consumer.properties.shouting.suffix=!",
                        "spring.kafka.producer.key-serializer=" + IntegerSerializer.class.getName(),
                        "spring.kafka.producer.value-serializer=" + LongSerializer.class.getName())
                .start(AnnotatedRelay.class);

        app.awaitNoLag();
        assertThat(app.topics.readValues(app.out)).containsExactly("[A!]");
        assertThat(app.topics.read(app.out).get(0).key()).isEqualTo(seven);
    }

    @BrokerTest
    void aFailureThatAnErrorHandlingDeserializerHidesIsADeadLetterWithTheOriginalHeaders() {
        ProducerRecord<byte[], byte[]> garbage = Topics.record(app.partitions(1).in, null, "garbage");
        garbage.headers().add("type", new byte[] {1});
        app.topics.send(garbage);
        app.send(0, "a");

        App.Replica replica = app.with(
                        "spring.kafka.consumer.value-deserializer=" + ErrorHandlingDeserializer.class.getName(),
                        "spring.kafka.consumer.properties.spring.deserializer.value.delegate.class="
                                + Shouting.class.getName(),
                        "spring.kafka.producer.value-serializer=" + Bracketing.class.getName(),
                        "spring.kafka.producer.transaction-id-prefix=tx-")
                .start(PublishingTest.Relay.class);

        app.awaitNoLag();
        assertThat(app.topics.readValues(app.out)).containsExactly("[A]");
        assertThat(app.topics.readValues(app.dlt)).containsExactly("garbage");
        assertThat(app.topics.read(app.dlt).get(0).headers())
                .extracting(Header::key)
                .contains("type")
                .doesNotContain(KafkaUtils.VALUE_DESERIALIZER_EXCEPTION_HEADER);
        assertThat(replica.status().skippedNulls("in")).isZero();
    }

    static class Registry {
        final AtomicInteger refusals = new AtomicInteger();
        volatile boolean up;
    }

    /** Made by Spring, so it can take beans. */
    static class RegistryDeserializer implements Deserializer<String> {
        private final Registry registry;

        RegistryDeserializer(Registry registry) {
            this.registry = registry;
        }

        @Override
        public String deserialize(String topic, byte[] data) {
            String text = new String(data, UTF_8);
            if (text.equals("new schema") && !registry.up) {
                registry.refusals.incrementAndGet();
                throw new SerializationException(
                        "Error retrieving the schema", new ConnectException("Connection refused"));
            }
            return text;
        }
    }

    @Spout(name = "in", topics = "${in}", valueDeserializer = RegistryDeserializer.class)
    static class RegistrySpout extends Probe.TextSpout {}

    @BrokerTest
    void aSchemaRegistryThatIsDownIsAnOutageInWhichTheKeyWaitsAndOthersPass() {
        app.partitions(1)
                .topics
                .sendAll(List.of(
                        Topics.record(app.in, "k", "new schema"),
                        Topics.record(app.in, "k", "later"),
                        Topics.record(app.in, "j", "other")));
        App.Replica replica = app.start(Registry.class, RegistrySpout.class, Probe.ProbeBolt.class);
        Registry registry = replica.context().getBean(Registry.class);

        eventually().until(() -> registry.refusals.get() > 10);
        registry.up = true;

        app.awaitNoLag();
        assertThat(replica.probe().values()).containsExactly("other", "new schema", "later");
        assertThat(app.topics.read(app.dlt)).isEmpty();
    }

    /** As a registry's client reports an HTTP error. */
    static class RestClientException extends Exception {
        private static final long serialVersionUID = 1L;
        private final int status;

        RestClientException(int status) {
            this.status = status;
        }

        public int getStatus() {
            return status;
        }
    }

    /** Meets each of a registry's outages once, and knows no schema for the text "unknown". */
    static class TroubledSerde implements Deserializer<String>, Serializer<String> {
        private final Queue<RuntimeException> failures = new ArrayDeque<>(List.of(
                new SerializationException("schema", new RestClientException(401)),
                new SerializationException("schema", new RestClientException(403)),
                new SerializationException("schema", new RestClientException(500)),
                new SerializationException("schema", new SSLHandshakeException("The certificate has expired")),
                new InvalidConfigurationException("Unauthorized; error code: 401"),
                new AuthenticationException("Unauthorized"),
                new AuthorizationException("Forbidden")));

        private String lookUp(String text) {
            if (text.equals("unknown")) {
                throw new SerializationException("schema", new RestClientException(404));
            }
            if (!failures.isEmpty()) {
                throw failures.remove();
            }
            return text;
        }

        @Override
        public String deserialize(String topic, byte[] data) {
            return lookUp(new String(data, UTF_8));
        }

        @Override
        public byte[] serialize(String topic, String text) {
            return lookUp(text).getBytes(UTF_8);
        }

        @Override
        public void configure(Map<String, ?> config, boolean isKey) {}

        @Override
        public void close() {}
    }

    @Spout(name = "in", topics = "${in}", valueDeserializer = TroubledSerde.class)
    @Publish(topic = "${out}", serializer = TroubledSerde.class)
    @RetryPolicy(attempts = 1, backoff = "1ms")
    static class TroubledSpout extends Probe.TextSpout {}

    @BrokerTest
    void aRegistryThatRefusesOrFailsIsAnOutageButAnUnknownSchemaIsNot() {
        app.partitions(1)
                .topics
                .sendAll(List.of(Topics.record(app.in, "k", "good"), Topics.record(app.in, "k", "unknown")));

        app.start(TroubledSpout.class);

        app.awaitNoLag();
        assertThat(app.topics.read(app.dlt))
                .extracting(letter -> new String(letter.value(), UTF_8))
                .containsExactly("unknown");
        assertThat(app.topics.read(app.out))
                .extracting(sent -> new String(sent.value(), UTF_8))
                .containsExactly("good");
    }

    @BrokerTest
    void keysAreTextUnlessTheyAreBinaryAndThenDifferentOnesStayDifferent() {
        app.partitions(1);
        Arrays.asList("Zoë".getBytes(UTF_8), new byte[] {-1}, new byte[] {-2}, null)
                .forEach(key -> app.topics.send(new ProducerRecord<>(app.in, key, new byte[0])));

        Probe probe = app.start(Probe.BEANS).probe();

        probe.awaitValues("", "", "", "");
        assertThat(probe.seen).extracting(Tuple::key).containsExactly("Zoë", new byte[] {-1}, new byte[] {-2}, null);
    }

    enum Side {
        BUY
    }

    @Spout(name = "in", topics = "${in}")
    @Publish(topic = "${out}")
    static class RecordSpout {
        @Read
        String read(ConsumerRecord<Side, List<PublishingTest.Order>> record) {
            return record.key().name() + "@" + record.offset() + " " + record.value();
        }
    }

    @BrokerTest
    void aConsumerRecordIsDecodedByItsTypeArgumentsAndMayHoldNull() {
        app.partitions(1)
                .topics
                .sendAll(List.of(
                        Topics.record(app.in, "BUY", "[{\"id\":\"a\",\"amount\":1}]"),
                        Topics.record(app.in, "BUY", null),
                        Topics.record(app.in, "SELL", "[]")));

        app.start(RecordSpout.class);

        app.awaitNoLag();
        assertThat(app.topics.readValues(app.out)).containsExactly("BUY@0 [Order[id=a, amount=1]]", "BUY@1 null");
        assertThat(app.topics.read(app.out).get(0).key()).asString(UTF_8).isEqualTo("BUY");
        assertThat(app.topics.readValues(app.dlt)).containsExactly("[]");
    }
}
