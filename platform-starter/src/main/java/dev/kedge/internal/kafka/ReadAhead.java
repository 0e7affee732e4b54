package dev.kedge.internal.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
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
 * Polls the consumer into the claims' inboxes, and bounds what those and the consumer hold by pausing partitions. The
 * poll thread owns it.
 *
 * <p>Resuming a partition can cost a whole {@code fetch.max.wait.ms}, behind a fetch for the others. So a full inbox is
 * first given a moment to empty, and a spout that keeps up is never paused.
 *
 * <p>The consumer keeps a whole fetch response for as long as a paused partition has records in it. So only a few
 * partitions are paused by themselves, unless their inboxes are as large as a response. At the limit all are paused
 * together, which stops fetching. If the limit stays reached, stuck partitions may be the cause: then each empty inbox
 * gets a small share, and the consumer is made to discard what it has kept of the others.
 */
final class ReadAhead {

    /** The default of {@code fetch.max.bytes}. */
    static final int RESPONSE_BYTES = 4 << 20;

    private static final long FULL_INBOX = 1 << 20;
    private static final long LEAST_LIMIT = 64 << 10;
    private static final int MOST_KEPT_RESPONSES = 8;

    /** More than a partition's part of a fetch, unless that was compressed. What is trimmed is fetched twice. */
    private static final long NEVER_TRIMMED = 2 << 20;

    /** Counted for each batch, so that even empty ones fill an inbox. */
    private static final long BATCH_BYTES = 128;

    private static final Duration MOMENT = Duration.ofMillis(20);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration STUCK = Duration.ofMillis(500);

    /** Bounds what is fetched twice. */
    private static final Duration DISCARD_INTERVAL = Duration.ofSeconds(1);

    /** A KIP-848 consumer's poll may return before it has looked at what it has fetched. */
    private static final int DISCARDING_POLLS = 3;

    private final Consumer<byte[], byte[]> consumer;
    private final PollCap cap;
    private final Claims claims;
    private final long limit;

    /** The claims that were last given records by a poll that ended at the limit, and of which the consumer may have more. */
    private final Set<Claim> keeping = new HashSet<>();

    private long belowLimitAt = System.nanoTime();
    private long discardedAt = belowLimitAt;

    ReadAhead(Consumer<byte[], byte[]> consumer, PollCap cap, Claims claims, KafkaSettings settings) {
        this.consumer = consumer;
        this.cap = cap;
        this.claims = claims;
        this.limit = limitOf(settings);
    }

    /** What all the inboxes of a task may hold together before fetching stops. */
    static long limitOf(KafkaSettings settings) {
        return Math.max(LEAST_LIMIT, settings.maxPendingBytes() / 2);
    }

    void poll() {
        claims.await(() -> full().stream().allMatch(claim -> claim.blocked || claim.inbox.isEmpty()), MOMENT);
        List<Claim> full = full();
        Set<Claim> blocked = Set.copyOf(full);
        claims.all().forEach(claim -> claim.blocked = blocked.contains(claim) && !claim.inbox.isEmpty());
        keeping.removeIf(claim -> claim.ended);
        if (isStuck() && keepsTooMany() && System.nanoTime() - discardedAt >= DISCARD_INTERVAL.toNanos()) {
            discardFetches(kept());
            return;
        }
        pauseOnly(full);
        Duration timeout = full.isEmpty() ? POLL : MOMENT;
        if (!full.isEmpty() && full.size() == claims.all().size()) {
            if (claims.await(() -> full().size() < full.size(), POLL)) {
                return;
            }
            timeout = Duration.ZERO;
        }
        cap.beginPoll(() -> pauseOnly(claims.all()));
        deliver(consumer.poll(timeout), Set.of());
    }

    private List<Claim> full() {
        if (waitingBytes() >= limit) {
            return isStuck() && !keepsTooMany() ? holding(1) : List.copyOf(claims.all());
        }
        belowLimitAt = System.nanoTime();
        List<Claim> full = holding(FULL_INBOX);
        return full.size() <= MOST_KEPT_RESPONSES ? full : holding(RESPONSE_BYTES);
    }

    private boolean isStuck() {
        return System.nanoTime() - belowLimitAt >= STUCK.toNanos();
    }

