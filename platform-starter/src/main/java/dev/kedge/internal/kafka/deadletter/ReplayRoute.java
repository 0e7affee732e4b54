package dev.kedge.internal.kafka.deadletter;

import dev.kedge.internal.kafka.Connections;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.TopicPattern;
import dev.kedge.internal.kafka.producer.TopicSpec;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Where a replay takes dead letters from, and what it writes for them.
 *
 * @param producer properties that win over the application's
 */
public record ReplayRoute(List<String> from, TopicSpec to, Map<String, Object> producer, Copier copier) {

    @FunctionalInterface
    public interface Copier {
        /** Null for a letter whose bytes are damaged. */
        @Nullable
        ProducerRecord<byte[], byte[]> copy(ConsumerRecord<byte[], byte[]> letter);
    }

    /** From the dead-letter topics of an application's spout to its replay topic. For a pattern, it asks the broker. */
    public static ReplayRoute of(Subscription spout, Connections connections) {
        TopicPattern pattern = spout.pattern();
        List<String> from = pattern == null
                ? spout.topics().stream().map(Subscription::deadLetterTopicOf).toList()
                : pattern.deadLetterTopics(connections.readingAdmin());
        String topic = Objects.requireNonNull(spout.replayTopic());
        return new ReplayRoute(
                from,
                new TopicSpec(topic, 1, Map.of(), from.isEmpty() ? null : from.get(0)),
                DeadLetterWriter.COMPRESSED,
                letter -> new ProducerRecord<>(
                        topic, null, letter.key(), letter.value(), DeadLetterFormat.replayHeaders(letter)));
    }
}
