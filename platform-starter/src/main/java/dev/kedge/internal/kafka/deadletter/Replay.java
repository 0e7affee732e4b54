package dev.kedge.internal.kafka.deadletter;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.Connections;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.consumer.Positions;
import dev.kedge.internal.kafka.deadletter.DeadLetterFormat.Receipt;
import dev.kedge.internal.kafka.producer.TopicWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Copies a spout's dead letters to its replay topic, which the spout reads beside its own. They do not go back to the
 * source topic, where every other group would get them a second time.
 *
 * <p>The {@link ReplayGroup} remembers which letters were copied, and gives each partition to one caller at a time, in
 * whichever replica. Letters that arrive after the call began are left for the next. While a batch is being copied, the
 * group's commit names the call, so that after a crash the next caller can look up which of the batch arrived.
 */
public final class Replay {

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration ANSWER = Duration.ofSeconds(15);

    /** Longer than it takes a group to notice that an earlier caller has crashed. */
    private static final Duration LONGEST_STANDSTILL = Duration.ofSeconds(90);

    /** Commit metadata, followed by the call's number. */
    private static final String COPYING = "kedge/1 copying ";

    private final Subscription subscription;
    private final ReplayRoute route;
    private final ReplayReport report;
    private final Consumer<byte[], byte[]> consumer;
    private final TopicWriter writer;
    private final ReplayHistory history;
    private final long ownCall = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
    private final Map<TopicPartition, Long> starts = new HashMap<>();
    private final Map<TopicPartition, Long> ends = new HashMap<>();
    private long copied;

    private Replay(
            Subscription subscription,
            ReplayRoute route,
            ReplayReport report,
            Consumer<byte[], byte[]> consumer,
            TopicWriter writer,
            ReplayHistory history) {
        this.subscription = subscription;
        this.route = route;
        this.report = report;
        this.consumer = consumer;
        this.writer = writer;
        this.history = history;
    }

    /** Returns how many letters it copied, once the broker has them all. */
    public static long run(
            Subscription subscription,
            ReplayRoute route,
            ReplayReport report,
            Clients clients,
            Connections connections) {
        try (Consumer<byte[], byte[]> consumer = clients.replayConsumer(subscription, ReplayGroup.of(subscription))) {
            Replay replay = new Replay(
                    subscription,
                    route,
                    report,
                    consumer,
                    connections.writer(route.to(), route.producer()),
                    new ReplayHistory(subscription, clients, connections.logins()));
            try {
                replay.copyAll();
            } catch (RuntimeException e) {
                throw new IllegalStateException(
                        "The replay of '%s' stopped after %d dead letters: %s"
                                .formatted(subscription.spout(), replay.copied, e.getMessage()),
                        e);
            }
            return replay.copied;
        }
    }

    private void copyAll() {
        List<TopicPartition> partitions = AdminCalls.partitionsOf(consumer, route.from(), ANSWER);
        ends.putAll(consumer.endOffsets(partitions, ANSWER));
        starts.putAll(consumer.beginningOffsets(partitions, ANSWER));
        Map<TopicPartition, OffsetAndMetadata> commits = consumer.committed(Set.copyOf(partitions), ANSWER);
        starts.forEach((partition, start) -> {
            OffsetAndMetadata commit = commits.get(partition);
            if (commit != null && commit.offset() < start) {
                report.expired(partition, start - commit.offset());
            }
        });
        starts.forEach(ends::remove);
        if (commits.values().stream().allMatch(Objects::isNull)) {
            requireKnownPosition();
        }
        long left = left();
        if (left > 0) {
            consumer.subscribe(
                    ends.keySet().stream().map(TopicPartition::topic).distinct().toList());
        }
        long movedAt = System.nanoTime();
        while (left > 0) {
            copy(consumer.poll(POLL));
            long before = left;
            left = left();
            if (left < before) {
                movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt > LONGEST_STANDSTILL.toNanos()) {
                throw new TimeoutException("No letter could be read for " + LONGEST_STANDSTILL.toSeconds() + " s");
            }
        }
    }

    /** A group with no offsets has either never replayed, or been forgotten by the broker. */
    private void requireKnownPosition() {
        Map<TopicPartition, Long> untraced = ends.keySet().stream()
                .filter(partition -> history.positionIn(partition).isEmpty())
                .collect(Collectors.toMap(partition -> partition, partition -> 0L));
        consumer.offsetsForTimes(untraced, ANSWER).forEach((partition, oldest) -> {
            if (oldest != null && oldest.timestamp() <= history.untracedUntil()) {
                throw new IllegalStateException(
                        ("The group '%s' has no offsets, so it is unknown whether the letters written"
                                        + " until %s have been replayed. Set its offsets on %s to the first letters that you want,"
                                        + " with kafka-consumer-groups --reset-offsets, and call again")
                                .formatted(
                                        ReplayGroup.of(subscription),
                                        Instant.ofEpochMilli(history.untracedUntil()),
                                        route.from()));
            }
        });
    }

