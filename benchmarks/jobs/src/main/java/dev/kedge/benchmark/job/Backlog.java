package dev.kedge.benchmark.job;

import java.util.function.LongFunction;

/**
 * What a job's topic holds when the contender starts.
 *
 * @param lines by the record's number, from 0
 */
public record Backlog(long records, LongFunction<Line> lines) {

    /** For input that is written during the run. */
    public static final Backlog EMPTY = new Backlog(0, record -> {
        throw new IndexOutOfBoundsException(record);
    });

    public boolean isEmpty() {
        return records == 0;
    }
}
