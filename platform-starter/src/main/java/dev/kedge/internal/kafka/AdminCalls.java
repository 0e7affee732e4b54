package dev.kedge.internal.kafka;

import dev.kedge.internal.spi.TroubleLog;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Questions to the broker, waited for. A failure is thrown as Kafka's own exception. */
public final class AdminCalls {

    private AdminCalls() {}

    /** Kafka's clients end each request by themselves, at their timeouts. */
    public static <T> T await(Future<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Null if there is no such topic. */
    public static @Nullable TopicDescription describe(Admin admin, String topic) {
        return describe(admin, List.of(topic)).get(topic);
    }

    /** Those of the topics that exist. */
    public static Map<String, TopicDescription> describe(Admin admin, Collection<String> topics) {
        Map<String, TopicDescription> found = new HashMap<>();
        admin.describeTopics(topics).topicNameValues().forEach((topic, answer) -> {
            try {
                found.put(topic, await(answer));
            } catch (UnknownTopicOrPartitionException e) {
                // It is left out.
            }
        });
        return found;
    }

    public static List<TopicPartition> partitionsOf(Collection<TopicDescription> topics) {
        return topics.stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(each -> new TopicPartition(topic.name(), each.partition())))
                .toList();
    }

    /** A topic that does not exist has none. */
    public static List<TopicPartition> partitionsOf(Consumer<?, ?> consumer, List<String> topics, Duration patience) {
        return topics.stream()
                .flatMap(topic -> consumer.partitionsFor(topic, patience).stream())
                .map(info -> new TopicPartition(info.topic(), info.partition()))
                .toList();
    }

    /** Empty if the topic is missing, or its configuration may not be read. */
    public static Map<String, String> configOf(Logins logins, String topic) {
        List<ConfigResource> resource = List.of(new ConfigResource(ConfigResource.Type.TOPIC, topic));
        try {
            return logins.ask(admin -> await(admin.describeConfigs(resource).all())).values().stream()
                    .flatMap(config -> config.entries().stream())
                    .filter(entry -> entry.value() != null)
                    .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
        } catch (UnknownTopicOrPartitionException | AuthorizationException | UnsupportedVersionException e) {
            return Map.of();
        }
    }

    public static Map<TopicPartition, Long> offsets(
            Admin admin, Collection<TopicPartition> partitions, OffsetSpec which) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        if (!partitions.isEmpty()) {
            await(admin.listOffsets(partitions.stream().collect(Collectors.toMap(each -> each, each -> which)))
                            .all())
                    .forEach((partition, answer) -> offsets.put(partition, answer.offset()));
        }
        return offsets;
    }

    /** A group that does not exist has none. */
    public static List<MemberDescription> membersOf(Admin admin, String group) {
        try {
            return await(admin.describeConsumerGroups(List.of(group)).all()).values().stream()
                    .flatMap(description -> description.members().stream())
                    .toList();
        } catch (GroupIdNotFoundException e) {
            return List.of();
        }
    }

    /** Whether the group has committed in any of the topics. */
    public static boolean hasOffsets(Admin admin, String group, Predicate<String> topics) {
        try {
            return await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()).entrySet().stream()
                    .anyMatch(commit -> commit.getValue() != null
                            && topics.test(commit.getKey().topic()));
        } catch (AuthorizationException | GroupIdNotFoundException e) {
            // An application with no rights to the group has not committed in it.
            return false;
        }
    }

    /** Raises the trouble of a question that failed, which may mean that there is no broker. */
    public static void report(
            TroubleLog troubles, Object owner, String servers, String question, RuntimeException cause) {
        if (isSilence(cause)) {
            troubles.raiseUnreachable(owner, "Kafka at " + servers);
        } else {
            troubles.raise(owner, "Kafka at " + servers + " could not be asked " + question, cause);
        }
    }

    /** A client cannot even be made while the broker's name does not resolve. */
    public static boolean isSilence(RuntimeException failure) {
        return failure instanceof TimeoutException
                || String.valueOf(NestedExceptionUtils.getMostSpecificCause(failure)
                                .getMessage())
                        .startsWith("No resolvable bootstrap urls");
    }
}
