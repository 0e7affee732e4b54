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

/** Gives each job a thread, which parks while the job has nothing to do. */
public final class ThreadScheduler implements Scheduler {

    private static final long AWAIT_STEP = TimeUnit.MILLISECONDS.toNanos(2);

    private final Function<String, ThreadFactory> threads;

    /** Null when {@code threads} are platform threads. */
    private final @Nullable Function<String, ThreadFactory> platform;

    private final long origin = System.nanoTime();

    /** @param threads gives the factory of threads whose names start with the given text */
    public ThreadScheduler(Function<String, ThreadFactory> threads) {
        this(threads, null);
    }

    private ThreadScheduler(
            Function<String, ThreadFactory> threads, @Nullable Function<String, ThreadFactory> platform) {
        this.threads = threads;
        this.platform = platform;
    }

    /**
     * Runs tasks and calls on virtual threads. Those are never preempted, so a busy task yields between its passes, and
     * the watchdog has a platform thread, which also keeps the JVM alive.
     */
    public static ThreadScheduler virtual(
            Function<String, ThreadFactory> virtual, Function<String, ThreadFactory> platform) {
        return new ThreadScheduler(virtual, platform);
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
        return new ThreadWorker(name, job);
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

    /**
     * No wake-up is lost: the waker writes {@code signalled} and then reads {@code parked}, and the worker does the
     * reverse, so at least one sees the other.
     */
    private final class ThreadWorker implements Worker {

        private final Job job;
        private final Thread thread;
        private volatile boolean signalled;
        private volatile boolean parked;
        private volatile boolean stopped;

        ThreadWorker(String name, Job job) {
            this.job = job;
            this.thread = (platform != null && job.needsPlatformThread() ? platform : threads)
                    .apply(name)
                    .newThread(this::loop);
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
                } else if (platform != null) {
                    Thread.yield();
                }
            }
            job.finish();
        }

        private void park(long delay) {
            parked = true;
            if (!signalled) {
                if (delay == NEVER) {
                    LockSupport.park(this);
                } else {
                    LockSupport.parkNanos(this, delay);
                }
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
                    LockSupport.unpark(thread);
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
}
