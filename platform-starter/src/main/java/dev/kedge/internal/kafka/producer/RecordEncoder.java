package dev.kedge.internal.kafka.producer;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.graph.Fields;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.kafka.BaggageHeaders;
import dev.kedge.internal.kafka.Codecs;
import dev.kedge.internal.kafka.KeyFormat;
import dev.kedge.internal.spi.OutboundRecord;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.kafka.support.JsonKafkaHeaderMapper;
import org.springframework.kafka.support.KafkaHeaderMapper;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.util.function.SingletonSupplier;

/** Turns the tuples of one {@code @Publish} into records, for one task. A {@link Message} is written as a template would. */
public final class RecordEncoder {

    private static final SingletonSupplier<KafkaHeaderMapper> HEADERS =
            SingletonSupplier.of(JsonKafkaHeaderMapper::new);

    private static final String ID_HEADER = "kedge-tuple-id";

    private final String topic;
    private final Fields.@Nullable Field keyField;
    private final Codecs.Encoder keys;
    private final Codecs.Encoder values;
    private final @Nullable Function<Delivery, String> ids;

    /** False if the annotation's serializer takes whole messages. */
    private final boolean unwraps;

    /**
     * @param keyField null for the tuple's key
     * @param ids gives the value of the id header; null to write none
     */
    public RecordEncoder(
            String topic,
            Stream stream,
            @Nullable String keyField,
            KeyFormat keyFormat,
            @Nullable Class<?> serializer,
            Codecs codecs,
            @Nullable Function<Delivery, String> ids) {
        this.topic = topic;
        this.ids = ids;
        this.keyField = keyField == null ? null : stream.fields().get(keyField);
        this.unwraps = serializer == null
                || !Message.class.isAssignableFrom(ResolvableType.forClass(Serializer.class, serializer)
                        .getGeneric()
                        .toClass());
        this.keys = keyFormat.before(codecs.keyEncoder());
        this.values = codecs.valueEncoder(serializer, unwraps ? payloadsOf(stream) : stream);
    }

    private static Stream payloadsOf(Stream stream) {
        if (!Message.class.isAssignableFrom(stream.type())) {
            return stream;
        }
        ResolvableType payload =
                ResolvableType.forType(stream.genericType()).as(Message.class).getGeneric();
        return new Stream(stream.name(), payload.toClass(), payload.toClass(), Fields.ofValues(List.of()));
    }

    public ProducerRecord<byte[], byte[]> encode(Delivery tuple) {
        Object value = tuple.payload();
        Object key = keyField == null ? tuple.key() : keyField.read(value);
        Headers headers = BaggageHeaders.of(tuple.baggage());
        if (ids != null) {
            headers.add(ID_HEADER, ids.apply(tuple).getBytes(StandardCharsets.UTF_8));
        }
        if (!(unwraps && value instanceof Message<?> message)) {
            return record(null, key, value, headers);
        }
        MessageHeaders given = message.getHeaders();
        requireNoRoute(given);
        Headers all = headersOf(given);
        // A message that was built from the one that was read has that record's id, trace and annotations.
        for (Header header : headers) {
            all.remove(header.key()).add(header);
        }
        return record(
                given.get(KafkaHeaders.TIMESTAMP, Long.class),
                given.containsKey(KafkaHeaders.KEY) ? given.get(KafkaHeaders.KEY) : key,
                message.getPayload(),
                all);
    }

    /** As {@link #encode}, in the form that an outbox keeps. */
    public OutboundRecord outbound(Delivery tuple) {
        ProducerRecord<byte[], byte[]> record = encode(tuple);
        Header[] headers = record.headers().toArray();
        return new OutboundRecord(
                record.timestamp(),
                record.key(),
                record.value(),
                headers.length == 0
                        ? List.of()
                        : Arrays.stream(headers)
                                .map(header -> new OutboundRecord.Header(header.key(), header.value()))
                                .toList());
    }

    /** As Spring Kafka's default mapper writes them. */
    public static Headers headersOf(MessageHeaders given) {
        Headers headers = new RecordHeaders();
        HEADERS.obtain().fromHeaders(given, headers);
        return headers;
    }

    private void requireNoRoute(MessageHeaders given) {
        Object asked = given.get(KafkaHeaders.TOPIC);
        Object name = asked instanceof byte[] bytes ? new String(bytes, StandardCharsets.UTF_8) : asked;
        if (name != null && !name.equals(topic)) {
            throw new NonRetryableException(
                    "The message names the topic '%s', but its stream is published to '%s'. Give each topic a stream and a @Publish"
                            .formatted(name, topic));
        }
        if (given.containsKey(KafkaHeaders.PARTITION)) {
            throw new NonRetryableException(
                    "The message names a partition of '%s', but its key chooses that. Remove the header %s"
                            .formatted(topic, KafkaHeaders.PARTITION));
        }
    }

    private ProducerRecord<byte[], byte[]> record(
            @Nullable Long timestamp, @Nullable Object key, Object value, Headers headers) {
        byte[] keyBytes = key == null ? null : keys.encode(topic, headers, key);
        byte[] valueBytes = value instanceof KafkaNull ? null : values.encode(topic, headers, value);
        return new ProducerRecord<>(topic, null, timestamp, keyBytes, valueBytes, headers);
    }
}
