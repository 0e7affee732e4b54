package dev.kedge.internal.scheduler;

import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives each job a thread, which parks while the job has nothing to do or runs on a thread that its group shares. */
public final class ThreadScheduler implements Scheduler {

    private static final long AWAIT_STEP = TimeUnit.MILLISECONDS.toNanos(2);

    private final Function<String, ThreadFactory> threads;

    /** Null when {@code threads} are platform threads. */
    private final @Nullable Function<String, ThreadFactory> platform;

    private final int sharedThreads;
    private final long origin = System.nanoTime();

    /**
     * @param threads gives the factory of threads whose names start with the given text
     * @param sharedThreads the most that a group shares, or 0 to keep each job on its own
     */
    public ThreadScheduler(Function<String, ThreadFactory> threads, int sharedThreads) {
        this(threads, null, sharedThreads);
    }

    private ThreadScheduler(
            Function<String, ThreadFactory> threads,
            @Nullable Function<String, ThreadFactory> platform,
            int sharedThreads) {
        this.threads = threads;
        this.platform = platform;
        this.sharedThreads = sharedThreads;
    }

    /**
     * Runs tasks and calls on virtual threads. Those are never preempted, so a busy task yields between its passes, and
     * the watchdog has a platform thread, which also keeps the JVM alive.
     */
    public static ThreadScheduler virtual(
            Function<String, ThreadFactory> virtual, Function<String, ThreadFactory> platform) {
        return new ThreadScheduler(virtual, platform, 0);
    }

    @Override
    public long nanoTime() {
        return System.nanoTime() - origin;
    }

    @Override
    public long currentTimeMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public SplittableRandom newRandom() {
        return new SplittableRandom();
    }

    @Override
    public Worker worker(String name, Job job) {
        ThreadFactory factory = (platform != null && job.needsPlatformThread() ? platform : threads).apply(name);
        return new ThreadWorker(name, job, factory, Parking.SYSTEM, platform != null);
    }

    @Override
    public Group group(String name) {
        return sharedThreads == 0
                ? Scheduler.super.group(name)
                : new SharingGroup(
                        this::nanoTime,
                        this::worker,
                        new SharedThreads(this::nanoTime, threads.apply(name + "-"), Parking.SYSTEM, sharedThreads));
    }

    @Override
    public Pool pool(String name) {
        ExecutorService executor = Executors.newCachedThreadPool(threads.apply(name + "-"));
        return new Pool() {
            @Override
            public void execute(Runnable call) {
                executor.execute(call);
            }

            @Override
            public void shutDown() {
                executor.shutdownNow();
            }
        };
    }

    @Override
    public boolean isThreaded() {
        return true;
    }

    @Override
    public boolean await(BooleanSupplier condition, Duration limit) {
        long start = nanoTime();
        while (!condition.getAsBoolean()) {
            if (nanoTime() - start >= limit.toNanos() || Thread.currentThread().isInterrupted()) {
                return false;
            }
            LockSupport.parkNanos(AWAIT_STEP);
        }
        return true;
    }
}
