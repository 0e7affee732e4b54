package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.Progress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One partition, from its assignment to its revocation: where the poll thread and the spout's thread meet. A partition
 * that comes back is a new assignment, so work from the old assignment cannot touch it.
 */
final class AssignedPartition {

    /**
     * Records from one poll.
     *
     * @param next the offset to fetch after them, which is past any transaction markers
     * @param leaderEpoch that of the record or marker at or before that offset
     */
    record Fetched(
            List<ConsumerRecord<byte[], byte[]>> records, long next, Optional<Integer> leaderEpoch, long bytes) {}

    final TopicPartition partition;

    /** Whether it is a partition of the spout's replay topic. */
    final boolean replays;

    /** The poll thread adds; the spout's thread removes a batch once it has admitted all of it. */
    final Queue<Fetched> inbox = new ConcurrentLinkedQueue<>();

    final AtomicLong inboxBytes = new AtomicLong();

    /** The spout's thread owns these three. The cursor is a place in the first batch of the inbox. */
    final OffsetTracker open;

    int cursor;
    boolean changed;

    /** The spout's thread writes these four. */
    volatile Checkpoint reached;

    volatile @Nullable KafkaMessage holding;
    volatile boolean full;

    /** The answer to {@link #closing}: nothing is open, and {@link #reached} is final. */
    volatile boolean drained;

    /** The poll thread writes the rest. No record is admitted once the spout's thread has seen this. */
    volatile boolean closing;

    volatile boolean ended;

    /** Whether its inbox is full and has stayed so. */
    volatile boolean blocked;

    /** What the consumer was last told. */
    boolean paused;

    volatile long fetchedTo;

    /** What the broker has, as far as it has confirmed. */
    volatile @Nullable Checkpoint committed;

    final long start;

    private final Map<String, String> fields;
    private TopicIdentity topic;
    private Optional<Integer> fetchedEpoch;

    /** @param fields what each of its commits carries, beside the topic's id */
    AssignedPartition(
            TopicPartition partition,
            Checkpoint start,
            boolean replays,
            TopicIdentity topic,
            Map<String, String> fields) {
        this.topic = topic;
        this.fields = Map.copyOf(fields);
        this.fetchedEpoch = start.leaderEpoch();
        this.partition = partition;
        this.replays = replays;
        this.open = new OffsetTracker(start);
        this.reached = start;
        this.start = start.offset();
        this.fetchedTo = start.offset();
    }

    /** A new assignment of the same log. For the poll thread, as are the next five. */
    AssignedPartition successorAt(Checkpoint from) {
        return new AssignedPartition(partition, from, replays, topic, fields);
    }

    TopicIdentity topic() {
        return topic;
    }

    /** Takes the id if it had none, and says whether the topic is still its own. */
    boolean identifyAs(TopicIdentity current) {
        topic = topic.isKnown() ? topic : current;
        return !topic.differsFrom(current);
    }

    /** What it has reached, as it is to be committed. */
    Checkpoint checkpoint() {
        Checkpoint checkpoint = topic.stamp(reached);
        for (Map.Entry<String, String> field : fields.entrySet()) {
            checkpoint = checkpoint.with(field.getKey(), field.getValue());
        }
        return checkpoint;
    }

    /** Where to seek to. With the epoch, the consumer notices if the log has been truncated below it. */
    OffsetAndMetadata fetchPosition() {
        return new OffsetAndMetadata(fetchedTo, fetchedEpoch, "");
    }

    void deliver(Fetched fetched) {
        fetchedTo = fetched.next();
        fetchedEpoch = fetched.leaderEpoch();
        inboxBytes.addAndGet(fetched.bytes());
        inbox.add(fetched);
    }

    /** Shows other threads how far it has got. For the spout's thread. */
    void publish() {
        changed = false;
        reached = open.checkpoint();
        holding = open.oldest();
    }

    /** Lets go of its records, since a tuple that a bolt keeps would keep them all. For the spout's thread. */
    void discard() {
        inbox.clear();
        holding = null;
        for (KafkaMessage oldest = open.oldest(); oldest != null; oldest = open.oldest()) {
            open.finish(oldest, Progress.NONE);
        }
    }
}
