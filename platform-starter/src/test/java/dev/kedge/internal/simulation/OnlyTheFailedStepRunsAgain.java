package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

/**
 * G4: a tuple arrives twice only if its tree was replayed. That a failed attempt's emits never arrive is seen to by the
 * {@link Account}, which knows no tuple before its release.
 */
record OnlyTheFailedStepRunsAgain(World world) implements Guarantee {

    @Override
    public void called(Visit visit) {
        Sending sending = visit.sending;
        check(!visit.succeeded, "Called again after it succeeded", visit);
        // A round's failure does not count if the round's commit fails.
        check(visit.node.isLedgered() || visit.attemptsUsed < world.settings.attempts(), "Called too often", visit);
        int allowed = 0;
        for (Layout.Receiver receiver : sending.receivers) {
            allowed += visit.isAt(receiver.node()) ? receiver.copies() * (1 + sending.replays()) : 0;
        }
        for (Visit arrival : sending.visits) {
            allowed -= arrival.isAt(visit.node) ? 1 : 0;
        }
        check(allowed >= 0, "It arrived too often", visit);
    }
}
