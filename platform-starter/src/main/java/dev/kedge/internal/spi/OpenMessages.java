package dev.kedge.internal.spi;

import dev.kedge.internal.engine.FutureTimes;
import dev.kedge.internal.engine.Progress;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished messages of one partition, in the order of their positions, and the times of those before the first. A
 * message that finishes behind an open one leaves only its times, folded into the open message before it, and so costs
 * no memory. Every operation takes constant time. The spout's thread owns it.
 */
public final class OpenMessages<M extends OpenMessages.Node<M>> {

    private @Nullable M first;
    private @Nullable M last;
    private long eventTime;
    private long lastDated;
    private FutureTimes future;

    /** A message is its own link, so that listing it allocates nothing. */
    public abstract static class Node<M extends Node<M>> {

        private @Nullable M previous;
        private @Nullable M next;
        private long laterTime = Progress.NONE;
        private long laterDated = Progress.NONE;

        protected abstract long position();
    }

    /** The parameters are those of a {@link Progress.Partition}, for what was committed earlier. */
    public OpenMessages(long eventTime, long lastDated, FutureTimes future) {
        this.eventTime = eventTime;
        this.lastDated = lastDated;
        this.future = future;
    }

    public void add(M message) {
        links(message).previous = last;
        if (last == null) {
            first = message;
        } else {
            links(last).next = message;
        }
        last = message;
    }

    /** Takes it off the list, {@linkplain Progress#creditedTime credited} with this time or {@link Progress#NONE}. */
    public void finish(M message, long time) {
        Node<M> done = message;
        long newest = Math.max(time, done.laterTime);
        long dated = Math.max(time == Progress.NONE ? Progress.NONE : done.position(), done.laterDated);
        Node<M> previous = done.previous;
        if (previous == null) {
            first = done.next;
            eventTime = Math.max(eventTime, newest);
            lastDated = Math.max(lastDated, dated);
        } else {
            previous.next = done.next;
            previous.laterTime = Math.max(previous.laterTime, newest);
            previous.laterDated = Math.max(previous.laterDated, dated);
        }
        if (done.next == null) {
            last = done.previous;
        } else {
            links(done.next).previous = done.previous;
        }
        // A bolt may keep a tuple, and with it this message, which must not keep its neighbours alive.
        done.previous = null;
        done.next = null;
    }

    /** Java reaches no private field through a type variable. */
    private Node<M> links(M message) {
        return message;
    }

    /** Keeps the event time of a finished message for later, if it is future-dated. */
    public void noteFuture(long time, long now) {
        future = future.with(time, now);
    }

    public @Nullable M oldest() {
        return first;
    }

    public long eventTime() {
        return eventTime;
    }

    public long lastDated() {
        return lastDated;
    }

    /** The future-dated times that {@link #eventTime} has not passed. */
    public FutureTimes future() {
        future = future.after(eventTime);
        return future;
    }
}
