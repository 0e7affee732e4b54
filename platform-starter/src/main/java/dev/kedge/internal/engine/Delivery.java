package dev.kedge.internal.engine;

import dev.kedge.internal.graph.Edge;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A tuple that has reached its task, over all its attempts there. A plain call that succeeds needs none. */
public final class Delivery extends TupleView {

    enum Status {
        OPEN,
        ACKED,
        FAILED,
        /** Timed out. What the bolt does with it afterwards is ignored. */
        EXPIRED
    }

    final Task task;
    final Port port;

    /** Written under the router's lock. */
    volatile Status status = Status.OPEN;

    /** When it times out, while a bolt holds it. */
    volatile long deadline = Scheduler.NEVER;

    /** The attempt that is running. */
    volatile @Nullable Call call;

    /** Its failed calls. The task's thread writes this and the fields below. */
    volatile int retries;

    RetryRules.Tally tally = RetryRules.Tally.NONE;

    /** How often its ledger has refused its call. */
    int conflicts;

    /** Its place in the order of arrival. */
    long sequence;

    Lanes.@Nullable Lane lane;

    /** Its neighbours by arrival, among all that are in the task's lanes. */
    @Nullable
    Delivery older;

    @Nullable
    Delivery newer;

    /** The largest group that it may run in, which shrinks while a failure is narrowed down. */
    int groupLimit = Integer.MAX_VALUE;

    private int @Nullable [] emitted;

    Delivery(Task task, Port port, Envelope envelope) {
        super(envelope, task.index);
        this.task = task;
        this.port = port;
    }

    /** The component that it has reached. */
    public String component() {
        return task.component.name();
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
        task.timers.at(task.scheduler.nanoTime() + nanos, action);
    }

    /** Numbers what is anchored to this tuple alone, per stream. */
    synchronized int nextIndex(int stream) {
        if (emitted == null) {
            emitted = new int[task.component.streams().size()];
        }
        return emitted[stream]++;
    }

    synchronized void forgetEmit(int stream) {
        Objects.requireNonNull(emitted)[stream]--;
    }

    /** Makes the next attempt number its emits from the start. */
    synchronized void forgetEmits() {
        emitted = null;
    }

    @Override
    public int attempt() {
        return super.attempt() + retries;
    }

    @Override
    public boolean isLive() {
        return status == Status.OPEN && super.isLive();
    }

    @Override
    public void ack() {
        requireManual("ack");
        task.settlement.ack(this);
    }

    @Override
    public void fail() {
        fail(new IllegalStateException("'" + task.component.name() + "' failed the tuple"));
    }

    @Override
    public void fail(Throwable cause) {
        requireManual("fail");
        task.settlement.fail(this, Objects.requireNonNull(cause, "cause"));
    }

    @Override
    public void resetTimeout() {
        requireManual("resetTimeout");
        if (deadline != Scheduler.NEVER) {
            deadline = task.scheduler.nanoTime() + task.limits.messageTimeout().toNanos();
        }
    }

    private void requireManual(String method) {
        if (port.handler.mode() != Handler.Mode.MANUAL) {
            throw new IllegalStateException(
                    "'%s' called %s() on a tuple that Kedge acks; set manualAck = true on its @Input"
                            .formatted(task.component.name(), method));
        }
    }
}
