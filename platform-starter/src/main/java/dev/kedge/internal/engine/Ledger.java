package dev.kedge.internal.engine;

import java.time.Duration;
import java.util.List;

/**
 * Makes the effects of a task's calls durable before their emits and acks are released.
 *
 * <p>In a task with a concurrency of 1 whose handler returns no stage, calls come in rounds: all are loaded, run in
 * order and committed, on the task's thread, and a round may hold several calls for one key. Not every loaded call is
 * run. Otherwise a key has one call in flight, which is loaded alone on the thread that runs it, and the calls that have
 * finished are committed together on the task's thread.
 *
 * <p>A throw from either method fails all the calls that it was given. Unless it is an outage, they are tried again in
 * smaller groups until the one at fault is alone.
 */
public interface Ledger {

    void load(List<Call> calls) throws Exception;

    /** Takes the calls that succeeded, in the order in which they ran. */
    void commit(List<Call> calls) throws Exception;

    /** A call that was given to {@link #load} is over, committed or not. It may be said more than once. */
    default void unload(Call call) {}

    /** How long after a round the next may wait for more tuples, unless a spout is held back by that. */
    default Duration linger() {
        return Duration.ZERO;
    }

    /** The most calls that the next round should have. */
    default int largestRound() {
        return RoundPacer.FIRST_SIZE;
    }

    /** The calls ran on state that has changed since. They run again without using up an attempt. */
    final class Conflict extends RuntimeException {

        private static final long serialVersionUID = 1L;

        public Conflict(String message) {
            super(message, null, false, false);
        }
    }
}
