package dev.kedge.internal.scheduler;

import java.util.concurrent.ThreadFactory;

/**
 * Runs one job on a thread of its own. No wake-up is lost: the waker writes {@code signalled} and then reads {@code
 * parked}, and the worker does the reverse, so at least one sees the other.
 */
final class ThreadWorker implements Scheduler.Worker {

    private final Scheduler.Job job;
    private final Thread thread;
    private final Parking parking;
    private final boolean yields;
    private volatile boolean signalled;
    private volatile boolean parked;
    private volatile boolean stopped;

    /** @param yields whether to give up the processor between runs, as a virtual thread must */
    ThreadWorker(String name, Scheduler.Job job, ThreadFactory threads, Parking parking, boolean yields) {
        this.parking = parking;
        this.job = job;
        this.yields = yields;
        this.thread = threads.newThread(this::loop);
        thread.setName(name);
    }

    @SuppressWarnings("ThreadPriorityCheck") // A virtual thread keeps its carrier until it yields.
    private void loop() {
        while (true) {
            signalled = false;
            if (stopped) {
                break;
            }
            long delay = job.runOnce();
            // A handler that leaves the flag set would otherwise keep this thread from ever parking.
            Thread.interrupted();
            if (delay > 0) {
                park(delay);
            } else if (yields) {
                Thread.yield();
            }
        }
        job.finish();
    }

    private void park(long delay) {
        parked = true;
        if (!signalled) {
            parking.park(delay);
        }
        parked = false;
    }

    @Override
    public void start() {
        thread.start();
    }

    @Override
    public void wake() {
        if (!signalled) {
            signalled = true;
            if (parked) {
                parking.unpark(thread);
            }
        }
    }

    @Override
    public void stop() {
        stopped = true;
        wake();
    }

    @Override
    public void interrupt() {
        thread.interrupt();
    }

    @Override
    public boolean hasEnded() {
        return !thread.isAlive();
    }
}
