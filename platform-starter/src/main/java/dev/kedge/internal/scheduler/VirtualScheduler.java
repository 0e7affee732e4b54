package dev.kedge.internal.scheduler;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Runs every job on the caller's thread, in an order drawn from a seed, on a clock that moves only when it is told to.
 * The same seed and inputs give the same run. Not thread-safe, except that any thread may wake a worker.
 */
public final class VirtualScheduler implements Scheduler {

    private final SplittableRandom random;
    private final long startMillis;
    private final List<VirtualWorker> workers = new ArrayList<>();
    private final List<PooledCall> calls = new ArrayList<>();
    private long now;

    private record PooledCall(Pool pool, Runnable call) {}

    public VirtualScheduler(long seed, Instant start) {
        this.random = new SplittableRandom(seed);
        this.startMillis = start.toEpochMilli();
    }

    /** Runs one job or pooled call that is due, if there is one. */
    public boolean step() {
        List<VirtualWorker> due =
                workers.stream().filter(worker -> worker.dueAt() <= now).toList();
        int choices = due.size() + calls.size();
        if (choices == 0) {
            return false;
        }
        int choice = random.nextInt(choices);
        if (choice < due.size()) {
            due.get(choice).run();
        } else {
            calls.remove(choice - due.size()).call().run();
        }
        return true;
    }

    /** Runs until all that is left waits for the clock. */
    public void runUntilIdle() {
        advance(Duration.ZERO);
    }

    /** Moves the clock on, stopping wherever a job is due. */
    public void advance(Duration time) {
        await(() -> false, time);
    }

    /** For a job: moves the clock on without letting any other run, as a slow call would. */
    public void spend(Duration time) {
        now += time.toNanos();
    }

    /** Forgets every job and call without finishing it, as when a process is killed. */
    public void crash() {
        workers.clear();
        calls.clear();
    }

    @Override
    public boolean await(BooleanSupplier condition, Duration limit) {
        long end = now + limit.toNanos();
        while (!condition.getAsBoolean()) {
            if (!step()) {
                if (now >= end) {
                    return false;
                }
                now = workers.stream().mapToLong(VirtualWorker::dueAt).reduce(end, Math::min);
            }
        }
        return true;
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public long currentTimeMillis() {
        return startMillis + TimeUnit.NANOSECONDS.toMillis(now);
    }

    @Override
    public SplittableRandom newRandom() {
        return random.split();
    }

    @Override
    public Worker worker(String name, Job job) {
        return new VirtualWorker(job);
    }

    @Override
    public Pool pool(String name) {
        return new Pool() {
            @Override
            public void execute(Runnable call) {
                calls.add(new PooledCall(this, call));
            }

            @Override
            public void shutDown() {
                calls.removeIf(each -> each.pool().equals(this));
            }
        };
    }

    @Override
    public boolean isThreaded() {
        return false;
    }

    private final class VirtualWorker implements Worker {

        private final Job job;
        private volatile boolean signalled;
        private volatile boolean stopped;
        private long wakeAt;

        VirtualWorker(Job job) {
            this.job = job;
        }

        long dueAt() {
            return signalled ? now : wakeAt;
        }

        void run() {
            signalled = false;
            if (stopped) {
                workers.remove(this);
                job.finish();
                return;
            }
            long delay = job.runOnce();
            wakeAt = delay >= NEVER - now ? NEVER : now + delay;
        }

        @Override
        public void start() {
            workers.add(this);
        }

        @Override
        public void wake() {
            signalled = true;
        }

        @Override
        public void stop() {
            stopped = true;
            wake();
        }

        @Override
        public void interrupt() {}

        @Override
        public boolean hasEnded() {
            return !workers.contains(this);
        }
    }
}
