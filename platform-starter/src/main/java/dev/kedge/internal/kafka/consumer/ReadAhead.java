package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.kafka.KafkaSettings;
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
 * Polls the consumer into the assignments' inboxes, and bounds what those and the consumer hold by pausing partitions. The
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
public final class ReadAhead {

    /** The default of {@code fetch.max.bytes}. */
    public static final int RESPONSE_BYTES = 4 << 20;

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
    private final AssignedPartitions assignments;
    private final long limit;

    /** The assignments that were last given records by a poll that ended at the limit, and of which the consumer may have more. */
    private final Set<AssignedPartition> keeping = new HashSet<>();

    /** Those that the consumer was last told to pause. */
    private final Set<AssignedPartition> paused = new HashSet<>();

    private long belowLimitAt = System.nanoTime();
    private long discardedAt = belowLimitAt;

    ReadAhead(Consumer<byte[], byte[]> consumer, PollCap cap, AssignedPartitions assignments, KafkaSettings settings) {
        this.consumer = consumer;
        this.cap = cap;
        this.assignments = assignments;
        this.limit = limitOf(settings);
    }

    /** What all the inboxes of a task may hold together before fetching stops. */
    static long limitOf(KafkaSettings settings) {
        return Math.max(LEAST_LIMIT, settings.maxPendingBytes() / 2);
    }

    void poll() {
        assignments.await(
                () -> full().stream().allMatch(assignment -> assignment.isBlocked() || assignment.inbox.isEmpty()),
                MOMENT);
        List<AssignedPartition> full = full();
        Set<AssignedPartition> blocked = Set.copyOf(full);
        assignments.all().forEach(assignment -> assignment.noteInbox(blocked.contains(assignment)));
        keeping.removeIf(AssignedPartition::hasEnded);
        paused.removeIf(AssignedPartition::hasEnded);
        if (isStuck() && keepsTooMany() && System.nanoTime() - discardedAt >= DISCARD_INTERVAL.toNanos()) {
            discardFetches(kept());
            return;
        }
        pauseOnly(full);
        Duration timeout = full.isEmpty() ? POLL : MOMENT;
        if (!full.isEmpty() && full.size() == assignments.all().size()) {
            if (assignments.await(() -> full().size() < full.size(), POLL)) {
                return;
            }
            timeout = Duration.ZERO;
        }
        cap.beginPoll(() -> pauseOnly(assignments.all()));
        deliver(consumer.poll(timeout), Set.of());
    }

    private List<AssignedPartition> full() {
        if (waitingBytes() >= limit) {
            return isStuck() && !keepsTooMany() ? holding(1) : List.copyOf(assignments.all());
        }
        belowLimitAt = System.nanoTime();
        List<AssignedPartition> full = holding(FULL_INBOX);
        return full.size() <= MOST_KEPT_RESPONSES ? full : holding(RESPONSE_BYTES);
    }

    private boolean isStuck() {
        return System.nanoTime() - belowLimitAt >= STUCK.toNanos();
    }

    private boolean keepsTooMany() {
        return kept().size() > MOST_KEPT_RESPONSES;
    }

    /** Those with an empty inbox are resumed, so the consumer soon keeps nothing of them. */
    private List<AssignedPartition> kept() {
        return holding(1).stream().filter(keeping::contains).toList();
    }

    private List<AssignedPartition> holding(long bytes) {
        return assignments.all().stream()
                .filter(assignment -> assignment.inbox.bytes() >= bytes)
                .toList();
    }

    private long waitingBytes() {
        return assignments.all().stream()
                .mapToLong(assignment -> assignment.inbox.bytes())
                .sum();
    }

