package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.spi.OpenMessages;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished records of one assignment. The first of them is what the commit cannot pass, so offsets that were never
 * delivered are never waited for. The spout's thread owns it.
 */
final class OffsetTracker {

    private final OpenMessages<KafkaMessage> open;
    private int count;
    private long bytes;

    /** It may wrap; only differences are used. */
    private int added;

    private boolean changed;
    private long position;
    private Optional<Integer> leaderEpoch;

    OffsetTracker(CommitPosition start) {
        this.open = new OpenMessages<>(start.eventTime(), start.lastDated(), start.future());
        this.position = start.offset();
        this.leaderEpoch = start.leaderEpoch();
    }

    KafkaMessage add(AssignedPartition assignment, ConsumerRecord<byte[], byte[]> record) {
        KafkaMessage message = new KafkaMessage(assignment, record, added++);
        open.add(message);
        changed = true;
        count++;
        bytes += message.size;
        position = message.offset + 1;
        leaderEpoch = message.leaderEpoch;
        return message;
    }

    /** Says that the log holds no further record below this offset. */
    void skipTo(long offset, Optional<Integer> epoch) {
        if (offset > position) {
            changed = true;
            position = offset;
            leaderEpoch = epoch;
        }
    }

    /** @param time what the record is {@linkplain Progress#creditedTime credited} with, or {@link Progress#NONE} */
    void finish(KafkaMessage message, long time) {
        open.finish(message, time);
        changed = true;
        count--;
        bytes -= message.size;
    }

    /** Keeps the event time of a finished record for later, if it is future-dated. */
    void noteFuture(long time, long now) {
        open.noteFuture(time, now);
    }

    /** Whether anything has happened since this was last called. */
    boolean takeChanged() {
        boolean was = changed;
        changed = false;
        return was;
    }

    CommitPosition commitPosition() {
        KafkaMessage first = open.oldest();
        return new CommitPosition(
                        first == null ? position : first.offset,
                        open.eventTime(),
                        open.lastDated(),
                        open.future(),
                        Map.of())
                .withLeaderEpoch(first == null ? leaderEpoch : first.leaderEpoch);
    }

    @Nullable
    KafkaMessage oldest() {
        return open.oldest();
    }

    int count() {
        return count;
    }

    long bytes() {
        return bytes;
    }

    /** The records that would be read again after a crash: the oldest open one, and all after it. */
    int uncommittable() {
        KafkaMessage first = open.oldest();
        return first == null ? 0 : added - first.sequence;
    }
}
