package dev.kedge.internal.engine;

import dev.kedge.internal.graph.Component;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** One worker, and the tasks that share it: a task, followed by those that are paired with it. */
final class Strand implements Scheduler.Job {

    private final List<Task> tasks = new ArrayList<>();
    private final Scheduler.Worker worker;
    private final String name;
    private final Scheduler.Pool relief;
    private boolean dead;

    Strand(Scheduler scheduler, Component first, int index) {
        this.name = nameOf(first, index);
        this.worker = scheduler.worker(name, this);
        this.relief = scheduler.pool(name + "-paired");
    }

    static String nameOf(Component component, int index) {
        return "kedge-" + component.name() + "-" + index;
    }

    /** Tasks are added upstream first. */
    void add(Task task) {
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
    boolean runAfter(Task waiting) {
        int next = tasks.indexOf(waiting) + 1;
        if (next == tasks.size()) {
            return false;
        }
        try {
            return CompletableFuture.supplyAsync(() -> runFrom(next) == 0, relief::execute)
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e;
        }
    }

    void shutDown() {
        relief.shutDown();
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
        tasks.forEach(Task::finish);
    }
}