    /** The offsets that no caller has got past yet. */
    private long left() {
        if (ends.isEmpty()) {
            return 0;
        }
        Map<TopicPartition, OffsetAndMetadata> commits = consumer.committed(ends.keySet(), ANSWER);
        return ends.entrySet().stream()
                .mapToLong(end -> {
                    OffsetAndMetadata commit = commits.get(end.getKey());
                    return Math.max(0, end.getValue() - (commit == null ? 0 : commit.offset()));
                })
                .sum();
    }

    private void copy(ConsumerRecords<byte[], byte[]> polled) {
        Set<TopicPartition> moved = new HashSet<>(polled.nextOffsets().keySet());
        moved.addAll(polled.partitions());
        for (TopicPartition partition : moved) {
            OffsetAndMetadata commit =
                    consumer.committed(Set.of(partition), ANSWER).get(partition);
            if (commit == null) {
                begin(partition);
                continue;
            }
            long end = ends.getOrDefault(partition, 0L);
            long position = consumer.position(partition, ANSWER);
            if (position >= end) {
                consumer.pause(List.of(partition));
            }
            // Another caller, who saw a later end, may have committed past this one.
            if (commit.offset() < end) {
                copy(
                        partition,
                        polled.records(partition).stream()
                                .filter(letter -> letter.offset() < end)
                                .toList(),
                        commit,
                        Math.min(position, end));
            }
        }
    }

    /** Gives the group an offset in a partition where it has none, and reads on from there. */
    private void begin(TopicPartition partition) {
        long start = starts.getOrDefault(partition, 0L);
        long position = history.positionIn(partition).orElse(start);
        // Where topics have no ids, only this shows a copy to be of an earlier topic of this name.
        if (position < start
                || position > Positions.offsetIn(consumer.endOffsets(List.of(partition), ANSWER), partition)) {
            position = start;
        }
        commit(partition, position, "");
        consumer.seek(partition, position);
    }

    private void copy(
            TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> letters, OffsetAndMetadata from, long next) {
        long call = ownCall;
        Set<Long> arrived = Set.of();
        if (from.metadata().startsWith(COPYING)) {
            call = Long.parseLong(from.metadata().substring(COPYING.length()));
            arrived = history.copiedBy(call, partition, from.offset());
            if (subscription.replayTopic() == null) {
                report.mayRepeat(partition, from.offset());
            }
        }
        Map<Long, ProducerRecord<byte[], byte[]>> copies = new LinkedHashMap<>();
        long reached = from.offset();
        try {
            for (ConsumerRecord<byte[], byte[]> letter : letters) {
                reached = letter.offset();
                ProducerRecord<byte[], byte[]> copy = arrived.contains(reached) ? null : copyOf(letter, call);
                if (copy != null) {
                    copies.put(reached, copy);
                }
            }
            reached = next;
        } finally {
            // The letters before one that is refused are sent, so that the group stops exactly at it.
            write(partition, copies, COPYING + call);
            long last = arrived.stream().max(Long::compare).orElse(-1L);
            commit(partition, reached, last >= reached ? COPYING + call : "");
        }
    }

    /** @param copies by their letters' offsets, in order */
    private void write(TopicPartition partition, Map<Long, ProducerRecord<byte[], byte[]>> copies, String copying) {
        copies.keySet().stream().findFirst().ifPresent(first -> commit(partition, first, copying));
        Map<Long, CompletableFuture<RecordMetadata>> writes = new LinkedHashMap<>();
        copies.forEach((offset, copy) -> writes.put(offset, writer.post(copy)));
        writes.forEach((offset, write) -> {
            try {
                AdminCalls.await(write.orTimeout(LONGEST_STANDSTILL.toSeconds(), TimeUnit.SECONDS));
            } catch (RuntimeException e) {
                commit(partition, offset, copying);
                throw e;
            }
            copied++;
        });
    }

    private @Nullable ProducerRecord<byte[], byte[]> copyOf(ConsumerRecord<byte[], byte[]> letter, long call) {
        ProducerRecord<byte[], byte[]> copy = route.copier().copy(letter);
        if (copy != null) {
            boolean toReplayTopic = subscription.replayTopic() != null;
            report.admit(letter, !toReplayTopic || DeadLetterFormat.hasOrigin(letter.headers()));
            if (toReplayTopic) {
                new Receipt(
                                call,
                                new TopicPartition(letter.topic(), letter.partition()),
                                letter.offset(),
                                history.identityOf(letter.topic()))
                        .addTo(copy.headers());
            }
        }
        return copy;
    }

    private void commit(TopicPartition partition, long offset, String metadata) {
        consumer.commitSync(Map.of(partition, new OffsetAndMetadata(offset, metadata)), ANSWER);
    }
}
