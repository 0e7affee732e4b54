package dev.kedge.internal.kafka;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Polls the consumer into the claims' inboxes, and keeps those bounded by pausing partitions. The poll thread owns it.
 *
 * <p>Resuming a partition can cost a whole {@code fetch.max.wait.ms}, behind a fetch for the others. So a full inbox is
 * first given a moment to empty, and a spout that keeps up is never paused.
 */
final class ReadAhead {

    private static final long MOST_PER_PARTITION = 1 << 20;
    private static final long LEAST_PER_PARTITION = 64 << 10;

    /** More than a partition's part of a fetch, unless that was compressed. What is trimmed is fetched twice. */
    private static final long NEVER_TRIMMED = 2 << 20;

    /** Counted for each batch, so that even empty ones fill an inbox. */
    private static final long BATCH_BYTES = 128;

    private static final Duration MOMENT = Duration.ofMillis(20);
    private static final Duration POLL = Duration.ofMillis(100);

    private final Consumer<byte[], byte[]> consumer;
    private final PollCap cap;
    private final Claims claims;
    private final long limit;

    ReadAhead(Consumer<byte[], byte[]> consumer, PollCap cap, Claims claims, KafkaSettings settings) {
        this.consumer = consumer;
        this.cap = cap;
        this.claims = claims;
        this.limit = limitOf(settings);
    }

    /** What all the inboxes of a task may hold together, before each is held to its share. */
    static long limitOf(KafkaSettings settings) {
        return Math.max(LEAST_PER_PARTITION, settings.maxPendingBytes() / 2);
    }

    void poll() {
        claims.await(() -> full().stream().allMatch(claim -> claim.blocked), MOMENT);
        List<Claim> full = full();
        Set<Claim> blocked = Set.copyOf(full);
        claims.all().forEach(claim -> claim.blocked = blocked.contains(claim));
        pauseOnly(full);
        Duration timeout = full.isEmpty() ? POLL : MOMENT;
        if (!full.isEmpty() && full.size() == claims.all().size()) {
            if (claims.await(() -> full().size() < full.size(), POLL)) {
                return;
            }
            timeout = Duration.ZERO;
        }
        cap.beginPoll(() -> pauseOnly(claims.all()));
        deliver(consumer.poll(timeout));
    }

    private List<Claim> full() {
        long most = waitingBytes() < limit ? MOST_PER_PARTITION : share();
        return claims.all().stream()
                .filter(claim -> claim.inboxBytes.get() >= most)
                .toList();
    }

    private long waitingBytes() {
        return claims.all().stream().mapToLong(claim -> claim.inboxBytes.get()).sum();
    }

    private long share() {
        return Math.max(
                LEAST_PER_PARTITION,
                Math.min(MOST_PER_PARTITION, limit / Math.max(1, claims.all().size())));
    }

    private void pauseOnly(Collection<Claim> full) {
        Set<Claim> wanted = Set.copyOf(full);
        for (Claim claim : claims.all()) {
            boolean pause = wanted.contains(claim);
            // A KIP-848 consumer can lose a partition a moment before it says so.
            if (pause != claim.paused && consumer.assignment().contains(claim.partition)) {
                if (pause) {
                    consumer.pause(List.of(claim.partition));
                } else {
                    consumer.resume(List.of(claim.partition));
                }
                claim.paused = pause;
            }
        }
    }

    private void deliver(ConsumerRecords<byte[], byte[]> polled) {
        Map<TopicPartition, OffsetAndMetadata> positions = polled.nextOffsets();
        if (polled.isEmpty() && positions.isEmpty()) {
            return;
        }
        long room = limit - waitingBytes();
        for (Claim claim : claims.all()) {
            List<ConsumerRecord<byte[], byte[]>> records = polled.records(claim.partition);
            OffsetAndMetadata position = positions.get(claim.partition);
            if (position != null || !records.isEmpty()) {
                OffsetAndMetadata next = position != null ? position : after(records.get(records.size() - 1));
                room -= deliver(claim, records, next, Math.max(NEVER_TRIMMED, room));
            }
        }
        claims.wakeSpout();
    }

    /** Keeps what there is room for, and has the rest fetched again. Returns the bytes kept. */
    private long deliver(Claim claim, List<ConsumerRecord<byte[], byte[]>> records, OffsetAndMetadata next, long room) {
        long bytes = BATCH_BYTES;
        for (int i = 0; i < records.size(); i++) {
            ConsumerRecord<byte[], byte[]> record = records.get(i);
            if (bytes >= room || PollCap.isCut(record)) {
                claim.deliver(new Claim.Fetched(
                        List.copyOf(records.subList(0, i)), record.offset(), record.leaderEpoch(), bytes));
                consumer.seek(claim.partition, claim.fetchPosition());
                return bytes;
            }
            bytes += KafkaMessage.sizeOf(record);
        }
        claim.deliver(new Claim.Fetched(records, next.offset(), next.leaderEpoch(), bytes));
        return bytes;
    }

    private static OffsetAndMetadata after(ConsumerRecord<?, ?> record) {
        return new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), "");
    }

    /** Moves a claim past offsets that are no longer in the log. */
    static void skip(Claim claim, long to) {
        claim.deliver(new Claim.Fetched(List.of(), to, Optional.empty(), BATCH_BYTES));
    }
}
