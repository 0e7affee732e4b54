package dev.kedge.internal.kafka.consumer;

import dev.kedge.Origin;
import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.kafka.KafkaSettings;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Admits fetched records to a spout task, within each partition's budget, and tracks which of them have finished. */
public final class KafkaFeed implements Feed<KafkaMessage> {

    /** Fills the assignments, and commits what they have reached. */
    interface Poller {

        void start(Intake<?> intake);

        /** Comes before {@link #start}. */
        default void obey(BranchReplay.Gate gate) {}

        /** Returns after the last commit, or after a few seconds. */
        void stop();

        Progress progress();

        /** The clock by which records count as future-dated. */
        default long currentTimeMillis() {
            return System.currentTimeMillis();
        }
    }

    private final Subscription subscription;
    private final KafkaSettings settings;
    private final AssignedPartitions assignments;
    private final Poller poller;
    private final Unpacking unpacking;
    private final BiFunction<KafkaMessage, Failure, CompletionStage<?>> deadLetters;
    private @Nullable Intake<KafkaMessage> intake;
    private volatile @Nullable Thread owner;

    /** The assignments as of the last poll, and the budgets that they share. */
    private Map<TopicPartition, AssignedPartition> adopted = Map.of();

    private AssignedPartition[] inTurn = new AssignedPartition[0];
    private FairBudget records = new FairBudget(1, 0);
    private FairBudget bytes = new FairBudget(1, 0);
    private boolean overBudget;
    private int turn;
    private long now;

    public KafkaFeed(
            Subscription subscription,
            KafkaSettings settings,
            AssignedPartitions assignments,
            Poller poller,
            Unpacking unpacking,
            BiFunction<KafkaMessage, Failure, CompletionStage<?>> deadLetters) {
        this.subscription = subscription;
        this.settings = settings;
        this.assignments = assignments;
        this.poller = poller;
        this.unpacking = unpacking;
        this.deadLetters = deadLetters;
    }

    @Override
    public void obey(BranchReplay.Gate gate) {
        poller.obey(gate);
    }

    @Override
    public long replayOf(KafkaMessage message) {
        return message.replay();
    }

    @Override
    public void open(Intake<KafkaMessage> given) {
        intake = given;
        owner = Thread.currentThread();
        poller.start(given);
    }

    @Override
    public long poll() {
        Intake<KafkaMessage> spout = Objects.requireNonNull(intake);
        now = poller.currentTimeMillis();
        Map<TopicPartition, AssignedPartition> current = assignments.current();
        if (current != adopted) {
            adopt(current, spout);
        }
        int room = spout.room();
        overBudget = false;
        int from = turn;
        for (int i = 0; i < inTurn.length; i++) {
            int index = (from + i) % inTurn.length;
            AssignedPartition assignment = inTurn[index];
            boolean closing = assignment.isClosing();
            int admitted = closing ? 0 : admit(assignment, room, spout);
            if (admitted > 0) {
                room -= admitted;
                turn = index + 1;
            }
            report(assignment, closing);
        }
        return Scheduler.NEVER;
    }

    @Override
    public boolean isHeldBack() {
        return overBudget;
    }

    private void adopt(Map<TopicPartition, AssignedPartition> current, Intake<KafkaMessage> spout) {
        if (Arrays.stream(inTurn).anyMatch(assignment -> current.get(assignment.partition) != assignment)) {
            spout.revoke(message -> current.get(message.assignment.partition) != message.assignment);
            Arrays.stream(inTurn)
                    .filter(assignment -> current.get(assignment.partition) != assignment)
                    .forEach(AssignedPartition::discard);
        }
        adopted = current;
        inTurn = current.values().toArray(AssignedPartition[]::new);
        records = new FairBudget(settings.maxPending(), inTurn.length);
        bytes = new FairBudget(settings.maxPendingBytes(), inTurn.length);
        for (AssignedPartition assignment : inTurn) {
            records.change(0, assignment.open.count());
            bytes.change(0, assignment.open.bytes());
        }
    }

    private int admit(AssignedPartition assignment, int room, Intake<KafkaMessage> spout) {
        int admitted = 0;
        Inbox inbox = assignment.inbox;
        for (Inbox.Fetched batch = inbox.first(); batch != null; batch = inbox.first()) {
            while (inbox.hasMoreOf(batch)) {
                boolean allowed = hasBudget(assignment.open);
                if (admitted >= room || !allowed) {
                    overBudget |= !allowed;
                    return admitted;
                }
                // A record is admitted whole, or else the commit could pass it while a part is unread.
                List<ConsumerRecord<byte[], byte[]>> parts = unpacking.unpack(inbox.takeFrom(batch));
                for (int i = 0; i < parts.size(); i++) {
                    KafkaMessage message = track(assignment, parts.get(i));
                    spout.admit(message, orderKey(message));
                }
                admitted += parts.size();
            }

            assignment.open.skipTo(batch.next(), batch.leaderEpoch());
            inbox.removeFirst();
            assignments.wakePoller();
        }
        return admitted;
    }

    private boolean hasBudget(OffsetTracker open) {
        return records.allowsMore(open.count())
                && bytes.allowsMore(open.bytes())
                && open.uncommittable() < settings.maxUncommitted();
    }

    private KafkaMessage track(AssignedPartition assignment, ConsumerRecord<byte[], byte[]> record) {
        OffsetTracker open = assignment.open;
        KafkaMessage message = open.add(assignment, record);
        records.change(open.count() - 1L, open.count());
        bytes.change(open.bytes() - message.size, open.bytes());
        return message;
    }

    private @Nullable Object orderKey(KafkaMessage message) {
        if (subscription.ordersByPartition()) {
            return message.assignment.partition;
        }
        byte[] key = message.record().key();
        return key == null ? null : Keys.canonical(key);
    }

    private void report(AssignedPartition assignment, boolean closing) {
        assignment.publish();
        assignment.noteBudget(!hasBudget(assignment.open));
        if (closing && assignment.noteDrained()) {
            assignments.wakePoller();
        }
    }

    @Override
    public void finished(KafkaMessage message, long eventTime, boolean deadLettered) {
        OffsetTracker open = message.assignment.open;
        records.change(open.count(), open.count() - 1L);
        bytes.change(open.bytes(), open.bytes() - message.size);
        long written = message.timestamp;
        open.finish(
                message,
                eventTime == NO_TIME
                        ? Progress.NONE
                        : Progress.creditedTime(eventTime, written < 0 ? now : written, now));
        open.noteFuture(eventTime, now);
    }

    @Override
    public CompletionStage<?> deadLetter(KafkaMessage message, Failure failure) {
        // The next poll revokes a record whose assignment has ended, and its new owner will judge it.
        return message.assignment.hasEnded() ? new CompletableFuture<Void>() : deadLetters.apply(message, failure);
    }

    @Override
    public String id(KafkaMessage message) {
        return message.id();
    }

    @Override
    public Origin origin(KafkaMessage message, long sequence) {
        return message.origin(subscription.spout());
    }

    @Override
    public long timestamp(KafkaMessage message) {
        return message.timestamp < 0 ? NO_TIME : message.timestamp;
    }

    @Override
    public Progress progress() {
        return poller.progress();
    }

    @Override
    public void close() {
        // If the spout's thread is hung, what it last published stands.
        if (Thread.currentThread().equals(owner)) {
            Arrays.stream(inTurn).forEach(AssignedPartition::publish);
        }
        poller.stop();
    }
}
