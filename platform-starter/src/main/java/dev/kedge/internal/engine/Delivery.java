package dev.kedge.internal.engine;

import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A tuple that has reached its task, over all its attempts there. A plain call that succeeds needs none.
 *
 * <p>It is open until it is acked, failed or timed out. While it is open it waits, is {@linkplain #startAttempt in a
 * call}, or is {@linkplain #holdUntil held}. {@link TupleOutcomes} decides each transition.
 */
public final class Delivery extends TupleView {
    enum Status {
        OPEN,
        ACKED,
        FAILED,
        /** What the bolt does with it afterwards is ignored. */
        TIMED_OUT
    }

    /** The task that a tuple has reached. Any thread may call it, unless a method says otherwise. */
    interface Owner {
        TaskEnvironment task();

        void ack(Delivery tuple);

        void fail(Delivery tuple, Throwable cause);

        /** Gives the action those of the anchors that have not timed out, none of which can end until it returns. */
        void whileOpen(List<Delivery> anchors, Consumer<List<Delivery>> action);

        /** For the task's thread. */
        void defer(long nanos, Runnable action);
    }

    final Owner owner;
    final Port port;

    /** Its place in the order of arrival. */
    final long sequence;

    private volatile Status status = Status.OPEN;
    private volatile long deadline = Scheduler.NEVER;
    private volatile @Nullable Call call;

    /** The task's thread writes these six. */
    private volatile int retries;

    private RetryRules.Tally failures = RetryRules.Tally.NONE;
    private int conflicts;
    private int batchLimit = Integer.MAX_VALUE;
    private long rank;
    private boolean probe;

    /** Its lane, while it is in one, and its slot among the tuples in lanes. The task's thread owns them. */
    private Lanes.@Nullable Lane lane;

    private int slot;

    /** Guarded by this. */
    private int @Nullable [] emitted;

    Delivery(Owner owner, Port port, Envelope envelope, long sequence) {
        super(envelope, owner.task().task());
        this.owner = owner;
        this.port = port;
        this.sequence = sequence;
        this.rank = sequence;
    }

    void enter(Lanes.Lane own, int freeSlot) {
        lane = own;
        slot = freeSlot;
    }

    Lanes.Lane lane() {
        return Objects.requireNonNull(lane);
    }

    /** Returns the slot that it had. */
    int leaveLane() {
        lane = null;
        return slot;
    }

    void startAttempt(Call attempt) {
        call = attempt;
    }

    /** Its call is over, or will not be made. */
    void endAttempt() {
        call = null;
        deadline = Scheduler.NEVER;
    }

    /** Starts its message timeout. */
    void holdUntil(long time) {
        deadline = time;
    }

    /** Ends an attempt that will be made again, with its emits numbered from the start. */
    synchronized void requeue() {
        endAttempt();
        emitted = null;
        probe = false;
    }

    /** Counts a failed call. Until it succeeds, it runs with at most this many others, itself included. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the task's thread writes it.
    void retryInBatchesOf(int limit) {
        retries++;
        batchLimit = limit;
    }

    /** @param lastRank above that of any other tuple. After an outage it goes to the back, so that probes rotate */
    RetryRules.Tally countFailure(RetryRules.Kind kind, long now, long lastRank) {
        failures = failures.plus(kind, now);
        rank = kind == RetryRules.Kind.OUTAGE ? lastRank : sequence;
        return failures;
    }

    /** Whether its last attempt ended in an outage. */
    boolean isInOutage() {
        return failures.outageSince() != Scheduler.NEVER;
    }

    /** Its place among the tuples of its port that are in an outage, or among those that are not. */
    long rank() {
        return rank;
    }

    /** Lets its next call through an open breaker. */
    void markProbe() {
        probe = true;
    }

    boolean isProbe() {
        return probe;
    }

    int countConflict() {
        return ++conflicts;
    }

    /** Ends it for good. Needs its owner's lock. */
    void settle(Status outcome) {
        status = outcome;
    }

    Status status() {
        return status;
    }

    boolean isOpen() {
        return status == Status.OPEN;
    }

    /** When it times out, or {@link Scheduler#NEVER} unless it is held. */
    long deadline() {
        return deadline;
    }

    /** The attempt that is running. */
    @Nullable
    Call call() {
        return call;
    }

    /** The largest batch that it may run in, which shrinks while a failure is narrowed down. */
    int batchLimit() {
        return batchLimit;
    }

    /** Numbers what is anchored to this tuple alone, per stream. */
    synchronized int nextIndex(int stream) {
        if (emitted == null) {
            emitted = new int[owner.task().definition().streams().size()];
        }
        return emitted[stream]++;
    }

    synchronized void forgetEmit(int stream) {
        Objects.requireNonNull(emitted)[stream]--;
    }

    /** The component that it has reached. */
    public String component() {
        return owner.task().component();
    }

    public Object payload() {
        return envelope.value;
    }

    /** Its {@linkplain Keys canonical} key, or null if it has none. */
    public @Nullable Object canonicalKey() {
        return envelope.key;
    }

    /** Its id in full; see {@link TupleIds}. */
    public String path() {
        return envelope.id();
    }

    /** The feed's message whose id its {@link #path} starts with, or null if that starts with none. */
    public @Nullable Object message() {
        return envelope.message();
    }

    /** The rest of its path, if it has such a message. */
    public String steps() {
        return envelope.steps();
    }

    public long eventTimeMillis() {
        return envelope.eventTime();
    }

    public Baggage baggage() {
        return envelope.baggage;
    }

    /** The edge that it came by; null for a message that a spout is reading. */
    public @Nullable Edge edge() {
        return port.edge;
    }

    /** Whether it has failed at this task before. */
    public boolean isRetry() {
        return retries > 0;
    }

    /** Has the task run an action between calls, after at least this long. Only for the task's thread. */
    public void defer(long nanos, Runnable action) {
        owner.defer(nanos, action);
    }

    @Override
    public int attempt() {
        return super.attempt() + retries;
    }

    @Override
    public boolean isLive() {
        return isOpen() && super.isLive();
    }

    @Override
    public void ack() {
        requireManual("ack");
        owner.ack(this);
    }

    @Override
    public void fail() {
        fail(new IllegalStateException("'" + component() + "' failed the tuple"));
    }

    @Override
    public void fail(Throwable cause) {
        requireManual("fail");
        owner.fail(this, Objects.requireNonNull(cause, "cause"));
    }

    @Override
    public void resetTimeout() {
        requireManual("resetTimeout");
        if (deadline != Scheduler.NEVER) {
            holdUntil(
                    owner.task().now() + owner.task().limits().messageTimeout().toNanos());
        }
    }

    private void requireManual(String method) {
        if (port.handler.mode() != Handler.Mode.MANUAL) {
            throw new IllegalStateException(
                    "'%s' called %s() on a tuple that Kedge acks; set manualAck = true on its @Input"
                            .formatted(component(), method));
        }
    }
}
