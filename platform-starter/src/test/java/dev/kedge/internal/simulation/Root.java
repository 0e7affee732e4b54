package dev.kedge.internal.simulation;

import dev.kedge.Origin;
import java.util.List;

/** One delivery of a record, a pane or a timer to a spout task, over all the trees that it gets there. */
final class Root {

    final Replica replica;
    final Node spout;

    /** Null for a pane or a timer. */
    final SourceRecord record;

    /** Where it is, and the records that it descends from. */
    final List<Origin> origins;

    Sending sending;

    /** How often one of its tuples was failed or timed out. */
    int treeFailures;

    /** Whether one of its tuples has failed in a way that allows giving up. */
    boolean atFault;

    boolean letterConfirmed;

    /** Whether it has finished, or its partition was taken away. */
    boolean ended;

    Root(Replica replica, Node spout, SourceRecord record, List<Origin> origins) {
        this.replica = replica;
        this.spout = spout;
        this.record = record;
        this.origins = origins;
    }

    @Override
    public String toString() {
        return sending.token.name() + " in " + spout.name();
    }
}
