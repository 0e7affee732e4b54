package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.kafka.KafkaSettings;
import dev.kedge.internal.kafka.Subscription;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;

/**
 * The real feed of a spout task, with its budgets, offsets and event times, for a simulation that does the polling.
 * Partitions are those of one topic, which has the spout's name.
 */
public final class SimulatedConsumer {

    private final String spout;
    private final AssignedPartitions assignments = new AssignedPartitions();
    private final Map<Integer, AssignedPartition> assigned = new HashMap<>();
    private final KafkaFeed feed;

    public interface Poller {

        void start(Intake<?> intake);

        void stop();
    }

    public SimulatedConsumer(
            String spout,
            int maxPending,
            LongSupplier clock,
            Poller poller,
            Progress progress,
            Function<KafkaMessage, CompletionStage<?>> deadLetters) {
        this.spout = spout;
        this.feed = new KafkaFeed(
                new Subscription(spout, 1, List.of(spout), spout, null, false, Map.of()),
                new KafkaSettings(spout, maxPending, 1 << 20, 1_000, Duration.ZERO, Duration.ZERO, false, null, null),
                assignments,
                new KafkaFeed.Poller() {
                    @Override
                    public void start(Intake<?> intake) {
                        assignments.connect(intake::wake, null);
                        poller.start(intake);
                    }

                    @Override
                    public void stop() {
                        poller.stop();
                    }

                    @Override
                    public Progress progress() {
                        return progress;
                    }

                    @Override
                    public long currentTimeMillis() {
                        return clock.getAsLong();
                    }
                },
                List::of,
                (message, failure) -> deadLetters.apply(message));
    }

    public Feed<KafkaMessage> feed() {
        return feed;
    }

    /** What the monitor makes of a partition's commit. */
    public static Progress.Partition progressOf(String spout, int partition, OffsetAndMetadata commit, long end) {
        return TopicMonitor.progressOf(new TopicPartition(spout, partition), commit, 0, end);
    }

    public void assign(int partition, OffsetAndMetadata commit) {
        AssignedPartition assignment = new AssignedPartition(
                new TopicPartition(spout, partition),
                CommitPosition.of(commit),
                false,
                TopicIdentity.of(commit),
                Map.of());
        assigned.put(partition, assignment);
        assignments.add(List.of(assignment));
    }

    public void deliver(int partition, long offset, long timestamp, int key) {
        ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>(
                spout,
                partition,
                offset,
                timestamp,
                TimestampType.CREATE_TIME,
                1,
                0,
                new byte[] {(byte) key},
                new byte[0],
                new RecordHeaders(),
                Optional.empty());
        assigned.get(partition)
                .deliver(new Inbox.Fetched(List.of(record), offset + 1, Optional.empty(), KafkaMessage.sizeOf(record)));
        assignments.wakeSpout();
    }

    /** What would be committed now. */
    public OffsetAndMetadata reached(int partition) {
        return assigned.get(partition).commitPosition().toCommit();
    }

    /** Has the partition admit nothing more, and says whether all that it had admitted has finished. */
    public boolean drain(int partition) {
        AssignedPartition assignment = assigned.get(partition);
        assignment.close();
        assignments.wakeSpout();
        return assignment.isDrained();
    }

    public void end(int partition) {
        assignments.end(List.of(assigned.remove(partition)));
    }

    public boolean isOfPresentAssignment(KafkaMessage message) {
        return !message.assignment.hasEnded();
    }
}
