package dev.kedge.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.testbed.Topics;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads all that the example has published as a {@code read_committed} consumer sees it, and checks each record's form on the way. */
record Outputs(Topics topics) {
    private static final Map<String, String> TOPIC_OF_TYPE = Map.of("ORDER", Event.ORDERS, "REFUND", Event.REFUNDS);

    /** A dead letter, by the topic that it came from. */
    record Letter(String topic, String key, String value) {}

    /** Each of the workload's payments, as the event that it must have come from. */
    List<Event> payments() {
        return allPayments().stream()
                .filter(payment -> !payment.merchantId().equals(Traffic.HARNESS))
                .toList();
    }

    /** With those of the harness's own events. Each key's are in order. */
    List<Event> allPayments() {
        return topics.read("payments").stream().map(Outputs::payment).toList();
    }

    /** Every record that was sent to the example. Each key's are in order. */
    List<Event> inputs() {
        return Stream.of(Event.ORDERS, Event.REFUNDS)
                .flatMap(topic -> topics.read(topic).stream()
                        .map(record -> event(topic, JsonMapper.shared().readTree(record.value()))))
                .toList();
    }

    List<Letter> deadLetters() {
        return Stream.of(Event.ORDERS, Event.REFUNDS)
                .flatMap(topic -> topics.read(topic + "-dlt").stream()
                        .map(record -> new Letter(topic, text(record.key()), text(record.value()))))
                .filter(letter -> !letter.value().contains(Traffic.HARNESS))
                .toList();
    }

    List<Window> windows() {
        return topics.read("gmv").stream()
                .map(record -> {
                    Window window = window(JsonMapper.shared().readTree(record.value()));
                    assertThat(text(record.key())).isEqualTo(window.merchantId());
                    return window;
                })
                .filter(window -> !window.merchantId().equals(Traffic.HARNESS))
                .toList();
    }

    /** Offsets would not do, since aborted records and the ends of transactions have them too. */
    long count(String topic) {
        return topics.read(topic).size();
    }

    static Event event(String topic, JsonNode json) {
        return new Event(
                topic,
                json.required("orderId").stringValue(),
                json.required("merchantId").stringValue(),
                json.required("amount").longValue(),
                Instant.parse(json.required("time").stringValue()));
    }

    static Window window(JsonNode json) {
        Instant start = Instant.parse(json.required("start").stringValue());
        assertThat(Instant.parse(json.required("end").stringValue())).isEqualTo(start.plusSeconds(60));
        return new Window(
                start,
                json.required("merchantId").stringValue(),
                json.required("gmv").longValue(),
                json.required("orders").longValue(),
                json.required("refunds").longValue());
    }

    private static Event payment(ConsumerRecord<byte[], byte[]> record) {
        JsonNode json = JsonMapper.shared().readTree(record.value());
        Event event = event(TOPIC_OF_TYPE.getOrDefault(json.required("type").stringValue(), "an unknown type"), json);
        assertThat(text(record.key())).isEqualTo(event.orderId());
        return event;
    }

    private static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }
}
