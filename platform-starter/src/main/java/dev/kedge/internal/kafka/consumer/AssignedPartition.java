package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.spi.BrokerStatus;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One partition, from its assignment to its revocation: where the poll thread and the spout's thread meet. A partition
 * that comes back is a new assignment, so work from the old assignment cannot touch it.
 */
final class AssignedPartition {

    final TopicPartition partition;

    /** Whether it is a partition of the spout's replay topic. */
    final boolean replays;

    final Inbox inbox = new Inbox();

    /** The spout's thread owns it. */
    final OffsetTracker open;

    final long start;
    final Rewound rewound;

    /** The spout's thread writes these four. */
    private volatile CommitPosition reached;

    private volatile @Nullable KafkaMessage holding;
    private volatile boolean full;
    private volatile boolean drained;

    /** The poll thread writes the rest. */
    private volatile boolean closing;

    private volatile boolean ended;
    private volatile boolean blocked;
    private volatile long fetchedTo;
    private volatile @Nullable CommitPosition committed;

    private final Map<String, String> fields;
    private TopicIdentity topic;
    private Optional<Integer> fetchedEpoch;

    /** @param fields what each of its commits carries, beside the topic's id */
    AssignedPartition(
            TopicPartition partition,
            CommitPosition start,
            boolean replays,
            TopicIdentity topic,
            Map<String, String> fields) {
        this.topic = topic;
        this.fields = Map.copyOf(fields);
        this.rewound = Rewound.of(fields.get(Rewound.FIELD));
        this.fetchedEpoch = start.leaderEpoch();
        this.partition = partition;
        this.replays = replays;
        this.open = new OffsetTracker(start);
        this.reached = start;
        this.start = start.offset();
        this.fetchedTo = start.offset();
    }

    /** A new assignment of the same log. For the poll thread, as is all down to {@link #end}. */
    AssignedPartition successorAt(CommitPosition from) {
        // Offsets past a truncation are those of new records, which are for every branch.
        Map<String, String> kept = new HashMap<>(fields);
        kept.computeIfPresent(
                Rewound.FIELD,
                (name, field) -> new Rewound(rewound.replay(), Math.min(rewound.until(), from.offset())).toField());
        return new AssignedPartition(partition, from, replays, topic, kept);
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
    CommitPosition commitPosition() {
        CommitPosition position = topic.stamp(reached);
        for (Map.Entry<String, String> field : fields.entrySet()) {
            position = position.with(field.getKey(), field.getValue());
        }
        return position;
    }

    /** Where to seek to. With the epoch, the consumer notices if the log has been truncated below it. */
    OffsetAndMetadata fetchPosition() {
        return new OffsetAndMetadata(fetchedTo, fetchedEpoch, "");
    }

    void deliver(Inbox.Fetched fetched) {
        fetchedTo = fetched.next();
        fetchedEpoch = fetched.leaderEpoch();
        inbox.add(fetched);
    }

    void confirm(CommitPosition commit) {
        committed = commit;
    }

    /** @param atLimit whether its inbox is full, and has stayed so */
    void noteInbox(boolean atLimit) {
        blocked = atLimit && !inbox.isEmpty();
    }

    /** No record is admitted once the spout's thread has seen this. */
    void close() {
        closing = true;
    }

    void end() {
        ended = true;
    }

    /** Shows other threads how far it has got. For the spout's thread, as are the next three. */
    void publish() {
        if (open.takeChanged()) {
            reached = open.commitPosition();
            holding = open.oldest();
        }
    }

    void noteBudget(boolean spent) {
        if (spent != full) {
            full = spent;
        }
    }

    /** Answers {@link #close} once nothing is open, and says whether this call did. */
    boolean noteDrained() {
        if (drained || open.count() > 0) {
            return false;
        }
        drained = true;
        return true;
    }

    /** Lets go of its records, since a tuple that a bolt keeps would keep them all. */
    void discard() {
        inbox.clear();
        holding = null;
        for (KafkaMessage oldest = open.oldest(); oldest != null; oldest = open.oldest()) {
            open.finish(oldest, Progress.NONE);
        }
    }

    CommitPosition reached() {
        return reached;
    }

    /** What the broker has, as far as it has confirmed. */
    @Nullable
    CommitPosition committed() {
        return committed;
    }

    boolean isClosing() {
        return closing;
    }

    /** Whether nothing is open after {@link #close}, so that {@link #reached} is final. */
    boolean isDrained() {
        return drained;
    }

    boolean hasEnded() {
        return ended;
    }

    boolean isBlocked() {
        return blocked;
    }

    /** @param logEnd 0 if it is not known */
    BrokerStatus.Partition status(Subscription subscription, int task, long logEnd) {
        CommitPosition confirmed = subscription.groupId() == null ? reached : committed;
        long offset = confirmed == null ? start : confirmed.offset();
        KafkaMessage oldest = holding;
        return new BrokerStatus.Partition(
                subscription.spout(),
                task,
                partition.topic(),
                partition.partition(),
                offset,
                Math.max(0, Math.max(fetchedTo, logEnd) - offset),
                oldest == null ? null : oldest.origin(subscription.spout()),
                full,
                blocked);
    }
}
