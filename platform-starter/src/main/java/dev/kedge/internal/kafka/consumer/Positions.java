package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.spi.CommitGuard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides where each partition is read from: when it is assigned, and when the log turns out not to be what it was.
 * The consumer never resets an offset by itself, because it would do so silently. The poll thread owns it.
 *
 * <p>An offset means something only in one log. So an assignment and its commits name their topic by its id, and their place
 * in its history by the leader epoch. The id is asked for before the first fetch: if the topic is recreated later, what
 * the assignment reads and commits goes under the old id, and is read again, but nothing is skipped.
 */
public final class Positions {

    static final Duration PATIENCE = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(Positions.class);
    private static final String CLUSTER = "cluster";

    private final Consumer<byte[], byte[]> consumer;
    private final Subscription subscription;
    private final CommitGuard guard;
    private final AssignedPartitions assignments;
    private final TopicCatalog catalog;
    private final OffsetReset reset;
    private final LostOffsets lost;

    /** Assigned, and paused until their offsets are known. */
    private final Set<TopicPartition> unplaced = new HashSet<>();

    /** By {@link System#nanoTime}. An older snapshot may show an assignment's topic as it was before. */
    private long placedAt = System.nanoTime();

    /** @param reset the application's {@code auto.offset.reset} */
    Positions(
            Consumer<byte[], byte[]> consumer,
            Subscription subscription,
            CommitGuard guard,
            AssignedPartitions assignments,
            TopicCatalog catalog,
            String reset,
            LongAdder lost) {
        this.consumer = consumer;
        this.subscription = subscription;
        this.guard = guard;
        this.assignments = assignments;
        this.catalog = catalog;
        this.reset = new OffsetReset(consumer, subscription, catalog, reset);
        this.lost = new LostOffsets(subscription.spout(), lost);
    }

    void assigned(Collection<TopicPartition> partitions) {
        consumer.pause(partitions);
        unplaced.addAll(partitions);
    }

    /** Call it before their assignments end. */
    void unassigned(Collection<TopicPartition> partitions) {
        unplaced.removeAll(partitions);
        lost.revoked(assignments.of(partitions));
    }

    boolean arePlaced() {
        return unplaced.isEmpty();
    }

    /**
     * Makes assignments of newly assigned partitions, as far as they exist. If the broker does not answer, it throws and can
     * be called again.
     */
    void seekNewPartitions(BranchReplay.Gate gate) {
        if (unplaced.isEmpty()) {
            return;
        }
        // Commits are read first, so that none can name a newer topic than the description does.
        Map<TopicPartition, OffsetAndMetadata> commits =
                subscription.groupId() == null ? Map.of() : consumer.committed(unplaced, PATIENCE);
        commits.values().forEach(commit -> GuardedGroups.tokenOf(commit).ifPresent(guard::expect));
        if (!commits.values().stream()
                .filter(Objects::nonNull)
                .allMatch(commit ->
                        gate.admits(Rewound.of(CommitPosition.of(commit)).replay()))) {
            return;
        }
        Map<String, TopicDescription> topics = describe(unplaced);
        String cluster = subscription.groupId() == null ? "" : catalog.cluster();
        List<AssignedPartition> placed = new ArrayList<>();
        for (TopicDescription topic : topics.values()) {
            TopicIdentity identity = TopicIdentity.of(topic);
            startsIn(topic, commits, cluster).forEach((partition, start) -> {
                Map<String, String> fields = new HashMap<>(Map.of(CLUSTER, cluster));
                start.number(OffsetReset.FIELD).ifPresent(scope -> fields.put(OffsetReset.FIELD, scope.toString()));
                fields.computeIfAbsent(Rewound.FIELD, start::field);
                AssignedPartition assignment =
                        new AssignedPartition(partition, start, isReplay(partition), identity, fields);
                OffsetAndMetadata commit = commits.get(partition);
                if (commit != null && commit.offset() == start.offset()) {
                    assignment.confirm(CommitPosition.of(commit));
                }
                placed.add(assignment);
            });
        }
        if (!placed.isEmpty()) {
            placedAt = System.nanoTime();
            placed.forEach(assignment -> unplaced.remove(assignment.partition));
            begin(placed);
        }
    }

    private Map<TopicPartition, CommitPosition> startsIn(
            TopicDescription topic, Map<TopicPartition, OffsetAndMetadata> commits, String cluster) {
        Map<TopicPartition, CommitPosition> starts = new HashMap<>();
        List<TopicPartition> fresh = new ArrayList<>();
        for (TopicPartition partition : AdminCalls.partitionsOf(List.of(topic))) {
            OffsetAndMetadata commit = commits.get(partition);
            if (commit != null) {
                starts.put(partition, resume(partition, commit, TopicIdentity.of(topic), cluster));
            } else if (unplaced.contains(partition)) {
                fresh.add(partition);
            }
        }
        if (!fresh.isEmpty()) {
            int scope = reset.scopeIn(topic);
            Map<TopicPartition, Long> firsts = consumer.beginningOffsets(fresh, PATIENCE);
            fresh.forEach(each -> starts.put(each, reset.startOf(each, offsetIn(firsts, each), scope)));
        }
        return starts;
    }

