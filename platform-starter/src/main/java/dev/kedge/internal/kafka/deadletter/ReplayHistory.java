package dev.kedge.internal.kafka.deadletter;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.Logins;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.consumer.TopicIdentity;
import dev.kedge.internal.kafka.deadletter.DeadLetterFormat.Receipt;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * What a spout's replay topic tells of earlier replays, for when the replay group's offsets do not: each copy there
 * names the letter that it was made from. A hop has no such topic. Confined to one call.
 */
final class ReplayHistory {

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration ANSWER = Duration.ofSeconds(15);

    /** Kafka's default for {@code offsets.retention.minutes}, which an application has no right to read. */
    private static final Duration OFFSETS_RETENTION = Duration.ofDays(7);

    private final Subscription subscription;
    private final Clients clients;
    private final Logins logins;
    private final Map<TopicPartition, Long> positions = new HashMap<>();
    private final Map<String, TopicIdentity> identities = new HashMap<>();
    private long untracedUntil = Long.MIN_VALUE;
    private boolean summarized;

    ReplayHistory(Subscription subscription, Clients clients, Logins logins) {
        this.subscription = subscription;
        this.clients = clients;
        this.logins = logins;
    }

    /** The offset after the last letter of this partition that has a copy. */
    OptionalLong positionIn(TopicPartition letters) {
        summarize();
        Long position = positions.get(letters);
        return position == null ? OptionalLong.empty() : OptionalLong.of(position);
    }

    /** A letter that was written by this time may have been replayed and left no trace. */
    long untracedUntil() {
        summarize();
        return untracedUntil;
    }

    /** The offsets of the letters that one call has copied from a partition, from an offset on. */
    Set<Long> copiedBy(long call, TopicPartition letters, long from) {
        Set<Long> offsets = new HashSet<>();
        read((receipt, time) -> {
            if (receipt != null
                    && receipt.call() == call
                    && receipt.partition().equals(letters)
                    && receipt.offset() >= from) {
                offsets.add(receipt.offset());
            }
        });
        return offsets;
    }

    /** That of a dead-letter topic, as this call first saw it. */
    TopicIdentity identityOf(String letters) {
        return identities.computeIfAbsent(
                letters,
                name -> logins.ask(admin -> AdminCalls.describe(admin, List.of(name))).values().stream()
                        .map(TopicIdentity::of)
                        .findFirst()
                        .orElse(new TopicIdentity(null)));
    }

    private void summarize() {
        if (!summarized) {
            summarized = true;
            read((receipt, time) -> {
                if (receipt == null) {
                    untracedUntil = Math.max(untracedUntil, time);
                } else if (!receipt.topic()
                        .differsFrom(identityOf(receipt.partition().topic()))) {
                    positions.merge(receipt.partition(), receipt.offset() + 1, Math::max);
                }
            });
        }
    }

    /** Null stands for copies, made by the time given, that name no letter or are no longer there. */
    private void read(ObjLongConsumer<@Nullable Receipt> visitor) {
        String topic = subscription.replayTopic();
        if (topic == null) {
            visitor.accept(null, System.currentTimeMillis() - OFFSETS_RETENTION.toMillis());
            return;
        }
        try (Consumer<byte[], byte[]> consumer = clients.browsingConsumer(subscription)) {
            List<TopicPartition> partitions = AdminCalls.partitionsOf(consumer, List.of(topic), ANSWER);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions, ANSWER);
            consumer.beginningOffsets(partitions, ANSWER).forEach((partition, start) -> {
                long end = ends.getOrDefault(partition, start);
                if (start < end) {
                    read(consumer, partition, start, end, visitor);
                } else if (start > 0) {
                    visitor.accept(null, System.currentTimeMillis() - leastAgeOfDeleted(topic));
                }
            });
        }
    }

    private static void read(
            Consumer<byte[], byte[]> consumer,
            TopicPartition partition,
            long start,
            long end,
            ObjLongConsumer<@Nullable Receipt> visitor) {
        consumer.assign(List.of(partition));
        consumer.seek(partition, start);
        long movedAt = System.nanoTime();
        boolean afterDeleted = start > 0;
        while (consumer.position(partition, ANSWER) < end) {
            for (ConsumerRecord<byte[], byte[]> copy : consumer.poll(POLL)) {
                if (afterDeleted) {
                    afterDeleted = false;
                    visitor.accept(null, copy.timestamp());
                }
                visitor.accept(Receipt.of(copy), copy.timestamp());
                movedAt = System.nanoTime();
            }
            if (System.nanoTime() - movedAt > ANSWER.toNanos()) {
                throw new TimeoutException("The topic '" + partition.topic() + "' could not be read");
            }
        }
    }

    private long leastAgeOfDeleted(String topic) {
        Map<String, String> config = AdminCalls.configOf(logins, topic);
        return "-1".equals(config.get(TopicConfig.RETENTION_BYTES_CONFIG))
                ? Math.max(0, Long.parseLong(config.getOrDefault(TopicConfig.RETENTION_MS_CONFIG, "0")))
                : 0;
    }
}
