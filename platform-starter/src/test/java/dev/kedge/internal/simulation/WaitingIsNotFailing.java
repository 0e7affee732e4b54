package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

/** G6: a tuple times out only after a bolt or a stage has held it for the whole timeout. */
record WaitingIsNotFailing(World world) implements Guarantee {

    @Override
    public void timedOut(Visit visit) {
        check(
                world.clock.nanoTime() - visit.heldSince >= Settings.TIMEOUT.toNanos(),
                "Timed out without being held",
                visit);
    }
}
