package dev.kedge.internal.engine;

import dev.kedge.Origin;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Gives one spout task its messages, and hears how each one's tree ends. Every admitted message ends in exactly one of
 * {@link #finished}, a revocation, or the end of the run. Methods run on the task's thread unless they say otherwise.
 *
 * @param <M> what the feed knows a message by; the engine keeps it until the tree ends
 */
public interface Feed<M> {

    /** The event time of a tree that emitted nothing with one. */
    long NO_TIME = Long.MIN_VALUE;

    /** Called before {@link #open}, if state depends on the spout. */
    default void obey(BranchReplay.Gate gate) {}

    /** The {@link BranchReplay#id} that the message is read again for, if it is. */
    default long replayOf(M message) {
        return BranchReplay.NO_ID;
    }

    /** Called once, before the task uses any other method. */
    void open(Intake<M> intake);

    /**
     * Admits what is ready, up to {@link Intake#room()}, without blocking. It is called whenever the task runs, also
     * when there is no room, and at once again after it has admitted something. A throw is logged and backed off.
     *
     * @return the nanoseconds until it wants to be called again, or {@link Scheduler#NEVER}
     */
    long poll();

    /** False only if it is sure that it would admit no more if its open trees ended now. Asked after each poll. */
    default boolean isHeldBack() {
        return true;
    }

    /**
     * The message needs nothing more: its tree is fully processed, or its dead letter is confirmed.
     *
     * @param eventTime the newest event time among its tuples, or {@link #NO_TIME}
     */
    void finished(M message, long eventTime, boolean deadLettered);

    /** False if {@link #finished} has no use for the event time, which is then not looked up. */
    default boolean keepsTime() {
        return true;
    }

    /** Parks a message that Kedge has given up on, without blocking. It is called again, after a backoff, on failure. */
    CompletionStage<?> deadLetter(M message, Failure failure);

    /** Names the message for good; the ids of its tuples start with this. Any thread. */
    String id(M message);

    /**
     * Where the message is. Any thread.
     *
     * @param sequence how many messages this task admitted before it
     */
    Origin origin(M message, long sequence);

    /** The source records that it descends from. Any thread. */
    default List<Origin> origins(M message, long sequence) {
        return List.of(origin(message, sequence));
    }

    /** Its event time when the spout names no field, or {@link #NO_TIME} for the time it was admitted. Any thread. */
    default long timestamp(M message) {
        return NO_TIME;
    }

    /**
     * The progress of the whole spout, in all its tasks and replicas; the same for each of its feeds. Asked before
     * {@link #open}, and only if state depends on the spout. If null, each task counts as one partition, which is
     * committed as far as its trees have ended.
     */
    default @Nullable Progress progress() {
        return null;
    }

    /** Called when a tuple is asked for its event time, to throw if the message should have had one. Any thread. */
    default void requireTimestamp(M message) {}

    /** For a message that is a tuple from another replica, the task that sent it there. Any thread. */
    default int sourceTask(M message) {
        throw new UnsupportedOperationException("This feed relays no edge");
    }

    /**
     * The run is over, and trees that are still open are abandoned. May block for a few seconds, to commit. If the
     * task's thread is hung, it is called on another.
     */
    default void close() {}
}
