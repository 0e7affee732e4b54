package dev.kedge.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.InvalidTopologyException;
import dev.kedge.Letter;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import dev.kedge.internal.spi.Warnings;
import dev.kedge.testbed.Topics;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.assertj.core.api.SoftAssertions;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.KafkaListenerConfigurer;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.converter.JacksonJsonMessageConverter;
import org.springframework.kafka.support.converter.RecordMessageConverter;
import org.springframework.kafka.support.mapping.DefaultJacksonJavaTypeMapper;
import org.springframework.kafka.support.mapping.JacksonJavaTypeMapper;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import org.springframework.kafka.support.serializer.JacksonJsonSerializer;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.util.backoff.FixedBackOff;
import org.springframework.validation.beanvalidation.LocalValidatorFactoryBean;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** Gives the same records to listeners and to spouts of one application. Each record's key is the name of its case. */
class ListenerParityTest extends OnABroker {

    private static final String ALIKE = "alike";
    private static final String ONLY_SPOUT = "only the spout";

    /** A name, a value, and who reads it or else the cause that the spout's dead letter must name. */
    private static final String FORMS = """
            spring, dates as numbers | {"id":"a","time":1893456000.123456789,"day":[2030,1,31]}                 | alike
            debezium, unwrapped      | {"id":"a","paid":1,"day":21945,"price":"12.10","__deleted":"false"}      | alike
            debezium, zoned time     | {"id":"a","time":"2030-01-01T00:00:00.123456Z"}                          | alike
            debezium, microseconds   | {"id":"a","time":1893456000000000}                                       | epoch microseconds
            connect, no schema       | {"id":"a","amount":41,"paid":false,"price":12.1}                         | alike
            connect, timestamp       | {"id":"a","time":1893456000000}                                          | epoch milliseconds
            connect, with schema     | {"schema":{"type":"struct"},"payload":{"id":"a"}}                        | alike
            python, json.dumps       | {"id": "Zo\\u00eb", "amount": 10.0, "time": 1893456000.25, "paid": true} | alike
            python, isoformat        | {"id": "a", "time": "2030-01-01T00:00:00.123456+00:00"}                  | alike
            python, str              | {"id": "a", "time": "2030-01-01 00:00:00+00:00"}                         | only the spout
            python, naive            | {"id": "a", "time": "2030-01-01T00:00:00"}                               | has no offset
            python, pandas           | {"id": "a", "time": 1893456000000.0}                                     | epoch milliseconds
            python, csv              | {"id": "a", "amount": "", "paid": "True", "time": ""}                    | alike
            python, a fraction       | {"id": "a", "amount": 10.5}                                              | has a fraction
            node, dates              | {"id":"a","time":"2030-01-01T00:00:00.000Z","day":"2030-01-31T00:00:00.000Z"} | alike
            node, a local midnight   | {"id":"a","day":"2030-01-30T23:00:00.000Z"}                              | time of day would be lost
            node, bigint             | {"id":7,"amount":"9007199254740993"}                                     | alike
            node, exponent           | {"id":"a","amount":1e+21}                                                | out of range
            go, nanoseconds          | {"id":"\\u003ca\\u003e","time":"2030-01-01T02:00:00.123456789+02:00"}    | alike
            go, zero time            | {"id":"a","time":"0001-01-01T00:00:00Z","status":null}                   | alike
            go, UnixNano             | {"id":"a","time":1893456000000000000}                                    | epoch nanoseconds
            go, uint64               | {"id":"a","amount":18446744073709551615}                                 | out of range
            .net, web defaults       | {"id":"a","day":"2030-01-31T00:00:00","time":"2030-01-01T00:00:00.1234567+01:00"} | alike
            .net, enum               | {"id":"a","status":1}                                                    | alike
            .net, pascal case        | {"Id":"a","Amount":1}                                                    | alike
            a flag that is no flag   | {"id":"a","paid":2}                                                      | only 0 and 1
            a name twice             | {"id":"a","id":"a"}                                                      | alike
            two values of a name     | {"id":"a","id":"b"}                                                      | two different values
            """;

    enum Status {
        OPEN,
        PAID
    }

