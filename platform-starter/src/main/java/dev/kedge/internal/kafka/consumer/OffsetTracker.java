package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.engine.FutureTimes;
import dev.kedge.internal.engine.Progress;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished records of one assignment, linked in the order of their offsets. The first of them is what the commit cannot
 * pass, so offsets that were never delivered are never waited for. A record that finishes behind an open one leaves
 * only its times, folded into the open record before it, and so costs no memory. Every operation takes constant time.
 * The spout's thread owns it.
 */
final class OffsetTracker {

    private @Nullable KafkaMessage first;
    private @Nullable KafkaMessage last;
    private int count;
    private long bytes;

    /** It may wrap; only differences are used. */
    private int added;

    private long position;
    private Optional<Integer> leaderEpoch;
    private long eventTime;
    private long lastDated;
    private FutureTimes future;

    OffsetTracker(Checkpoint start) {
        this.position = start.offset();
        this.leaderEpoch = start.leaderEpoch();
        this.eventTime = start.eventTime();
        this.lastDated = start.lastDated();
        this.future = start.future();
    }

    void add(KafkaMessage message) {
        message.sequence = added++;
        message.previous = last;
        if (last == null) {
            first = message;
        } else {
            last.next = message;
        }
        last = message;
        count++;
        bytes += message.size;
        position = message.offset + 1;
        leaderEpoch = message.leaderEpoch;
    }

    /** Says that the log holds no further record below this offset. */
    void skipTo(long offset, Optional<Integer> epoch) {
        if (offset > position) {
            position = offset;
            leaderEpoch = epoch;
        }
    }

    /** @param time what the record is {@linkplain Progress#creditedTime credited} with, or {@link Progress#NONE} */
    void finish(KafkaMessage message, long time) {
        long newest = Math.max(time, message.laterTime);
        long dated = Math.max(time == Progress.NONE ? Progress.NONE : message.offset, message.laterDated);
        KafkaMessage previous = message.previous;
        KafkaMessage next = message.next;
        if (previous == null) {
            first = next;
            eventTime = Math.max(eventTime, newest);
            lastDated = Math.max(lastDated, dated);
        } else {
            previous.next = next;
            previous.laterTime = Math.max(previous.laterTime, newest);
            previous.laterDated = Math.max(previous.laterDated, dated);
        }
        if (next == null) {
            last = previous;
        } else {
            next.previous = previous;
        }
        // A bolt may keep a tuple, and with it this message, which must not keep its neighbours alive.
        message.previous = null;
        message.next = null;
        count--;
        bytes -= message.size;
    }

    /** Keeps the event time of a finished record for later, if it is future-dated. */
    void noteFuture(long time, long now) {
        future = future.with(time, now);
    }

    Checkpoint checkpoint() {
        future = future.after(eventTime);
        return new Checkpoint(first == null ? position : first.offset, eventTime, lastDated, future, Map.of())
                .withLeaderEpoch(first == null ? leaderEpoch : first.leaderEpoch);
    }

    @Nullable
    KafkaMessage oldest() {
        return first;
    }

    int count() {
        return count;
    }

    long bytes() {
        return bytes;
    }

    /** The records that would be read again after a crash: the oldest open one, and all after it. */
    int uncommittable() {
        return first == null ? 0 : added - first.sequence;
    }
}
