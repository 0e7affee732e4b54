package dev.kedge.internal.kafka.deadletter;

import static dev.kedge.internal.kafka.deadletter.Extent.ANSWER;
import static dev.kedge.internal.kafka.deadletter.Extent.POLL;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.Subscription;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The consumer group whose offsets say which of a spout's dead letters have been replayed or discarded. */
public final class ReplayGroup {

    private ReplayGroup() {}

    public static String of(Subscription subscription) {
        return of(String.valueOf(subscription.groupId()));
    }

    public static String of(String spoutsGroup) {
        return spoutsGroup + ".replay";
    }

    /** Those that it has, as a consumer with its id reads them. */
    static Map<TopicPartition, OffsetAndMetadata> commitsIn(List<Extent> partitions, Consumer<?, ?> consumer) {
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>(
                consumer.committed(partitions.stream().map(Extent::partition).collect(Collectors.toSet()), ANSWER));
        commits.values().removeIf(Objects::isNull);
        return commits;
    }

    /**
     * Keeps the broker from forgetting the offsets, by joining the group and committing them again. It takes both: a
     * classic group's offsets expire from when it became empty, and a KIP-848 group's from their commits.
     */
    public static void renew(Subscription subscription, Admin admin, Clients clients) {
        List<String> topics = AdminCalls.await(
                        admin.listConsumerGroupOffsets(of(subscription)).partitionsToOffsetAndMetadata())
                .keySet()
                .stream()
                .map(TopicPartition::topic)
                .distinct()
                .toList();
        if (topics.isEmpty()) {
            return;
        }
        Consumer<byte[], byte[]> consumer = clients.replayConsumer(subscription, of(subscription));
        try {
            consumer.subscribe(topics);
            long deadline = System.nanoTime() + ANSWER.toNanos();
            // It may get no partition while a replay is running, which renews the offsets too.
            while (consumer.assignment().isEmpty() && System.nanoTime() - deadline < 0) {
                consumer.poll(POLL);
            }
            Map<TopicPartition, OffsetAndMetadata> offsets =
                    new HashMap<>(consumer.committed(consumer.assignment(), ANSWER));
            offsets.values().removeIf(Objects::isNull);
            consumer.commitSync(offsets, ANSWER);
        } finally {
            // An interrupted consumer would not leave the group, and the next replay would wait for its session to end.
            boolean interrupted = Thread.interrupted();
            consumer.close();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
