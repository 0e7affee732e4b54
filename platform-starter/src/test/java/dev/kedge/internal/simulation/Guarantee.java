package dev.kedge.internal.simulation;

import dev.kedge.internal.engine.Delivery;

/** Watches a simulation, and throws an {@link AssertionError} when it sees its guarantee broken. */
interface Guarantee {

    /** A feed admits a record, a pane or a timer. */
    default void opened(Root root) {}

    /** The engine makes an attempt at the tuple. */
    default void called(Visit visit) {}

    /** A handler with a rate limit was called at this time, in this run of a replica. */
    default void limitedCall(int run, Node bolt, long nanos) {}

    /** The engine counts an attempt at the tuple, but its state could not be loaded. */
    default void failedBeforeItsCall(Visit visit) {}

    /** A ledger lets the attempt through to its handler, with this state. */
    default void handling(Visit visit, String state) {}

    /** That handler has done its work without failing. The commit is yet to come. */
    default void handled(Visit visit, String state) {}

    /** A ledger has committed a call, which now sends this token, for the first time or again. */
    default void sentAfterCommit(Node sender, Token token) {}

    /** Its call has returned, its stage completed, its ledger committed or its bolt acked: whichever counts. */
    default void succeeded(Visit visit) {}

    default void timedOut(Visit visit) {}

    /** The bolt acked the tuple, then misused it, and this was thrown; null if nothing was. */
    default void misused(Visit visit, Throwable thrown) {}

    /** The tuple has arrived on one of the bolt's late streams. */
    default void late(Node bolt, Delivery tuple) {}

    /** The report of a join's pair, or of a timer that has fired in place, has arrived where any result might. */
    default void reported(Node bolt, Delivery report) {}

    /** A tick has emitted the token. */
    default void ticked(Node bolt, Token token) {}

    /** The feed is asked to write a dead letter. */
    default void deadLettering(Root root) {}

    /** A dead letter could not be written. */
    default void letterRefused(Root root) {}

    /** The unfinished root's partition was taken away. */
    default void revoked(Root root) {}

    /** The feed hears that the root needs nothing more. */
    default void finished(Root root, boolean deadLettered) {}

    /** The group's offset moves past the record. */
    default void committed(SourceRecord record) {}

    default void happened(Event event) {}

    /** The engine is between two passes. */
    default void stepped() {}

    /** The faults have ceased, every dead letter is replayed, and there has been time for everything. */
    default void settled() {}

    /** Cheaper than AssertJ, in checks that run millions of times. */
    static void check(boolean holds, String otherwise, Object subject) {
        if (!holds) {
            throw new AssertionError(otherwise + ": " + subject);
        }
    }
}