    private boolean keepsTooMany() {
        return kept().size() > MOST_KEPT_RESPONSES;
    }

    /** Those with an empty inbox are resumed, so the consumer soon keeps nothing of them. */
    private List<Claim> kept() {
        return holding(1).stream().filter(keeping::contains).toList();
    }

    private List<Claim> holding(long bytes) {
        return claims.all().stream()
                .filter(claim -> claim.inboxBytes.get() >= bytes)
                .toList();
    }

    private long waitingBytes() {
        return claims.all().stream().mapToLong(claim -> claim.inboxBytes.get()).sum();
    }

    /** The consumer discards what it has fetched of a partition that is not paused, and whose position has moved. */
    private void discardFetches(List<Claim> kept) {
        Set<Claim> moved = Set.copyOf(kept);
        pauseOnly(claims.all().stream().filter(claim -> !moved.contains(claim)).toList());
        List<TopicPartition> partitions =
                assigned(kept).stream().map(claim -> claim.partition).toList();
        keeping.removeAll(moved);
        discardedAt = System.nanoTime();
        if (partitions.isEmpty()) {
            return;
        }
        try {
            consumer.seekToEnd(partitions);
            for (int i = 0; i < DISCARDING_POLLS; i++) {
                cap.beginPoll(() -> {});
                deliver(consumer.poll(Duration.ofMillis(1)), moved);
            }
        } finally {
            assigned(kept).forEach(claim -> consumer.seek(claim.partition, claim.fetchPosition()));
        }
    }

    /** A KIP-848 consumer can lose a partition a moment before it says so. */
    private List<Claim> assigned(List<Claim> some) {
        Set<TopicPartition> assignment = some.isEmpty() ? Set.of() : consumer.assignment();
        return some.stream()
                .filter(claim -> !claim.ended && assignment.contains(claim.partition))
                .toList();
    }

    private void pauseOnly(Collection<Claim> full) {
        Set<Claim> wanted = Set.copyOf(full);
        List<Claim> changing = assigned(claims.all().stream()
                .filter(claim -> wanted.contains(claim) != claim.paused)
                .toList());
        List<TopicPartition> pausing = new ArrayList<>();
        List<TopicPartition> resuming = new ArrayList<>();
        for (Claim claim : changing) {
            claim.paused = !claim.paused;
            (claim.paused ? pausing : resuming).add(claim.partition);
        }
        if (!pausing.isEmpty()) {
            consumer.pause(pausing);
        }
        if (!resuming.isEmpty()) {
            consumer.resume(resuming);
        }
    }

    private void deliver(ConsumerRecords<byte[], byte[]> polled, Set<Claim> ignored) {
        Map<TopicPartition, OffsetAndMetadata> positions = polled.nextOffsets();
        if (polled.isEmpty() && positions.isEmpty()) {
            return;
        }
        long waiting = waitingBytes();
        boolean atLimit = waiting >= limit;
        List<Claim> given = new ArrayList<>();
        long share = limit / 2 / Math.max(1, claims.all().size());
        for (Claim claim : claims.all()) {
            List<ConsumerRecord<byte[], byte[]>> records = polled.records(claim.partition);
            OffsetAndMetadata position = positions.get(claim.partition);
            if ((position != null || !records.isEmpty()) && !ignored.contains(claim)) {
                OffsetAndMetadata next = position != null ? position : after(records.get(records.size() - 1));
                long room = Math.min(limit + limit / 2 - waiting, atLimit ? NEVER_TRIMMED : limit);
                waiting += deliver(claim, records, next, Math.max(share, room));
                given.add(claim);
            }
        }
        if (waiting >= limit) {
            keeping.addAll(given);
        } else {
            given.forEach(keeping::remove);
        }
        claims.wakeSpout();
    }

    /** Keeps what there is room for, or one record, and has the rest fetched again. Returns the bytes kept. */
    private long deliver(Claim claim, List<ConsumerRecord<byte[], byte[]>> records, OffsetAndMetadata next, long room) {
        long bytes = BATCH_BYTES;
        for (int i = 0; i < records.size(); i++) {
            ConsumerRecord<byte[], byte[]> record = records.get(i);
            if ((i > 0 && bytes >= room) || PollCap.isCut(record)) {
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
