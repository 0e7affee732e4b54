package dev.kedge.internal.scheduler;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** Workers that move between their own threads and one set of {@link SharedThreads}. */
final class SharingGroup implements Scheduler.Group {

    private final LongSupplier clock;
    private final Scheduler.Group own;
    private final SharedThreads threads;
    private final List<MovingWorker> workers = new ArrayList<>();

    /** @param own gives each job the thread of its own */
    SharingGroup(LongSupplier clock, Scheduler.Group own, SharedThreads threads) {
        this.clock = clock;
        this.own = own;
        this.threads = threads;
    }

    @Override
    public Scheduler.Worker worker(String name, Scheduler.Job job) {
        MovingWorker worker = new MovingWorker(clock, onOwn -> own.worker(name, onOwn), threads, workers.size(), job);
        workers.add(worker);
        return worker;
    }

    @Override
    public void inspect() {
        threads.queueDueJobs();
        boolean overdue = threads.isOverdue();
        boolean heldUp = false;
        for (MovingWorker worker : workers) {
            heldUp |= worker.inspect();
        }
        // Any number of others may be about to block too, and finding them one by one would take a look for each.
        if (heldUp && overdue) {
            workers.forEach(MovingWorker::separate);
        }
    }
}
