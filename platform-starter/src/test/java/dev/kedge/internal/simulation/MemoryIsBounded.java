package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

/** G9: spouts and queues keep to their limits, a task with full receivers calls nothing, and nothing is left behind. */
record MemoryIsBounded(World world) implements Guarantee {

    @Override
    public void called(Visit visit) {
        boolean heldBack =
                visit.replica.engine.stats().task(visit.node.name(), visit.task).isBackpressured();
        check(visit.concurrency > 1 || !heldBack, "Called though its receivers are full", visit);
    }

    @Override
    public void stepped() {
        for (Replica replica : world.replicas) {
            for (Replica.Task task : replica.tasks) {
                if (task.node().isSpout()) {
                    check(task.stats().pending() <= world.settings.maxPending(), "Too many open trees", task.node());
                } else if (opensNoLanes(task)) {
                    // Its queue, the chunk that it has begun, and the tuple in its call.
                    check(
                            task.stats().queued() <= 2 * world.settings.queueSize() + 1,
                            "Too many queued tuples",
                            task.node());
                }
            }
        }
    }

    private boolean opensNoLanes(Replica.Task task) {
        Node node = task.node();
        return world.settings.faultRate() == 0
                && node.style() != Node.Style.SINK
                && task.concurrency() == 1
                && node.batchSize() == 0
                && !node.isLedgered()
                && !world.settings.limits(node);
    }

    @Override
    public void settled() {
        for (Replica replica : world.replicas) {
            check(!replica.parts().hasLoadedCalls(), "A ledger never heard that a call was over", replica.run());
        }
    }
}
