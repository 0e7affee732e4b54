package dev.kedge.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.Origin;
import dev.kedge.internal.binding.KafkaInput;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.kafka.Codecs;
import dev.kedge.internal.kafka.KeyFormat;
import dev.kedge.internal.kafka.producer.RecordEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.MessageHeaders;
import org.springframework.util.Assert;

/** Makes the records that a test sends to one Kafka spout. */
record SentRecords(String spout, KafkaInput input, SliceClients clients) {

    String topicOf(Map<String, ?> headers) {
        Object given = headers.get(KafkaHeaders.TOPIC);
        if (given == null) {
            return input.topics().isEmpty() ? spout : input.topics().get(0);
        }
        String topic = given.toString();
        Pattern pattern = input.topicPattern();
        Assert.isTrue(
                pattern == null
                        ? input.topics().contains(topic)
                        : pattern.matcher(topic).matches(),
                () -> "'%s' does not read the topic '%s'".formatted(spout, topic));
        return topic;
    }

    ConsumerRecord<byte[], byte[]> of(
            Origin origin, @Nullable Object key, @Nullable Object value, Map<String, ?> given, long timestamp) {
        for (String name : List.of(KafkaHeaders.KEY, KafkaHeaders.PARTITION, KafkaHeaders.TIMESTAMP)) {
            Assert.isTrue(!given.containsKey(name), () -> "A test cannot send the header " + name);
        }
        String topic = Objects.requireNonNull(origin.topic());
        Headers headers = RecordEncoder.headersOf(new MessageHeaders(new HashMap<>(given)));
        Codecs.Encoder keys = KeyFormat.of(clients.reading(input), input.keyDeserializer())
                .before(clients.handed().after(clients.sending().keyEncoder()));
        return new ConsumerRecord<>(
                topic,
                origin.partition(),
                origin.offset(),
                timestamp,
                TimestampType.CREATE_TIME,
                ConsumerRecord.NULL_SIZE,
                ConsumerRecord.NULL_SIZE,
                key == null ? null : keys.encode(topic, headers, key),
                value == null ? null : toBytes(topic, headers, value),
                headers,
                Optional.empty());
    }

    private byte @Nullable [] toBytes(String topic, Headers headers, Object value) {
        if (value instanceof String text) {
            return text.getBytes(UTF_8);
        }
        return value instanceof byte[] bytes
                ? bytes
                : clients.handed()
                        .after(clients.sending().valueEncoder(null, Stream.of(topic, value.getClass())))
                        .encode(topic, headers, value);
    }
}