    record Order(
            String id,
            @Positive Long amount,
            Boolean paid,
            Instant time,
            LocalDate day,
            BigDecimal price,
            Status status) {}

    record Seen(String reader, @Nullable Object value) {}

    @Bolt("journal")
    static class JournalBolt {
        private final Journal journal;

        JournalBolt(Journal journal) {
            this.journal = journal;
        }

        @Input(from = "in")
        void take(Seen seen, Tuple tuple) {
            journal.spouts.put(tuple.key() + " / " + seen.reader(), Optional.ofNullable(seen.value()));
        }
    }

    @Bolt("shapes-journal")
    static class ShapesBolt {
        private final JournalBolt journal;

        ShapesBolt(Journal journal) {
            this.journal = new JournalBolt(journal);
        }

        @Input(from = "optional")
        @Input(from = "valid")
        @Input(from = "message")
        void take(Seen seen, Tuple tuple) {
            journal.take(seen, tuple);
        }
    }

    /** What each side has read, by "case / reader". */
    static class Journal {
        final Map<String, Optional<Object>> listeners = new ConcurrentHashMap<>();
        final Map<String, Optional<Object>> spouts = new ConcurrentHashMap<>();

        void heard(String key, String reader, @Nullable Object value) {
            listeners.put(key + " / " + reader, Optional.ofNullable(value));
        }

        @Bean
        static CommonErrorHandler skipping() {
            return new DefaultErrorHandler((record, failure) -> {}, new FixedBackOff(0, 0));
        }
    }

    static class Listeners {
        private final Journal journal;

        Listeners(Journal journal) {
            this.journal = journal;
        }

        @Bean
        static RecordMessageConverter converter(JsonMapper mapper) {
            return new JacksonJsonMessageConverter(mapper);
        }

        @Bean
        static LocalValidatorFactoryBean validator() {
            return new LocalValidatorFactoryBean();
        }

        @Bean
        static KafkaListenerConfigurer validating(LocalValidatorFactoryBean validator) {
            return registrar -> registrar.setValidator(validator);
        }

        @KafkaListener(topics = "${in}", groupId = "${in}.in")
        void plain(Order order, @Header(KafkaHeaders.RECEIVED_KEY) String key) {
            journal.heard(key, "in", order);
        }

        @KafkaListener(topics = "${out}", groupId = "${in}.optional")
        void optional(@Payload(required = false) Optional<Order> order, @Header(KafkaHeaders.RECEIVED_KEY) String key) {
            journal.heard(key, "optional", order);
        }

        @KafkaListener(topics = "${out}", groupId = "${in}.valid")
        void valid(@Payload(required = false) @Valid Order order, @Header(KafkaHeaders.RECEIVED_KEY) String key) {
            journal.heard(key, "valid", order);
        }

        @KafkaListener(topics = "${out}", groupId = "${in}.message")
        void message(Message<Order> message, @Header("tenant") String tenant, @Header("version") int version) {
            journal.heard(
                    (String) message.getHeaders().get(KafkaHeaders.RECEIVED_KEY),
                    "message",
                    partsOf(message, tenant, version));
        }
    }

    private static List<Object> partsOf(Message<Order> message, String tenant, int version) {
        return Arrays.asList(message.getPayload(), message.getHeaders().get(KafkaHeaders.OFFSET), tenant, version);
    }

    @Spout(name = "in", topics = "${in}")
    static class PlainSpout {
        @Read
        Seen read(Order order) {
            return new Seen("in", order);
        }
    }

    @Spout(name = "optional", topics = "${out}")
    static class OptionalSpout {
        @Read
        Seen read(Optional<Order> order) {
            return new Seen("optional", order);
        }
    }

    @Spout(name = "valid", topics = "${out}")
    static class ValidSpout {
        @Read
        Seen read(@Payload(required = false) @Valid Order order) {
            return new Seen("valid", order);
        }
    }

    @Spout(name = "message", topics = "${out}")
    static class MessageSpout {
        @Read
        Seen read(@Header("tenant") String tenant, Message<Order> message, @Header("version") int version) {
            return new Seen("message", partsOf(message, tenant, version));
        }
    }

    private App.Replica start(Class<?>... beans) {
        return app.with("spring.kafka.consumer.auto-offset-reset=earliest", "spring.kafka.listener.poll-timeout=100ms")
                .start(beans);
    }

