package dev.kedge.benchmark.job;

import org.jspecify.annotations.Nullable;

/**
 * A record of an input topic. Its partition is its number modulo the topic's count of partitions.
 *
 * @param timestamp null for the time at which it is written
 */
public record Line(
        @Nullable String key, String value, @Nullable Long timestamp) {

    public Line(@Nullable String key, String value) {
        this(key, value, null);
    }
}
