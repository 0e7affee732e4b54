package dev.kedge.internal.observe;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One spout's complete latencies, counted in buckets that are a fifth apart. Thread-safe. */
final class Latencies {

    private static final long[] BOUNDS = LongStream.iterate(
                    Duration.ofNanos(10_000).toNanos(),
                    bound -> bound < Duration.ofDays(1).toNanos(),
                    bound -> bound * 6 / 5)
            .toArray();

    private final AtomicLongArray counts = new AtomicLongArray(BOUNDS.length);
    private volatile LongConsumer listener = nanos -> {};

    void listen(LongConsumer next) {
        listener = next;
    }

    void record(long nanos) {
        int found = Arrays.binarySearch(BOUNDS, nanos);
        counts.incrementAndGet(Math.min(BOUNDS.length - 1, found < 0 ? -found - 1 : found));
        listener.accept(nanos);
    }

    /** Takes the counts since the last call. */
    long[] drain() {
        return IntStream.range(0, BOUNDS.length)
                .mapToLong(bucket -> counts.getAndSet(bucket, 0))
                .toArray();
    }

    /** The upper bound in milliseconds of the bucket that holds a quantile, or null if nothing was counted. */
    static @Nullable Double quantileMillis(List<long[]> drained, double quantile) {
        double rank = Math.ceil(
                quantile * drained.stream().flatMapToLong(Arrays::stream).sum());
        long seen = 0;
        for (int bucket = 0; rank > 0 && bucket < BOUNDS.length; bucket++) {
            for (long[] counts : drained) {
                seen += counts[bucket];
            }
            if (seen >= rank) {
                return Labels.millis((double) BOUNDS[bucket]);
            }
        }
        return null;
    }
}
