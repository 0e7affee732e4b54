package dev.kedge.internal.engine;

/**
 * Where a tuple of an open tree is. It is found by looking through the tasks from another thread, which costs them
 * nothing: a tuple that is on the move may be missed, and one that is stuck is not.
 */
public record TupleLocation(String component, int task, int attempt, State state) {

    /** Of several tuples of one tree, the one in the earliest state is reported. */
    public enum State {
        /** It has failed, and waits for its next attempt. */
        RETRYING,
        /** In a call, an incomplete stage, a commit or an unconfirmed write. */
        RUNNING,
        /** A manual bolt has yet to ack it. */
        HELD,
        /** Behind an earlier tuple of its key, or in a batch that is being gathered. */
        WAITING,
        QUEUED
    }
}
