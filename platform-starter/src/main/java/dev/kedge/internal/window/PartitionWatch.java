package dev.kedge.internal.window;

import static dev.kedge.internal.engine.Progress.NONE;

import dev.kedge.internal.engine.Progress.Partition;

/** For how long an unbroken series of readings has shown nothing in one partition but future-dated records. */
final class PartitionWatch {

    private Partition last;

    /** All that was written up to this time is committed. */
    private long caughtUpAt = NONE;

    /** The first {@link #caughtUpAt} since the last dated record. */
    private long quietSince = NONE;

    // An end that the commits have yet to reach, and when it was read. A partition that gets future-dated records all
    // the time may never be seen without a backlog, and must not hold windows open for that.
    private long goal;
    private long goalReadAt = NONE;

    PartitionWatch(Partition first) {
        this.last = first;
    }

    /** Takes in a new reading, and says whether the partition has had a dated record since the one before. */
    boolean see(Partition partition, long askedAt) {
        boolean active = partition.lastDated() != last.lastDated() || partition.committed() < last.committed();
        last = partition;
        if (active) {
            forget();
        }
        if (partition.committed() >= partition.end()) {
            caughtUp(askedAt);
            return active;
        }
        if (goalReadAt != NONE && partition.committed() >= goal && partition.committed() > partition.lastDated()) {
            caughtUp(goalReadAt);
        }
        if (goalReadAt == NONE) {
            goal = partition.end();
            goalReadAt = askedAt;
        }
        return active;
    }

    private void caughtUp(long at) {
        caughtUpAt = at;
        quietSince = quietSince == NONE ? at : quietSince;
        goalReadAt = NONE;
    }

    void forget() {
        caughtUpAt = NONE;
        quietSince = NONE;
        goalReadAt = NONE;
    }

    /** Whether it was idle at {@link #caughtUpAt()}. What has come since is not known. */
    boolean wasIdle(long idleTimeout) {
        return quietSince != NONE && caughtUpAt - quietSince >= idleTimeout;
    }

    long caughtUpAt() {
        return caughtUpAt;
    }

    long quietSince() {
        return quietSince;
    }

    long eventTime() {
        return last.eventTime();
    }

    /**
     * Its event time, with the future-dated records that the clock has passed. Only for a partition that was idle at
     * that moment, since they would overtake a backlog, or older records that keep coming.
     */
    long eventTimeAt(long clock) {
        return Math.max(last.eventTime(), last.future().newestBy(clock));
    }
}
