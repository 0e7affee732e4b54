package dev.kedge.internal.scheduler;

import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job on the shared threads while its runs are short, and on a thread of its own while they block or are long.
 * Its first run and its last act are always on that one. Each move is followed by a run, so a wake-up that went to the
 * old place is not lost.
 *
 * <p>Blocking is found by sampling, so a job is found the sooner, the more of a thread's time it wastes. Elapsed time
 * alone is never held against a job: on a busy machine that would move them all, and their threads would make it busier.
 */
final class MovingWorker implements Scheduler.Worker {

    /** A job returns to the shared threads when nothing has been found against it for this long. */
    static final long SETTLING_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Of the processor's time. */
    private static final long LONG_RUN_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private final LongSupplier clock;
    private final Scheduler.Job job;
    private final Scheduler.Worker own;
    private final SharedThreads.Member member;

    private volatile boolean sharing;
    private volatile boolean stopped;
    private volatile long ownUntil;
    private volatile @Nullable Running running;

    /** For the thread that runs the job. */
    private boolean lastRunSeemedLong;

    /** What the last inspection saw, and the processor time that its thread had had. */
    private @Nullable Running seen;

    private long seenCpuNanos;

    /** One run, known by its identity. */
    private static final class Running {
        final Thread thread = Thread.currentThread();
    }

    MovingWorker(
            LongSupplier clock,
            Function<Scheduler.Job, Scheduler.Worker> ownThread,
            SharedThreads threads,
            int rank,
            Scheduler.Job job) {
        this.clock = clock;
        this.job = job;
        this.own = ownThread.apply(new OnOwnThread());
        this.member = threads.new Member(rank, this::run, this::left);
    }

    private final class OnOwnThread implements Scheduler.Job {

        @Override
        public long runOnce() {
            if (sharing) {
                return Scheduler.NEVER;
            }
            if (stopped) {
                own.stop();
                return 0;
            }
            long delay = run();
            if (clock.getAsLong() < ownUntil) {
                return delay;
            }
            sharing = true;
            member.join();
            // A stop that came before the join had nothing to take back.
            if (stopped) {
                member.leave();
            }
            return Scheduler.NEVER;
        }

        @Override
        public void finish() {
            job.finish();
        }
    }

    private long run() {
        long start = clock.getAsLong();
        // That clock costs a system call.
        long startCpu = lastRunSeemedLong ? THREADS.getCurrentThreadCpuTime() : 0;
        running = new Running();
        long delay = job.runOnce();
        running = null;
        if (lastRunSeemedLong && THREADS.getCurrentThreadCpuTime() - startCpu > LONG_RUN_NANOS) {
            separate();
        }
        lastRunSeemedLong = clock.getAsLong() - start > LONG_RUN_NANOS;
        return delay;
    }

    private void left() {
        sharing = false;
        own.wake();
    }

    /** Moves the job if it blocks or computes at length, and says whether it held up a shared thread so. */
    @SuppressWarnings("deprecation") // Java 17 has no other name for a thread's id.
    boolean inspect() {
        Running now = running;
        Running before = seen;
        seen = now;
        if (now == null) {
            return false;
        }
        long cpuBefore = seenCpuNanos;
        seenCpuNanos = THREADS.getThreadCpuTime(now.thread.getId());
        boolean computes = now == before && seenCpuNanos - cpuBefore > LONG_RUN_NANOS;
        if ((computes || isBlocked(THREADS.getThreadInfo(now.thread.getId()), now == before)) && running == now) {
            boolean wasSharing = sharing && clock.getAsLong() >= ownUntil;
            separate();
            return wasSharing;
        }
        return false;
    }

    /** A thread that waits for a socket or a file counts as runnable, but is in native code. */
    private static boolean isBlocked(@Nullable ThreadInfo thread, boolean again) {
        if (thread == null) {
            return false;
        }
        LockInfo lock = thread.getLockInfo();
        // Kedge holds its monitors for moments, unless the system has set the holder aside.
        boolean brief = !again && lock != null && lock.getClassName().startsWith("dev.kedge.internal.");
        return !brief && (thread.getThreadState() != Thread.State.RUNNABLE || thread.isInNative());
    }

    /** Any thread. */
    void separate() {
        ownUntil = clock.getAsLong() + SETTLING_NANOS;
        member.leave();
    }

    @Override
    public void start() {
        own.start();
    }

    @Override
    public void wake() {
        if (sharing) {
            member.wake();
        } else {
            own.wake();
        }
    }

    @Override
    public void stop() {
        stopped = true;
        member.leave();
        own.wake();
    }

    @Override
    public void interrupt() {
        Running now = running;
        if (now != null) {
            now.thread.interrupt();
        } else {
            own.interrupt();
        }
    }

    @Override
    public boolean hasEnded() {
        return own.hasEnded();
    }
}