    private void awaitBoth(String topic, String... readers) {
        for (String reader : readers) {
            App.eventually()
                    .until(() -> app.topics.lag(app.in + "." + reader, topic) == 0
                            && app.topics.lag(app.name + "." + reader, topic) == 0);
        }
    }

    private static Map<Object, String> causes(App.Replica replica, String spout) {
        try (Stream<Letter> letters = replica.operations().deadLetters(spout)) {
            return letters.collect(Collectors.toMap(Letter::key, Letter::error));
        }
    }

    private static ProducerRecord<byte[], byte[]> bySpring(String topic, String key, Object value, JsonMapper mapper) {
        RecordHeaders headers = new RecordHeaders();
        try (JacksonJsonSerializer<Object> serializer = new JacksonJsonSerializer<>(mapper)) {
            return new ProducerRecord<>(
                    topic, 0, key.getBytes(UTF_8), serializer.serialize(topic, headers, value), headers);
        }
    }

    private ProducerRecord<byte[], byte[]> withHeaders(String key, @Nullable String value) {
        ProducerRecord<byte[], byte[]> record = Topics.record(app.out, key, value);
        record.headers()
                .add("tenant", "eu".getBytes(UTF_8))
                .add("version", ByteBuffer.allocate(4).putInt(300).array());
        return record;
    }

    @BrokerTest
    void whatAListenerReadsWithoutLossASpoutReadsAlikeAndTheRestIsADeadLetterWithItsCause() {
        List<List<String>> forms = FORMS.lines()
                .map(line -> Arrays.stream(line.split("\\|")).map(String::strip).toList())
                .toList();
        Order order = new Order("a", 1L, true, Instant.now(), LocalDate.EPOCH, new BigDecimal("12.10"), Status.PAID);
        app.partitions(1).topics.create(app.out, 1);
        app.topics.send(bySpring(app.in, "spring", order, JsonMapper.shared()));
        app.topics.sendAll(forms.stream()
                .map(form -> Topics.record(app.in, form.get(0), form.get(1)))
                .toList());
        app.topics.send(new ProducerRecord<>(app.in, "registry".getBytes(UTF_8), new byte[] {0, 0, 0, 0, 41, 2, 'a'}));
        app.topics.sendAll(List.of(
                withHeaders("good", "{\"amount\":1}"),
                withHeaders("invalid", "{\"amount\":-1}"),
                withHeaders("tombstone", null),
                Topics.record(app.out, "bare", "{\"amount\":2}")));

        App.Replica replica = start(
                Journal.class,
                Listeners.class,
                JournalBolt.class,
                ShapesBolt.class,
                PlainSpout.class,
                OptionalSpout.class,
                ValidSpout.class,
                MessageSpout.class);
        awaitBoth(app.in, "in");
        awaitBoth(app.out, "optional", "valid", "message");

        Journal journal = replica.context().getBean(Journal.class);
        Map<Object, String> causes = causes(replica, "in");
        SoftAssertions each = new SoftAssertions();
        for (List<String> form : forms) {
            String name = form.get(0);
            Optional<Object> heard = journal.listeners.get(name + " / in");
            Optional<Object> read = journal.spouts.get(name + " / in");
            switch (form.get(2)) {
                case ALIKE ->
                    each.assertThat(read)
                            .as("%s: %s", name, causes.get(name))
                            .isNotNull()
                            .isEqualTo(heard);
                case ONLY_SPOUT ->
                    each.assertThat(heard == null && read != null).as(name).isTrue();
                default ->
                    each.assertThat(read == null ? causes.get(name) : "read as " + read)
                            .as(name)
                            .contains(form.get(2));
            }
        }
        each.assertThat(List.of(journal.listeners, journal.spouts))
                .allMatch(side -> Optional.of(order).equals(side.get("spring / in")));
        each.assertThat(causes.get("registry")).contains("schema registry", "schema id 41", "valueDeserializer");

        journal.listeners.keySet().removeIf(name -> name.endsWith(" / in"));
        journal.spouts.keySet().removeIf(name -> name.endsWith(" / in"));
        each.assertThat(journal.spouts).isEqualTo(journal.listeners).hasSize(9);
        each.assertThat(causes(replica, "valid"))
                .containsOnlyKeys("invalid")
                .extractingByKey("invalid")
                .asString()
                .contains("not valid: 'amount'");
        each.assertThat(causes(replica, "message"))
                .containsOnlyKeys("bare")
                .extractingByKey("bare")
                .asString()
                .contains("'tenant'");
        each.assertThat(replica.context().getBean(Warnings.class).troubles())
                .hasSize(3)
                .anyMatch(warning -> warning.contains("pass over the application's RecordMessageConverter"))
                .anyMatch(warning -> warning.contains("PlainSpout#read") && warning.contains("Kafka Connect envelope"))
                .anyMatch(warning -> warning.contains("number for the enum Status"));
        each.assertAll();
    }

