package dev.kedge.internal.kafka.deadletter;

import dev.kedge.Letter;
import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Connections;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.deadletter.DeadLetterFormat.Receipt;
import dev.kedge.internal.kafka.producer.TopicWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One call's work in one partition of a dead-letter topic. A spout's letters are copied to its replay topic, which it
 * reads beside its own; in the source topic, every other group would get them a second time.
 *
 * <p>The group's offset never passes a letter that waits, and the {@link WorkLog} names the later ones that do not. While a
 * batch is being copied, the commit names the call, so that after a crash the next caller can look up which of the batch
 * arrived.
 */
final class PartitionReplay {

    /** A hop keeps no trace of its copies, so this many may be repeated after a crash. */
    private static final int HOP_BATCH = 50;

    /** What the partitions of one call share. */
    record Call(
            Subscription subscription,
            ReplayRoute route,
            TopicLetter.Factory factory,
            Selection selection,
            ReplayReport report,
            Consumer<byte[], byte[]> consumer,
            Connections connections,
            ReplayHistory history,
            LongAdder taken) {}

    private final Call call;
    private final Extent extent;
    private final TopicPartition partition;
    private final boolean intoHop;
    private final Map<Long, ProducerRecord<byte[], byte[]>> copies = new LinkedHashMap<>();
    private long number = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);

    /** The last that this call read or wrote; null before the first. */
    private @Nullable OffsetAndMetadata committed;

    private ReplayPosition position = ReplayPosition.at(0);

    /** The letters from the position on that do not wait, and those of them that the log has yet to name. */
    private OffsetSet worked = new OffsetSet();

    private OffsetSet unlogged = new OffsetSet();

    /** Every record before this has been looked at. */
    private long scanned;

    /** The first letter that this call has left waiting. */
    private long firstLeft = Long.MAX_VALUE;

    private long discarded;
    private boolean hasLogged;
    private boolean cutShort;

    PartitionReplay(Call call, Extent extent) {
        this.call = call;
        this.extent = extent;
        this.partition = extent.partition();
        this.intoHop = call.subscription().replayTopic() == null;
    }

    long end() {
        return extent.end();
    }

    boolean isFinished() {
        return scanned >= extent.end();
    }

    /** @param next where the consumer stands behind the records */
    void take(List<ConsumerRecord<byte[], byte[]>> records, long next) {
        OffsetAndMetadata commit =
                ReplayGroup.commitsIn(List.of(extent), call.consumer()).get(partition);
        if (commit == null || !commit.equals(committed)) {
            load(commit);
        }
        try {
            for (ConsumerRecord<byte[], byte[]> record : records) {
                if (record.offset() >= scanned && record.offset() < extent.end()) {
                    scanned = record.offset();
                    consider(record);
                    scanned++;
                    if (intoHop && copies.size() == HOP_BATCH) {
                        flush();
                    }
                }
            }
            scanned = worked.nextAbsent(Math.max(scanned, Math.min(next, extent.end())));
        } finally {
            // The letters before one that is refused are sent, so that the call stops exactly at it.
            if (!cutShort) {
                flush();
            }
        }
        if (!isFinished() && scanned - next >= ReplayCall.WORTH_A_SEEK) {
            call.consumer().seek(partition, scanned);
        }
    }

    /** Learns what earlier callers have done, and others while the partition was theirs. */
    private void load(@Nullable OffsetAndMetadata commit) {
        Worked found = call.history().workedIn(extent, commit);
        if (found.position().offset() < position.offset()) {
            scanned = 0;
            firstLeft = Long.MAX_VALUE;
        }
        committed = commit;
        position = found.position();
        worked = found.beyond();
        unlogged = found.unlogged();
        scanned = Math.max(scanned, position.offset());
        Long unfinished = position.call();
        if (unfinished != null) {
            // Its copies stay known by its number until the offset or the log accounts for them.
            number = unfinished;
            if (intoHop) {
                call.report().mayRepeat(partition, position.offset());
            }
        }
    }

    private void consider(ConsumerRecord<byte[], byte[]> record) {
        long offset = record.offset();
        Letter letter = worked.contains(offset) ? null : call.factory().letterOf(record);
        if (letter == null) {
            return;
        }
        java.util.function.Consumer<Letter> beforeSending = call.selection().beforeSending();
        if (!call.selection().takes(letter)) {
            firstLeft = Math.min(firstLeft, offset);
        } else if (beforeSending == null) {
            done(offset);
            discarded++;
        } else {
            ProducerRecord<byte[], byte[]> copy = copyOf(record);
            if (copy == null) {
                call.report().damaged(partition);
                done(offset);
            } else {
                beforeSending.accept(letter);
                copies.put(offset, copy);
            }
        }
    }

    private @Nullable ProducerRecord<byte[], byte[]> copyOf(ConsumerRecord<byte[], byte[]> letter) {
        ProducerRecord<byte[], byte[]> copy = call.route().copier().copy(letter);
        if (copy != null) {
            call.report().admit(letter, intoHop || DeadLetterFormat.hasOrigin(letter.headers()));
            if (!intoHop) {
                new Receipt(
                                number,
                                partition,
                                letter.offset(),
                                call.history().identityOf(letter.topic()),
                                call.selection().chooses())
                        .addTo(copy.headers());
            }
        }
        return copy;
    }

    private void done(long offset) {
        worked.add(offset);
        unlogged.add(offset);
    }

    private void flush() {
        // A failure leaves it set, and with it the commit that names this call.
        cutShort = true;
        RuntimeException failure = copies.isEmpty() ? null : send();
        advance(Math.min(scanned, firstLeft), failure != null, false);
        call.taken().add(discarded);
        discarded = 0;
        if (failure != null) {
            throw failure;
        }
        cutShort = false;
    }

    /** Returns the first failure, once every copy has had its answer. */
    private @Nullable RuntimeException send() {
        // If the log cannot be written, that must show before anything is sent.
        advance(position.offset(), true, isLogged() && !hasLogged);
        TopicWriter writer =
                call.connections().writer(call.route().to(), call.route().producer());
        Map<Long, CompletableFuture<RecordMetadata>> writes = new LinkedHashMap<>();
        copies.forEach((offset, copy) -> writes.put(
                offset, writer.post(copy).orTimeout(ReplayCall.LONGEST_STANDSTILL.toSeconds(), TimeUnit.SECONDS)));
        copies.clear();
        RuntimeException failure = null;
        for (Map.Entry<Long, CompletableFuture<RecordMetadata>> write : writes.entrySet()) {
            try {
                AdminCalls.await(write.getValue());
                done(write.getKey());
                call.taken().increment();
            } catch (RuntimeException e) {
                firstLeft = Math.min(firstLeft, write.getKey());
                failure = Objects.requireNonNullElse(failure, e);
            }
        }
        return failure;
    }

    private boolean isLogged() {
        return call.selection().chooses() || position.logged();
    }

    /**
     * Records all that has been done.
     *
     * @param offset no letter before it waits
     * @param copying whether copies may arrive that are not accounted for
     */
    private void advance(long offset, boolean copying, boolean logAnyway) {
        long next = worked.nextAbsent(Math.max(offset, position.offset()));
        worked.removeBefore(next);
        WorkLog.Chain chain = position.chain();
        boolean logged = isLogged();
        if (logged && (logAnyway || !unlogged.isEmpty() || (chain != null && worked.isEmpty()))) {
            unlogged.removeBefore(next);
            chain = call.history()
                    .log()
                    .append(partition, call.history().identityOf(partition.topic()), next, chain, unlogged);
            hasLogged = true;
        }
        unlogged = logged ? new OffsetSet() : worked.copy();
        OffsetAndMetadata commit = new ReplayPosition(
                        next, worked.isEmpty() ? null : chain, copying || !unlogged.isEmpty() ? number : null, logged)
                .toCommit();
        if (!commit.equals(committed)) {
            call.consumer().commitSync(Map.of(partition, commit), Extent.ANSWER);
        }
        committed = commit;
        position = ReplayPosition.of(commit);
    }
}
