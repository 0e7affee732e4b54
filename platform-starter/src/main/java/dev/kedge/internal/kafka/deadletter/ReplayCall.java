package dev.kedge.internal.kafka.deadletter;

import dev.kedge.internal.spi.LetterStore;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * One call that replays or discards a spout's dead letters. It joins the {@link ReplayGroup}, which gives each partition
 * to one caller at a time, in whichever replica, and does each partition that it gets as a {@link PartitionReplay}.
 * Letters that arrive after the call began are left for the next.
 */
final class ReplayCall {

    /** A seek throws away what has been fetched, so fewer records than this are read and dropped. */
    static final int WORTH_A_SEEK = 2_000;

    /** Longer than it takes a group to notice that an earlier caller has crashed. */
    static final Duration LONGEST_STANDSTILL = Duration.ofSeconds(90);

    /** Longer than a member takes to hear, from its heartbeat, that another has left. */
    private static final Duration ABSENCE = Duration.ofSeconds(6);

    private static final Duration IDLE = Duration.ofSeconds(1);

    private final PartitionReplay.Call call;
    private final Consumer<byte[], byte[]> consumer;
    private final Map<TopicPartition, PartitionReplay> unfinished = new LinkedHashMap<>();
    private Map<TopicPartition, OffsetAndMetadata> commits = Map.of();
    private long movedAt;

    ReplayCall(PartitionReplay.Call call) {
        this.call = call;
        this.consumer = call.consumer();
    }

    /** Returns how many letters it took, once the broker has confirmed that. */
    long run() {
        try {
            takeAll();
        } catch (RuntimeException e) {
            throw LetterStore.stopped(
                    call.selection().beforeSending() == null,
                    call.subscription().spout(),
                    call.taken().sum(),
                    e);
        }
        return call.taken().sum();
    }

    private void takeAll() {
        List<Extent> extents = Extent.of(consumer, call.route().from());
        commits = ReplayGroup.commitsIn(extents, consumer);
        if (commits.isEmpty()) {
            call.history().requireKnownPosition(extents);
        }
        for (Extent extent : extents) {
            reportExpired(extent);
            // An empty partition gets an offset too, which spares its first letter a search of the replay topic.
            if (!extent.isEmpty() || !commits.containsKey(extent.partition())) {
                unfinished.put(extent.partition(), new PartitionReplay(call, extent));
            }
        }
        dropFinished();
        if (extents.stream().allMatch(extent -> extent.isEmpty() || !unfinished.containsKey(extent.partition()))) {
            return;
        }
        List<String> topics = unfinished.keySet().stream()
                .map(TopicPartition::topic)
                .distinct()
                .toList();
        TopicPartition first = new TopicPartition(topics.get(0), 0);
        consumer.subscribe(topics);
        movedAt = System.nanoTime();
        long heldAt = movedAt;
        while (!unfinished.isEmpty()) {
            if (take(consumer.poll(Extent.POLL))) {
                movedAt = System.nanoTime();
            } else {
                watchOthers(extents);
            }
            if (consumer.assignment().isEmpty()
                    || consumer.assignment().contains(first)
                    || consumer.assignment().stream().anyMatch(unfinished::containsKey)) {
                heldAt = System.nanoTime();
            } else if (System.nanoTime() - heldAt > IDLE.toNanos()) {
                standAside(topics, extents);
            }
        }
    }

    private void reportExpired(Extent extent) {
        OffsetAndMetadata commit = commits.get(extent.partition());
        if (commit != null && commit.offset() < extent.start()) {
            OffsetSet worked = call.history().workedIn(extent, commit).beyond();
            long all = worked.size();
            worked.removeBefore(extent.start());
            long deleted = extent.start() - commit.offset() - (all - worked.size());
            if (deleted > 0) {
                call.report().expired(extent.partition(), deleted);
            }
        }
    }

    /** Says whether it got any further. */
    private boolean take(ConsumerRecords<byte[], byte[]> polled) {
        boolean moved = false;
        for (TopicPartition partition : consumer.assignment()) {
            PartitionReplay replay = unfinished.get(partition);
            List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
            if (replay != null) {
                long position = consumer.position(partition, Extent.ANSWER);
                if (!records.isEmpty() || position >= replay.end()) {
                    moved = true;
                    replay.take(records, position);
                }
            }
            if (replay == null || replay.isFinished()) {
                unfinished.remove(partition);
                consumer.pause(List.of(partition));
            }
        }
        return moved;
    }

    private void watchOthers(List<Extent> extents) {
        Map<TopicPartition, OffsetAndMetadata> before = commits;
        commits = ReplayGroup.commitsIn(extents, consumer);
        dropFinished();
        if (!commits.equals(before)) {
            movedAt = System.nanoTime();
        } else if (System.nanoTime() - movedAt > LONGEST_STANDSTILL.toNanos()) {
            throw new TimeoutException("No letter could be read for " + LONGEST_STANDSTILL.toSeconds()
                    + " s. Another call may be at work on them");
        }
    }

    /** Another caller, who saw a later end, may have committed past this one. */
    private void dropFinished() {
        commits.forEach((partition, commit) -> unfinished.computeIfPresent(
                partition, (same, replay) -> commit.offset() < replay.end() ? replay : null));
    }

    /**
     * Callers that choose must each see every partition, so one that has done its share leaves the group for a while. The
     * one that holds the first partition stays, or they might all leave and come back in step.
     */
    private void standAside(List<String> topics, List<Extent> extents) {
        consumer.unsubscribe();
        long back =
                System.nanoTime() + ThreadLocalRandom.current().nextLong(ABSENCE.toNanos(), ABSENCE.toNanos() * 3 / 2);
        while (!unfinished.isEmpty() && System.nanoTime() - back < 0) {
            LockSupport.parkNanos(Extent.POLL.toNanos());
            watchOthers(extents);
        }
        if (!unfinished.isEmpty()) {
            consumer.subscribe(topics);
        }
    }
}
