package dev.kedge.internal.scheduler;

import static dev.kedge.internal.Interleavings.check;
import static dev.kedge.internal.Interleavings.together;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A wake-up that is lost shows as a scenario that can never end. */
@Tag("slow")
class WorkerRacesTest {

    private static final int RUNS = 400;

    /** Lincheck switches threads only at objects that it has seen escape, and it does not see those that a lambda takes. */
    static volatile Object escaped;

    /** A job whose runs see what was asked before them. Each gives its number as a permit, to start a race from there. */
    private static final class Answering implements Scheduler.Job {
        final AtomicInteger inside = new AtomicInteger();
        final AtomicInteger runs = new AtomicInteger();
        final Permits permits = new Permits();
        volatile boolean asked;
        volatile boolean overlapped;

        @Override
        public long runOnce() {
            enter();
            if (asked) {
                permits.give("answered");
            }
            permits.give(runs.incrementAndGet());
            inside.decrementAndGet();
            return Scheduler.NEVER;
        }

        /** It never leaves, so a later run overlaps it. */
        @Override
        public void finish() {
            enter();
            permits.give("finished");
        }

        private void enter() {
            if (inside.incrementAndGet() > 1) {
                overlapped = true;
            }
        }
    }

    private static MovingWorker moving(Answering job) {
        SharedThreads shared = new SharedThreads(() -> 0, Thread::new, new Permits(), 1);
        return new MovingWorker(
                () -> 0, own -> new ThreadWorker("own", own, Thread::new, new Permits(), false), shared, 0, job);
    }

    /** Asks as the job ends the run with this number, and then stops it. */
    private static void askAfter(int run, Scheduler.Worker worker, Answering job, Runnable ask) {
        start(worker, job);
        job.permits.take(run);
        job.asked = true;
        ask.run();
        job.permits.take("answered");
        stop(worker, job);
    }

    private static void start(Scheduler.Worker worker, Answering job) {
        escaped = worker;
        escaped = job;
        worker.start();
    }

    private static void stop(Scheduler.Worker worker, Answering job) {
        worker.stop();
        job.permits.take("finished");
        assertFalse(job.overlapped);
    }

    @Test
    void aWakeUpThatComesAsAWorkerParksIsNotLost() {
        check(RUNS, () -> {
            Answering job = new Answering();
            ThreadWorker worker = new ThreadWorker("own", job, Thread::new, new Permits(), false);
            askAfter(1, worker, job, worker::wake);
        });
    }

    @Test
    void norIsOneThatComesAsItMovesToASharedThread() {
        check(RUNS, () -> {
            Answering job = new Answering();
            MovingWorker worker = moving(job);
            askAfter(1, worker, job, worker::wake);
        });
    }

    @Test
    void norIsOneThatComesAsItRunsThere() {
        check(RUNS, () -> {
            Answering job = new Answering();
            MovingWorker worker = moving(job);
            askAfter(2, worker, job, worker::wake);
        });
    }

    @Test
    void aMoveBackIsFollowedByARunThatOverlapsNoOther() {
        check(RUNS, () -> {
            Answering job = new Answering();
            MovingWorker worker = moving(job);
            askAfter(2, worker, job, worker::separate);
        });
    }

    @Test
    void aWorkerThatIsStoppedAsItMovesFinishesAfterItsLastRun() {
        check(RUNS, () -> {
            Answering job = new Answering();
            MovingWorker worker = moving(job);
            start(worker, job);
            job.permits.take(1);
            stop(worker, job);
        });
    }

    /** Its own thread is a stand-in, and no shared one ever comes, which leaves few enough interleavings to try them all. */
    @Test
    void aJobThatLeavesTheLineRunsOnItsOwnThreadOrThatIsStillToWake() {
        check(RUNS, () -> {
            Answering job = new Answering();
            StandIn own = new StandIn();
            SharedThreads none = new SharedThreads(() -> 0, Thread::new, new Permits(), 0);
            MovingWorker worker = new MovingWorker(() -> 0, own::running, none, 0, job);
            start(worker, job);

            together(worker::separate, own::runIfWoken);

            assertTrue(job.runs.get() == 2 || own.woken.get());
        });
    }

    private static final class StandIn implements Scheduler.Worker {
        final AtomicBoolean woken = new AtomicBoolean();
        Scheduler.Job job;

        Scheduler.Worker running(Scheduler.Job given) {
            job = given;
            return this;
        }

        void runIfWoken() {
            if (woken.getAndSet(false)) {
                job.runOnce();
            }
        }

        @Override
        public void start() {
            job.runOnce();
        }

        @Override
        public void wake() {
            woken.set(true);
        }

        @Override
        public void stop() {}

        @Override
        public void interrupt() {}

        @Override
        public boolean hasEnded() {
            return false;
        }
    }
}
