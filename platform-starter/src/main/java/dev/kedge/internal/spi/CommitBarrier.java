package dev.kedge.internal.spi;

import dev.kedge.internal.engine.Progress;
import java.util.HashMap;
import java.util.Map;

/** Tells when all that a spout's partitions held at some moment has been committed. One thread at a time. */
public final class CommitBarrier {

    private final Progress progress;
    private final long setAt;
    private final Map<String, Long> goals = new HashMap<>();

    /** @param setAt the moment, in epoch milliseconds */
    public CommitBarrier(Progress progress, long setAt) {
        this.progress = progress;
        this.setAt = setAt;
    }

    /** Ask often: a partition's goal is the first end that this sees. */
    public boolean isPassed() {
        Progress.Reading reading = progress.latest();
        if (reading == null || reading.askedAt() < setAt) {
            return false;
        }
        boolean passed = true;
        for (Progress.Partition partition : reading.partitions()) {
            // The end falls back when a topic is made again.
            passed &= partition.committed() >= goals.merge(partition.name(), partition.end(), Math::min);
        }
        return passed;
    }
}
