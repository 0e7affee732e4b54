package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** One worker, and the tasks that share it: a task, followed by those that are paired with it. */
final class TaskChain implements Scheduler.Job {
    private final List<Member> tasks = new ArrayList<>();
    private final String name;
    private final Scheduler.Worker worker;
    private final Scheduler.Pool downstreamPool;
    private boolean dead;

    interface Member extends Scheduler.Job {
        /** Something that it shares a thread with has thrown, and none of them will run again. */
        void die(Throwable cause);
    }

    TaskChain(Scheduler scheduler, Scheduler.Group workers, String name) {
        this.name = name;
        this.worker = workers.worker(name, this);
        this.downstreamPool = scheduler.pool(name + "-paired");
    }

    /** Tasks are added upstream first. */
    void add(Member task) {
        tasks.add(task);
    }

    String name() {
        return name;
    }

    Scheduler.Worker worker() {
        return worker;
    }

    void wake() {
        worker.wake();
    }

    void interrupt() {
        worker.interrupt();
        downstreamPool.shutDown();
    }

    @Override
    public long runOnce() {
        try {
            return dead ? Scheduler.NEVER : runFrom(0);
        } catch (Throwable e) {
            dead = true;
            tasks.forEach(task -> task.die(e));
            return Scheduler.NEVER;
        }
    }

    /**
     * Lets the tasks downstream of one that waits for room make some, and returns whether they have more to do. They run
     * on another thread while this one waits, because the sender's call may have bound a transaction to this one.
     */
    boolean runAfter(Member waiting) {
        int next = tasks.indexOf(waiting) + 1;
        try {
            return next < tasks.size()
                    && CompletableFuture.supplyAsync(() -> runFrom(next) == 0, downstreamPool::execute)
                            .join();
        } catch (CompletionException e) {
            Failure.unlessOutOfMemory(Failure.unwrapped(e));
            throw e;
        }
    }

    private long runFrom(int first) {
        long delay = Scheduler.NEVER;
        for (int i = first; i < tasks.size(); i++) {
            delay = Math.min(delay, tasks.get(i).runOnce());
        }
        return delay;
    }

    @Override
    public void finish() {
        tasks.forEach(Member::finish);
    }
}
