package dev.kedge.internal.engine;

import java.util.List;

/**
 * Decides how large a task's next round may be, and how long it waits for more tuples. A round costs the store the same
 * for a key however many tuples it has, so rounds grow with a backlog and keep their distance at a trickle. The task's
 * thread owns it.
 */
final class RoundPacer {

    static final int FIRST_SIZE = 1000;

    /** While a spout is held back, a round waits for this part of the last one's time, in which its acks make room. */
    private static final int PAUSE_DIVISOR = 8;

    private final Ledger ledger;
    private final long linger;
    private final List<SpoutPressure> spouts;
    private int size = FIRST_SIZE;
    private long pausedUntil;
    private long lingersUntil;

    RoundPacer(Ledger ledger, TaskEnvironment task, Runnable wakeTask) {
        this.ledger = ledger;
        this.linger = ledger.linger().toNanos();
        this.spouts = task.topology().spoutsAbove(task.component()).stream()
                .map(spout -> task.run().pressureOf(spout.name()))
                .toList();
        this.pausedUntil = task.now();
        this.lingersUntil = pausedUntil;
        if (linger > 0) {
            spouts.forEach(spout -> spout.whenHeldBack(wakeTask));
        }
    }

    int size() {
        return size;
    }

    /** When a round that is not full should run, if no more tuples are at hand. */
    long readyAt() {
        for (SpoutPressure spout : spouts) {
            if (spout.isHeldBack()) {
                return pausedUntil;
            }
        }
        return lingersUntil;
    }

    /** @param reached how many calls there was time for. A slow handler should not have many more loaded */
    void ran(int gathered, int reached, long began, long ended) {
        boolean cutShort = reached < gathered;
        int wanted = cutShort ? 2 * Math.max(1, reached) : Math.max(size, 2 * gathered);
        size = Math.min(wanted, ledger.largestRound());
        lingersUntil = cutShort ? ended : ended + linger;
        pausedUntil = Math.min(lingersUntil, ended + (ended - began) / PAUSE_DIVISOR);
    }
}
