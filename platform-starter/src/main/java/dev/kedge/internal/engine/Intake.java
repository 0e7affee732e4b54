package dev.kedge.internal.engine;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A spout task, as its {@link Feed} sees it. For the task's thread, unless a method says otherwise. */
public interface Intake<M> {

    /** How many more messages to admit in this poll. 0 while the spout is full, held back, paused or draining. */
    int room();

    /**
     * Opens a tree, and has the spout's reader turn the message into tuples. The message is the payload of its call.
     *
     * @param orderKey a canonical key, by which later messages wait while this one's reading is retried
     */
    void admit(M message, @Nullable Object orderKey);

    /** Opens a tree whose one tuple is this value, on the spout's first stream. For spouts without a reader. */
    void emit(M message, Object value);

    void emitUntracked(Object value);

    /** Ends these messages' trees without an outcome. Their queued tuples are dropped, and late acks ignored. */
    void revoke(Predicate<M> which);

    /** Says that a broadcast spout's task has processed all that was there at the start. Any thread. */
    void caughtUp();

    /** Says that a broadcast spout's task cannot catch up, since a topic of it does not exist. Any thread. */
    default void lacksTopic() {}

    /** Whether the spout takes in nothing for a reason other than backpressure. Any thread. */
    boolean isHalted();

    /** Has the feed polled soon. Any thread. */
    void wake();

    /** Says that the feed can never go on, which fails the task. Any thread. */
    void crash(Throwable cause);
}