    private CommitPosition resume(
            TopicPartition partition, OffsetAndMetadata commit, TopicIdentity topic, String cluster) {
        CommitPosition stored = CommitPosition.of(commit);
        TopicIdentity named = TopicIdentity.of(commit);
        if (!named.differsFrom(topic)) {
            // An epoch of another topic could be higher than any of this one, and the consumer would wait for it.
            return named.isKnown() && topic.isKnown() ? stored : stored.withLeaderEpoch(commit.leaderEpoch());
        }
        if (!cluster.equals(stored.field(CLUSTER))) {
            // A mirror has translated the offset, and copied the metadata as it was.
            return stored.movedTo(commit).with(Rewound.FIELD, null);
        }
        LOG.warn(
                "'{}' reads {} from its start, because the group's offset {} is from an earlier topic of that name",
                subscription.spout(),
                partition,
                commit.offset());
        return CommitPosition.at(0);
    }

    private void begin(List<AssignedPartition> begun) {
        for (AssignedPartition assignment : begun) {
            consumer.seek(assignment.partition, assignment.fetchPosition());
            consumer.resume(List.of(assignment.partition));
        }
        assignments.add(begun);
    }

    /** Goes on from the nearest offset that skips no record. */
    void recover(OffsetOutOfRangeException failure) {
        Map<TopicPartition, Long> firsts = consumer.beginningOffsets(failure.partitions(), PATIENCE);
        identify(assignments.of(failure.partitions()), describe(failure.partitions()));
        for (AssignedPartition assignment : stillAssigned(assignments.of(failure.partitions()))) {
            long wanted = offsetIn(failure.offsetOutOfRangePartitions(), assignment.partition);
            long first = offsetIn(firsts, assignment.partition);
            if (wanted < first) {
                lost.add(assignment.partition, wanted, first, "the log now starts at " + first);
                skip(assignment, first);
            } else if (failure instanceof LogTruncationException truncation) {
                truncated(assignment, wanted, truncation.divergentOffsets().get(assignment.partition));
            } else {
                restart(assignment, CommitPosition.at(first), "its log ends before offset " + wanted);
            }
        }
    }

    private void truncated(AssignedPartition assignment, long wanted, @Nullable OffsetAndMetadata diverged) {
        if (diverged == null) {
            LOG.warn(
                    "'{}' goes on at offset {} of {}, though the broker cannot tell whether the log was truncated",
                    subscription.spout(),
                    wanted,
                    assignment.partition);
            skip(assignment, wanted);
            return;
        }
        CommitPosition reached = assignment.reached();
        lost.add(assignment.partition, Math.max(diverged.offset(), reached.offset()), wanted, "the log was truncated");
        restart(
                assignment,
                reached.offset() < diverged.offset() ? reached : reached.movedTo(diverged),
                "its log was truncated from offset %d or more to %d".formatted(wanted, diverged.offset()));
    }

    private void skip(AssignedPartition assignment, long to) {
        ReadAhead.skip(assignment, to);
        consumer.seek(assignment.partition, assignment.fetchPosition());
        assignments.wakeSpout();
    }

    /** Notices a topic that was recreated, which may already have grown past the old offsets. */
    void follow(TopicSnapshot snapshot) {
        lost.see(snapshot, assignments.all());
        if (snapshot.askedAt() - placedAt > 0) {
            identify(assignments.all(), snapshot.topics());
        }
    }

    /** Ends the assignments whose topic has another id now, and has their partitions placed again. */
    private void identify(Collection<AssignedPartition> some, Map<String, TopicDescription> topics) {
        List<AssignedPartition> outdated = new ArrayList<>();
        for (AssignedPartition assignment : stillAssigned(some)) {
            TopicDescription topic = topics.get(assignment.partition.topic());
            if (topic != null && !assignment.identifyAs(TopicIdentity.of(topic))) {
                outdated.add(assignment);
            }
        }
        if (!outdated.isEmpty()) {
            List<TopicPartition> partitions =
                    outdated.stream().map(assignment -> assignment.partition).toList();
            LOG.warn("'{}' starts over on {}, because the topic was recreated", subscription.spout(), partitions);
            assignments.end(outdated);
            outdated.forEach(lost::topicDeleted);
            assigned(partitions);
        }
    }

    /** A KIP-848 consumer can lose a partition a moment before it says so. */
    private List<AssignedPartition> stillAssigned(Collection<AssignedPartition> some) {
        Set<TopicPartition> owned = consumer.assignment();
        return some.stream()
                .filter(assignment -> owned.contains(assignment.partition))
                .toList();
    }

    private Map<String, TopicDescription> describe(Collection<TopicPartition> partitions) {
        return catalog.describe(
                partitions.stream().map(TopicPartition::topic).distinct().toList());
    }

    private void restart(AssignedPartition assignment, CommitPosition from, String reason) {
        LOG.warn(
                "'{}' reads {} again from offset {}, because {}",
                subscription.spout(),
                assignment.partition,
                from.offset(),
                reason);
        begin(List.of(assignment.successorAt(from)));
    }

    private boolean isReplay(TopicPartition partition) {
        return partition.topic().equals(subscription.replayTopic());
    }

    public static long offsetIn(Map<TopicPartition, Long> offsets, TopicPartition partition) {
        Long offset = offsets.get(partition);
        if (offset == null) {
            throw new TimeoutException("The broker gave no offset for " + partition);
        }
        return offset;
    }
}
