package dev.kedge.benchmark.job;

import java.util.function.LongFunction;

/**
 * What a job's topic holds when the contender starts.
 *
 * @param lines by the record's number, from 0
 */
public record Backlog(long records, LongFunction<Line> lines) {}
