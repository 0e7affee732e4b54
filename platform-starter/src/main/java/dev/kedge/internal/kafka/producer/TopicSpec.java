package dev.kedge.internal.kafka.producer;

import dev.kedge.internal.kafka.Subscription;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A topic that Kedge writes to, and how to create it if it is missing.
 *
 * @param partitions null for {@code kedge.kafka.topic-partitions}
 * @param holdsRecordsOf a topic whose largest record, with more headers, must fit in this one
 */
public record TopicSpec(
        String name,
        Use use,
        @Nullable Integer partitions,
        Map<String, String> configs,
        @Nullable String holdsRecordsOf) {

    public enum Use {
        PUBLISHED,
        DEAD_LETTERS,
        /** A hop or a replay topic, whose records are still on their way through the topology. */
        INTERNAL
    }

    /** An internal topic. */
    public TopicSpec(
            String name, @Nullable Integer partitions, Map<String, String> configs, @Nullable String holdsRecordsOf) {
        this(name, Use.INTERNAL, partitions, configs, holdsRecordsOf);
    }

    public static TopicSpec plain(String name) {
        return new TopicSpec(name, Use.PUBLISHED, null, Map.of(), null);
    }

    /** For the letters of trees that have no source record. */
    public static TopicSpec deadLetters(String name) {
        return new TopicSpec(name, Use.DEAD_LETTERS, null, Map.of(), null);
    }

    public static TopicSpec deadLettersOf(String topic) {
        return new TopicSpec(Subscription.deadLetterTopicOf(topic), Use.DEAD_LETTERS, null, Map.of(), topic);
    }
}
