package dev.kedge.internal.simulation;

import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/** Events that wait for their time. They are frozen and killed with the scheduler that they run on. */
final class Agenda implements Scheduler.Job {

    private final Scheduler scheduler;
    private final Scheduler.Worker worker;
    private final Queue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::due).thenComparingLong(Event::order));
    private long added;

    private record Event(long due, long order, Runnable action) {}

    Agenda(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.worker = scheduler.worker("agenda", this);
        worker.start();
    }

    void after(Duration delay, Runnable action) {
        events.add(new Event(scheduler.nanoTime() + delay.toNanos(), added++, action));
        worker.wake();
    }

    boolean isEmpty() {
        return events.isEmpty();
    }

    @Override
    public long runOnce() {
        while (!events.isEmpty() && events.element().due() <= scheduler.nanoTime()) {
            events.remove().action().run();
        }
        return events.isEmpty() ? Scheduler.NEVER : events.element().due() - scheduler.nanoTime();
    }
}
