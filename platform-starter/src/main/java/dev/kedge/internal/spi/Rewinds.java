package dev.kedge.internal.spi;

import java.time.Instant;
import java.util.List;

/** Moves spouts back in their logs, for a replay. Methods block, and throw if the broker does not answer. Thread-safe. */
public interface Rewinds {
    /** The offsets of one partition that are read again: from the first, and below the second. */
    record Range(String spout, String topic, int partition, long from, long until) {
        public long size() {
            return until - from;
        }
    }

    /**
     * A range for each partition that has a commit, which is where it ends.
     *
     * @throws GroupOffsets.Refused if records from that time on may be gone
     */
    List<Range> plan(String spout, Instant since);

    /** Whether no replica reads it. */
    boolean hasStopped(String spout);

    /** Commits the start of each range that has not yet been rewound for this replay. Its spout must have stopped. */
    void rewind(List<Range> ranges, long replay);

    /** How many of their offsets are not committed. */
    long remaining(List<Range> ranges);
}