    sealed interface Event {}

    record Opened(String orderId, long totalCents) implements Event {}

    record Closed(String orderId) implements Event {}

    private static final JsonMapper SNAKE = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .build();

    static class EventListeners {
        private final Journal journal;

        EventListeners(Journal journal) {
            this.journal = journal;
        }

        @Bean
        static RecordMessageConverter converter() {
            DefaultJacksonJavaTypeMapper types = new DefaultJacksonJavaTypeMapper();
            types.setTypePrecedence(JacksonJavaTypeMapper.TypePrecedence.TYPE_ID);
            types.addTrustedPackages(Event.class.getPackageName());
            JacksonJsonMessageConverter converter = new JacksonJsonMessageConverter(SNAKE);
            converter.setTypeMapper(types);
            return converter;
        }

        @KafkaListener(topics = "${in}", groupId = "${in}.in")
        void event(Event event, @Header(KafkaHeaders.RECEIVED_KEY) String key) {
            journal.heard(key, "in", event);
        }
    }

    @Spout(name = "in", topics = "${in}")
    static class EventSpout {
        @Read
        Seen read(Event event) {
            return new Seen("in", event);
        }
    }

    @BrokerTest
    void aConverterThatIsFollowedGivesItsNamingAndItsTypesBehindAnErrorHandlingDeserializer() {
        ProducerRecord<byte[], byte[]> fraction = Topics.record(app.in, "fraction", "{\"total_cents\":10.5}");
        fraction.headers().add("__TypeId__", Opened.class.getName().getBytes(UTF_8));
        app.partitions(1)
                .topics
                .sendAll(List.of(
                        bySpring(app.in, "opened", new Opened("a", 100), SNAKE),
                        bySpring(app.in, "closed", new Closed("a"), SNAKE),
                        bySpring(app.in, "another type", new Seen("a", 1), SNAKE),
                        fraction));
        app.with(
                "kedge.kafka.follow-listener-settings=true",
                "spring.kafka.consumer.value-deserializer=" + ErrorHandlingDeserializer.class.getName(),
                "spring.kafka.consumer.properties.spring.deserializer.value.delegate.class="
                        + StringDeserializer.class.getName());

        App.Replica replica = start(Journal.class, EventListeners.class, JournalBolt.class, EventSpout.class);
        awaitBoth(app.in, "in");

        Journal journal = replica.context().getBean(Journal.class);
        assertThat(journal.listeners.remove("fraction / in")).contains(new Opened(null, 10));
        assertThat(journal.spouts)
                .isEqualTo(journal.listeners)
                .isEqualTo(Map.of(
                        "opened / in", Optional.of(new Opened("a", 100)), "closed / in", Optional.of(new Closed("a"))));
        assertThat(causes(replica, "in"))
                .hasEntrySatisfying("fraction", cause -> assertThat(cause).contains("has a fraction"))
                .hasEntrySatisfying("another type", cause -> assertThat(cause).contains("type id names"));
        assertThat(replica.context().getBean(Warnings.class).troubles()).isEmpty();
    }

    @BrokerTest
    void aSpoutWhoseTypeNothingCouldBuildStopsStartUp() {
        assertThatThrownBy(() -> start(EventSpout.class))
                .rootCause()
                .isInstanceOf(InvalidTopologyException.class)
                .hasMessageContaining("EventSpout#read: no record's value could be read");
    }
}
