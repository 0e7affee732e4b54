package dev.kedge.internal.kafka.consumer;

/**
 * Divides a limit among partitions. Half of it is reserved for them in equal parts, and the other half goes to whichever
 * asks first. So a busy partition is not held to a sliver by idle ones, and a stuck one cannot starve the rest.
 */
final class FairBudget {

    private final long reserve;
    private final long common;
    private long borrowed;

    FairBudget(long limit, int partitions) {
        this.reserve = Math.max(1, limit / 2 / Math.max(1, partitions));
        this.common = limit - reserve * partitions;
    }

    /** Whether a partition that uses this much may take one more record. */
    boolean allowsMore(long used) {
        return used < reserve || borrowed < common;
    }

    /** Notes a change in what one partition uses. */
    void change(long before, long after) {
        borrowed += Math.max(0, after - reserve) - Math.max(0, before - reserve);
    }
}
