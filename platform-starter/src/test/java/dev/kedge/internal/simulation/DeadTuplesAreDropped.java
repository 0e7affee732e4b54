package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

/** G5: no call begins for a tuple whose trees have all failed, been revoked or been given up. */
final class DeadTuplesAreDropped implements Guarantee {

    @Override
    public void revoked(Root root) {
        root.sending.visits.forEach(visit -> check(!visit.tuple.isLive(), "Live after a revocation", visit));
    }

    @Override
    public void called(Visit visit) {
        // A tree may end between a call's hand-over to a pool and its start there.
        check(visit.concurrency > 1 || visit.tuple.isLive(), "Called though it is dead", visit);
    }
}
