package dev.kedge.internal.kafka;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the tasks of one spout read.
 *
 * @param storedName what its consumers are called, which is how the replicas of all releases know each other
 * @param groupId null for a broadcast spout, whose tasks read the topics from the start and commit nothing
 * @param replayTopic where its dead letters come back from; it is read from the time that it exists
 * @param ordersByPartition whether a record whose reading is retried holds up its whole partition, not only its Kafka key
 * @param overrides consumer properties that win over the application's
 */
public record Subscription(
        String spout,
        String storedName,
        int tasks,
        List<String> topics,
        @Nullable String groupId,
        @Nullable String replayTopic,
        boolean ordersByPartition,
        Map<String, Object> overrides) {

    private static final String DEAD_LETTERS = "-dlt";

    /** Of a spout that has always had this name. */
    public Subscription(
            String spout,
            int tasks,
            List<String> topics,
            @Nullable String groupId,
            @Nullable String replayTopic,
            boolean ordersByPartition,
            Map<String, Object> overrides) {
        this(spout, spout, tasks, topics, groupId, replayTopic, ordersByPartition, overrides);
    }

    public static String deadLetterTopicOf(String topic) {
        return topic + DEAD_LETTERS;
    }

    public List<String> deadLetterTopics() {
        return topics.stream().map(Subscription::deadLetterTopicOf).toList();
    }
}
