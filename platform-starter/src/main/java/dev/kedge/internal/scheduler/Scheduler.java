package dev.kedge.internal.scheduler;

import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Time and wake-ups: real threads in an application, a virtual clock in tests and simulations. */
public interface Scheduler {

    /** A delay or a time that never comes. */
    long NEVER = Long.MAX_VALUE;

    /** Nanoseconds since the scheduler was made, so never negative. */
    long nanoTime();

    long currentTimeMillis();

    /** A generator for one owner. A virtual scheduler derives it from its seed. */
    SplittableRandom newRandom();

    /** A worker for the job, not yet started. */
    Worker worker(String name, Job job);

    /** Workers whose jobs may share threads. By default they share none. */
    default Group group(String name) {
        return this::worker;
    }

    /** Threads for concurrent calls, made as they are needed. */
    Pool pool(String name);

    /** Whether jobs run side by side. If not, a job cannot wait for another, and cannot stall while others run. */
    boolean isThreaded();

    /** Lets jobs run until the condition holds, and says whether it did in time. Not for use by a job. */
    boolean await(BooleanSupplier condition, Duration limit);

    /** Stops a worker, and interrupts it if its run has not ended within two seconds. Not for use by a job. */
    default void end(Worker worker) {
        worker.stop();
        if (!await(worker::hasEnded, Duration.ofSeconds(2))) {
            worker.interrupt();
        }
    }

    interface Job {

        /** Does a bounded piece of work, and returns the nanoseconds until it has more, unless it is woken. */
        long runOnce();

        /** The job's last act, on the thread that made its first run. */
        default void finish() {}

        /** Whether it must get its turn even while virtual threads keep every carrier busy. */
        default boolean needsPlatformThread() {
            return false;
        }
    }

    /** Runs one job. All methods may be called from any thread. */
    interface Worker {

        void start();

        /** Makes sure that a run of the job begins after this call. */
        void wake();

        /** Ends the job after its current run. */
        void stop();

        void interrupt();

        boolean hasEnded();
    }

    /** Each of its jobs runs on one thread at a time, and a run sees all that the earlier ones did. */
    interface Group {

        /** The time between calls of {@link #inspect}. A job waits for another for at most twice as long. */
        long INSPECTION_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

        /** As {@link Scheduler#worker}. Senders come before their receivers, and all before the first inspection. */
        Worker worker(String name, Job job);

        /** Takes the jobs that block off the shared threads, and all jobs if one has had to wait. For one thread. */
        default void inspect() {}
    }

    interface Pool {

        void execute(Runnable call);

        /** Interrupts the calls that are running. */
        void shutDown();
    }
}
