package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

/** A paused spout opens no tree. */
final class PausesStopIntake implements Guarantee {

    @Override
    public void opened(Root root) {
        check(!root.replica.engine.isPaused(root.spout.name()), "Opened a tree while paused", root);
    }
}