    /** The consumer discards what it has fetched of a partition that is not paused, and whose position has moved. */
    private void discardFetches(List<AssignedPartition> kept) {
        Set<AssignedPartition> moved = Set.copyOf(kept);
        pauseOnly(assignments.all().stream()
                .filter(assignment -> !moved.contains(assignment))
                .toList());
        List<TopicPartition> partitions =
                assigned(kept).stream().map(assignment -> assignment.partition).toList();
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
            assigned(kept).forEach(assignment -> consumer.seek(assignment.partition, assignment.fetchPosition()));
        }
    }

    /** A KIP-848 consumer can lose a partition a moment before it says so. */
    private List<AssignedPartition> assigned(List<AssignedPartition> some) {
        Set<TopicPartition> owned = some.isEmpty() ? Set.of() : consumer.assignment();
        return some.stream()
                .filter(assignment -> !assignment.hasEnded() && owned.contains(assignment.partition))
                .toList();
    }

    private void pauseOnly(Collection<AssignedPartition> full) {
        Set<AssignedPartition> wanted = Set.copyOf(full);
        List<AssignedPartition> changing = assigned(assignments.all().stream()
                .filter(assignment -> wanted.contains(assignment) != paused.contains(assignment))
                .toList());
        List<TopicPartition> pausing = new ArrayList<>();
        List<TopicPartition> resuming = new ArrayList<>();
        for (AssignedPartition assignment : changing) {
            if (paused.remove(assignment)) {
                resuming.add(assignment.partition);
            } else {
                paused.add(assignment);
                pausing.add(assignment.partition);
            }
        }
        if (!pausing.isEmpty()) {
            consumer.pause(pausing);
        }
        if (!resuming.isEmpty()) {
            consumer.resume(resuming);
        }
    }

    private void deliver(ConsumerRecords<byte[], byte[]> polled, Set<AssignedPartition> ignored) {
        Map<TopicPartition, OffsetAndMetadata> positions = polled.nextOffsets();
        if (polled.isEmpty() && positions.isEmpty()) {
            return;
        }
        long waiting = waitingBytes();
        boolean atLimit = waiting >= limit;
        List<AssignedPartition> given = new ArrayList<>();
        long share = limit / 2 / Math.max(1, assignments.all().size());
        for (AssignedPartition assignment : assignments.all()) {
            List<ConsumerRecord<byte[], byte[]>> records = polled.records(assignment.partition);
            OffsetAndMetadata position = positions.get(assignment.partition);
            if ((position != null || !records.isEmpty()) && !ignored.contains(assignment)) {
                OffsetAndMetadata next = position != null ? position : after(records.get(records.size() - 1));
                long room = Math.min(limit + limit / 2 - waiting, atLimit ? NEVER_TRIMMED : limit);
                waiting += deliver(assignment, records, next, Math.max(share, room));
                given.add(assignment);
            }
        }
        if (waiting >= limit) {
            keeping.addAll(given);
        } else {
            given.forEach(keeping::remove);
        }
        assignments.wakeSpout();
    }

    /** Keeps what there is room for, or one record, and has the rest fetched again. Returns the bytes kept. */
    private long deliver(
            AssignedPartition assignment,
            List<ConsumerRecord<byte[], byte[]>> records,
            OffsetAndMetadata next,
            long room) {
        long bytes = BATCH_BYTES;
        for (int i = 0; i < records.size(); i++) {
            ConsumerRecord<byte[], byte[]> record = records.get(i);
            if ((i > 0 && bytes >= room) || PollCap.isCut(record)) {
                assignment.deliver(new Inbox.Fetched(
                        List.copyOf(records.subList(0, i)), record.offset(), record.leaderEpoch(), bytes));
                consumer.seek(assignment.partition, assignment.fetchPosition());
                return bytes;
            }
            bytes += KafkaMessage.sizeOf(record);
        }
        assignment.deliver(new Inbox.Fetched(records, next.offset(), next.leaderEpoch(), bytes));
        return bytes;
    }

    private static OffsetAndMetadata after(ConsumerRecord<?, ?> record) {
        return new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), "");
    }

    /** Moves an assignment past offsets that are no longer in the log. */
    static void skip(AssignedPartition assignment, long to) {
        assignment.deliver(new Inbox.Fetched(List.of(), to, Optional.empty(), BATCH_BYTES));
    }
}
