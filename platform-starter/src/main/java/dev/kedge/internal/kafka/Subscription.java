package dev.kedge.internal.kafka;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the tasks of one spout read.
 *
 * @param storedName what its consumers are called, which is how the replicas of all releases know each other
 * @param consumerFactory the bean that says which cluster it reads; null for the default
 * @param topics none if it has a pattern
 * @param groupId null for a broadcast spout, whose tasks read the topics from the start and commit nothing
 * @param replayTopic where its dead letters come back from; it is read from the time that it exists
 * @param ordersByPartition whether a record whose reading is retried holds up its whole partition, not only its Kafka key
 * @param overrides consumer properties that win over the application's
 */
public record Subscription(
        String spout,
        String storedName,
        int tasks,
        @Nullable String consumerFactory,
        List<String> topics,
        @Nullable TopicPattern pattern,
        @Nullable String groupId,
        @Nullable String replayTopic,
        boolean ordersByPartition,
        Map<String, Object> overrides) {

    /** Ends the name of a replay topic. */
    public static final String REPLAY = "-replay";

    private static final String DEAD_LETTERS = "-dlt";

    /** Of named topics on the default cluster. */
    public Subscription(
            String spout,
            String storedName,
            int tasks,
            List<String> topics,
            @Nullable String groupId,
            @Nullable String replayTopic,
            boolean ordersByPartition,
            Map<String, Object> overrides) {
        this(spout, storedName, tasks, null, topics, null, groupId, replayTopic, ordersByPartition, overrides);
    }

    /** The same, of a spout that has always had this name. */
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

    public Subscription inGroup(String group) {
        return new Subscription(
                spout,
                storedName,
                tasks,
                consumerFactory,
                topics,
                pattern,
                group,
                replayTopic,
                ordersByPartition,
                overrides);
    }

    /** Whether it is one of the spout's own topics, which its replay topic is not. */
    public boolean reads(String topic) {
        return pattern == null ? topics.contains(topic) : pattern.matches(topic);
    }

    /** Its topics, for a message. */
    public String describe() {
        return pattern == null ? topics.toString() : "the topics that match '" + pattern + "'";
    }

    public static String deadLetterTopicOf(String topic) {
        return topic + DEAD_LETTERS;
    }

    /** The topic whose letters this one would hold. Null if it is no dead-letter topic. */
    public static @Nullable String sourceOfLetters(String topic) {
        return topic.endsWith(DEAD_LETTERS) ? topic.substring(0, topic.length() - DEAD_LETTERS.length()) : null;
    }
}
