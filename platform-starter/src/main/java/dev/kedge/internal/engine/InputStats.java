package dev.kedge.internal.engine;

/** What one task did with one input. Each counter has one writer at a time, and is read without a lock. */
@SuppressWarnings("EnumOrdinal") // The positions are never stored, and an EnumMap would box each count.
public final class InputStats {

    private final long[] failed = new long[Failure.Reason.values().length];
    private long acked;
    private long executed;
    private long executeNanos;
    private long duplicates;
    private long late;
    private long conflicts;

    InputStats() {}

    void countAttempt() {
        executed++;
    }

    void addExecuteNanos(long nanos) {
        executeNanos += nanos;
    }

    void countAck() {
        acked++;
    }

    void countSkipped(boolean wasDuplicate, boolean wasLate) {
        duplicates += wasDuplicate ? 1 : 0;
        late += wasLate ? 1 : 0;
    }

    void countConflict() {
        conflicts++;
    }

    void countFailure(Failure.Reason reason) {
        failed[reason.ordinal()]++;
    }

    public long acked() {
        return acked;
    }

    public long failed(Failure.Reason reason) {
        return failed[reason.ordinal()];
    }

    /** Attempts, counted per tuple. */
    public long executed() {
        return executed;
    }

    public long executeNanos() {
        return executeNanos;
    }

    public long duplicates() {
        return duplicates;
    }

    /** Calls that ran again because their ledger refused them. */
    public long conflicts() {
        return conflicts;
    }

    public long late() {
        return late;
    }
}
