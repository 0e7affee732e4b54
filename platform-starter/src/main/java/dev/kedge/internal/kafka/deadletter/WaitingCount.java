package dev.kedge.internal.kafka.deadletter;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.consumer.TopicIdentity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Counts a spout's waiting letters, again and again. The replay group's lag would not do, since a topic may hold the
 * letters of others. So each record from the group's offset on is read once, and a bit is kept for it. While nothing
 * changes, a count only asks the broker for offsets. Thread-safe.
 */
final class WaitingCount {

    private final String group;
    private final LetterReader reader;
    private final Map<TopicPartition, Tally> tallies = new HashMap<>();

    WaitingCount(String group, LetterReader reader) {

        this.group = group;
        this.reader = reader;
    }

    synchronized long count(List<String> topics, Admin admin, ReplayHistory history) {
        Map<String, TopicDescription> described = AdminCalls.describe(admin, topics);
        List<TopicPartition> partitions = AdminCalls.partitionsOf(described.values());
        Map<TopicPartition, Long> starts = AdminCalls.offsets(admin, partitions, OffsetSpec.earliest());
        Map<TopicPartition, Long> ends = AdminCalls.offsets(admin, partitions, OffsetSpec.latest());
        List<Extent> extents = partitions.stream()
                .map(each -> new Extent(each, starts.getOrDefault(each, 0L), ends.getOrDefault(each, 0L)))
                .filter(extent -> !extent.isEmpty())
                .toList();
        tallies.keySet().retainAll(extents.stream().map(Extent::partition).toList());
        if (extents.isEmpty()) {
            return 0;
        }
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>(
                AdminCalls.await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()));
        commits.keySet().retainAll(partitions);
        commits.values().removeIf(Objects::isNull);
        if (commits.isEmpty() && (tallies.isEmpty() || tallies.values().stream().anyMatch(Tally::hadCommit))) {
            history.requireKnownPosition(extents);
        }
        long waiting = 0;
        for (Extent extent : extents) {
            TopicIdentity topic = TopicIdentity.of(
                    Objects.requireNonNull(described.get(extent.partition().topic())));
            Tally tally = tallies.compute(
                    extent.partition(),
                    (partition, known) -> known == null || !known.isOf(topic, extent) ? new Tally(topic) : known);
            waiting += tally.count(extent, commits.get(extent.partition()), history);
        }
        return waiting;
    }

    private final class Tally {
        private final TopicIdentity topic;

        /** The spout's letters from {@code from} up to {@code until}. */
        private OffsetSet own = new OffsetSet();

        private long from;
        private long until;
        private @Nullable OffsetAndMetadata commit;
        private @Nullable Worked worked;

        /** Whether {@code worked} leaves out the batch that a call was copying. */
        private boolean provisional;

        Tally(TopicIdentity topic) {
            this.topic = topic;
        }

        boolean isOf(TopicIdentity now, Extent extent) {
            return !topic.differsFrom(now) && until <= extent.end();
        }

        boolean hadCommit() {
            return commit != null;
        }

        long count(Extent extent, @Nullable OffsetAndMetadata now, ReplayHistory history) {
            Worked known = workedBy(extent, now, history);
            long floor = Math.max(extent.start(), known.position().offset());
            if (floor < from) {
                own = new OffsetSet();
                until = floor;
            }
            own.removeBefore(floor);
            from = floor;
            until = Math.max(until, Math.min(floor, extent.end()));
            if (until < extent.end()) {
                readOn(extent.partition(), history);
            }
            OffsetSet waiting = own.copy();
            waiting.removeAll(known.beyond());
            return waiting.size();
        }

        /** Looking a batch up is dear, so it waits until the commit has stood still, as it does after a crash. */
        private Worked workedBy(Extent extent, @Nullable OffsetAndMetadata now, ReplayHistory history) {
            boolean moved = !Objects.equals(now, commit);
            if (worked == null || moved || provisional) {
                ReplayPosition position = now == null ? null : ReplayPosition.of(now);
                if (worked != null && moved && position != null && position.call() != null) {
                    worked = history.workedIn(extent.partition(), position.withCall(null));
                    provisional = true;
                } else {
                    worked = history.workedIn(extent, now);
                    provisional = false;
                }
                commit = now;
            }
            return worked;
        }

        /** The consumer's own end stops short of a transaction that is open. */
        private void readOn(TopicPartition partition, ReplayHistory history) {
            long end = history.endOf(partition);
            new Extent(partition, until, end).read(history.browser(), record -> {
                if (reader.owns(record)) {
                    own.add(record.offset());
                }
                until = record.offset() + 1;
            });
            until = Math.max(until, end);
        }
    }
}
