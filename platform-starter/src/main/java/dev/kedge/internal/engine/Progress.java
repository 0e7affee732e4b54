package dev.kedge.internal.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far one spout has got, over all its partitions, whichever replica owns them. It states facts only;
 * watermarks, idleness and the retention of marks are derived from them. Times are the scheduler's epoch milliseconds.
 */
public interface Progress {

    /** An event time or position that is not known. Less than any that is. */
    long NONE = Long.MIN_VALUE;

    /** How far a producer's clock may be ahead of ours before its records count as future-dated. */
    long CLOCK_SKEW_MILLIS = 1_000;

    /**
     * The newest complete answer, or null if there is none yet or the last question failed. Called from any thread,
     * several times a second, and must not block. A remote source asks about twice a second, from the first call on.
     */
    @Nullable
    Reading latest();

    static boolean isFutureDated(long eventTime, long now) {
        return eventTime > now + CLOCK_SKEW_MILLIS;
    }

    /**
     * How far a record moves its partition's event time: {@link #NONE} if it is future-dated, and never past the moment
     * it was written, so that it moves time no further when it is read from a backlog than when it is read at once.
     *
     * @param writtenAt the record's own timestamp; {@code now} if it has none
     */
    static long creditedTime(long eventTime, long writtenAt, long now) {
        return isFutureDated(eventTime, now) ? NONE : Math.min(eventTime, Math.min(writtenAt, now));
    }

    /**
     * One answer.
     *
     * @param askedAt whatever was written or committed up to and including this millisecond is in the answer. For a
     *     remote source, that is the millisecond before its first request
     * @param partitions all of them. A topic that does not exist is one empty partition
     */
    record Reading(long askedAt, List<Partition> partitions) {}

    /**
     * One partition.
     *
     * @param name unique within the source, and the same in every reading
     * @param committed every record below this position is finished; the start of the log, if that is greater or
     *     nothing is committed
     * @param end the position after the last record written, those of open transactions included
     * @param eventTime the greatest {@link #creditedTime} among committed records, or {@link #NONE}. It may trail while
     *     records are in flight, but never leads
     * @param lastDated the position of the last record with a credited time, among those read before the commit, or
     *     {@link #NONE}. Records that are future-dated or yield no tuple do not keep a partition from going idle
     * @param future the times of finished records that were future-dated. It may include some that are not committed
     */
    record Partition(String name, long committed, long end, long eventTime, long lastDated, FutureTimes future) {

        /** One with no future-dated record. */
        public Partition(String name, long committed, long end, long eventTime, long lastDated) {
            this(name, committed, end, eventTime, lastDated, FutureTimes.EMPTY);
        }
    }
}
