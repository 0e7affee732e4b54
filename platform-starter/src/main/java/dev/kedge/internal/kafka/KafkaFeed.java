package dev.kedge.internal.kafka;

import dev.kedge.Origin;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Feed;
import dev.kedge.internal.engine.Intake;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.engine.Scheduler;
import dev.kedge.internal.graph.Keys;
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
final class KafkaFeed implements Feed<KafkaMessage> {

    /** Fills the claims, and commits what they have reached. */
    interface Poller {

        void start(Intake<?> intake);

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
    private final Claims claims;
    private final Poller poller;
    private final Unpacking unpacking;
    private final BiFunction<KafkaMessage, Failure, CompletionStage<?>> deadLetters;
    private @Nullable Intake<KafkaMessage> intake;
    private volatile @Nullable Thread owner;

    /** The claims as of the last poll, and the budgets that they share. */
    private Map<TopicPartition, Claim> adopted = Map.of();

    private Claim[] inTurn = new Claim[0];
    private Share records = new Share(1, 0);
    private Share bytes = new Share(1, 0);
    private int turn;
    private long now;

    KafkaFeed(
            Subscription subscription,
            KafkaSettings settings,
            Claims claims,
            Poller poller,
            Unpacking unpacking,
            BiFunction<KafkaMessage, Failure, CompletionStage<?>> deadLetters) {
        this.subscription = subscription;
        this.settings = settings;
        this.claims = claims;
        this.poller = poller;
        this.unpacking = unpacking;
        this.deadLetters = deadLetters;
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
        Map<TopicPartition, Claim> current = claims.current();
        if (current != adopted) {
            adopt(current, spout);
        }
        int room = spout.room();
        int from = turn;
        for (int i = 0; i < inTurn.length; i++) {
            int index = (from + i) % inTurn.length;
            Claim claim = inTurn[index];
            boolean closing = claim.closing;
            int admitted = closing ? 0 : admit(claim, room, spout);
            if (admitted > 0) {
                room -= admitted;
                turn = index + 1;
            }
            report(claim, closing);
        }
        return Scheduler.NEVER;
    }

    private void adopt(Map<TopicPartition, Claim> current, Intake<KafkaMessage> spout) {
        if (Arrays.stream(inTurn).anyMatch(claim -> current.get(claim.partition) != claim)) {
            spout.revoke(message -> current.get(message.claim.partition) != message.claim);
            Arrays.stream(inTurn)
                    .filter(claim -> current.get(claim.partition) != claim)
                    .forEach(Claim::discard);
        }
        adopted = current;
        inTurn = current.values().toArray(Claim[]::new);
        records = new Share(settings.maxPending(), inTurn.length);
        bytes = new Share(settings.maxPendingBytes(), inTurn.length);
        for (Claim claim : inTurn) {
            records.change(0, claim.open.count());
            bytes.change(0, claim.open.bytes());
        }
    }

    private int admit(Claim claim, int room, Intake<KafkaMessage> spout) {
        int admitted = 0;
        for (Claim.Fetched batch = claim.inbox.peek(); batch != null; batch = claim.inbox.peek()) {
            List<ConsumerRecord<byte[], byte[]>> fetched = batch.records();
            int count = fetched.size();
            while (claim.cursor < count) {
                if (admitted >= room || !hasBudget(claim.open)) {
                    return admitted;
                }
                // A record is admitted whole, or else the commit could pass it while a part is unread.
                List<ConsumerRecord<byte[], byte[]>> parts = unpacking.unpack(fetched.get(claim.cursor++));
                for (int i = 0; i < parts.size(); i++) {
                    KafkaMessage message = new KafkaMessage(claim, parts.get(i));
                    track(message);
                    spout.admit(message, orderKey(message));
                }
                admitted += parts.size();
            }
            claim.cursor = 0;
            claim.changed = true;
            claim.open.skipTo(batch.next(), batch.leaderEpoch());
            claim.inbox.remove();
            claim.inboxBytes.addAndGet(-batch.bytes());
            claims.wakePoller();
        }
        return admitted;
    }

    private boolean hasBudget(OpenRecords open) {
        return records.allowsMore(open.count())
                && bytes.allowsMore(open.bytes())
                && open.uncommittable() < settings.maxUncommitted();
    }

    private void track(KafkaMessage message) {
        OpenRecords open = message.claim.open;
        records.change(open.count(), open.count() + 1L);
        bytes.change(open.bytes(), open.bytes() + message.size);
        open.add(message);
        message.claim.changed = true;
    }

    private @Nullable Object orderKey(KafkaMessage message) {
        if (subscription.ordersByPartition()) {
            return message.claim.partition;
        }
        byte[] key = message.record().key();
        return key == null ? null : Keys.canonical(key);
    }

    private void report(Claim claim, boolean closing) {
        if (claim.changed) {
            claim.publish();
        }
        boolean full = !hasBudget(claim.open);
        if (full != claim.full) {
            claim.full = full;
        }
        if (closing && claim.open.count() == 0 && !claim.drained) {
            claim.drained = true;
            claims.wakePoller();
        }
    }

    @Override
    public void finished(KafkaMessage message, long eventTime, boolean deadLettered) {
        OpenRecords open = message.claim.open;
        records.change(open.count(), open.count() - 1L);
        bytes.change(open.bytes(), open.bytes() - message.size);
        long written = message.timestamp;
        open.finish(
                message,
                eventTime == NO_TIME
                        ? Progress.NONE
                        : Progress.creditedTime(eventTime, written < 0 ? now : written, now));
        open.noteFuture(eventTime, now);
        message.claim.changed = true;
    }

    @Override
    public CompletionStage<?> deadLetter(KafkaMessage message, Failure failure) {
        // The next poll revokes a record whose claim has ended, and its new owner will judge it.
        return message.claim.ended ? new CompletableFuture<Void>() : deadLetters.apply(message, failure);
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
            Arrays.stream(inTurn).forEach(Claim::publish);
        }
        poller.stop();
    }
}
