package dev.kedge.benchmark.job;

import java.util.List;

/** What a contender has published. */
interface Output {

    /** A total, and when it was published, in milliseconds of the epoch. */
    record Result(Total total, long publishedAt) {}

    /** Waits for {@code count} results, and returns all that there are by then. Those of one pane are in order. */
    List<Result> await(long count);
}
