package dev.kedge.internal.kafka;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;

/**
 * A spout's {@code topicPattern}. It matches none of the topics that Kedge keeps for itself, whose records would otherwise
 * be read as input: those of dead letters and hops, whichever application's they are, and this one's replay topics.
 */
public record TopicPattern(Pattern regex, KafkaSettings settings) {

    public boolean matches(String topic) {
        return regex.matcher(topic).matches() && !isReserved(topic);
    }

    private boolean isReserved(String topic) {
        return Subscription.sourceOfLetters(topic) != null
                || topic.contains(".__hop.")
                || topic.endsWith(".letters-worked")
                || (topic.startsWith(settings.topicOf("", "")) && topic.endsWith(Subscription.REPLAY));
    }

    /** Asks the broker. */
    public List<String> topics(Admin admin) {
        return list(admin, this::matches);
    }

    /** Asks the broker. Letters may outlast the topic that they came from. */
    public List<String> deadLetterTopics(Admin admin) {
        return list(admin, topic -> {
            String source = Subscription.sourceOfLetters(topic);
            return source != null && matches(source);
        });
    }

    private static List<String> list(Admin admin, Predicate<String> which) {
        return AdminCalls.await(admin.listTopics().names()).stream()
                .filter(which)
                .sorted()
                .toList();
    }

    @Override
    public String toString() {
        return regex.pattern();
    }
}
