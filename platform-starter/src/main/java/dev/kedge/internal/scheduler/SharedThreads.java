package dev.kedge.internal.scheduler;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A few threads that take turns at many short jobs. Waking a thread costs more than most runs, so a job is left to a
 * thread that is awake, unless that would make it wait. The threads end when the last job has left.
 *
 * <p>This monitor guards all fields, also those of its members. A job or a thread is never woken under it.
 */
final class SharedThreads {

    /** A few times what it takes a parked thread to get to work. */
    private static final long PATIENCE_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    /** A job that has waited this long goes before all that came later. */
    private static final long OVERDUE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final LongSupplier clock;
    private final ThreadFactory factory;
    private final Parking parking;
    private final int most;
    private final List<Member> members = new ArrayList<>();
    private final Deque<Member> queue = new ArrayDeque<>();

    /** The last to park comes first: its cache is the warmest, and it parked until the current {@link #nextDue}. */
    private final Deque<Runner> parked = new ArrayDeque<>();

    /** The threads that will come to the queue without being woken. */
    private int awake;

    /** When a thread last came to the queue, or was woken to. */
    private long lastTake;

    /** No idle member is due earlier. */
    private long nextDue = Scheduler.NEVER;

    private enum State {
        OUT,
        IDLE,
        QUEUED,
        RUNNING,
        /** Its thread is no longer counted, and ends with this run. */
        LEAVING
    }

    SharedThreads(LongSupplier clock, ThreadFactory factory, Parking parking, int most) {
        this.parking = parking;
        this.clock = clock;
        this.factory = factory;
        this.most = most;
    }

    /** A job's place here. Any thread may call it. */
    final class Member {

        private final int rank;
        private final LongSupplier job;
        private final Runnable onLeft;
        private State state = State.OUT;
        private long dueAt;
        private long queuedAt;
        private long lastRunNanos;

        private @Nullable Runner lastRunner;

        /** A run will begin that has not yet, so a waker that reads this needs no lock. */
        private volatile boolean signalled;

        /**
         * @param rank higher for a job that takes what those of lower rank make
         * @param job as {@link Scheduler.Job#runOnce}
         * @param onLeft is run once for each join, when no run is under way or will begin
         */
        Member(int rank, LongSupplier job, Runnable onLeft) {
            this.rank = rank;
            this.job = job;
            this.onLeft = onLeft;
        }

        /** A run follows, unless it leaves first. */
        void join() {
            synchronized (SharedThreads.this) {
                members.add(this);
                enqueue(this, clock.getAsLong());
            }
            adjustThreads();
        }

        void wake() {
            if (signalled) {
                return;
            }
            Runner helper = null;
            synchronized (SharedThreads.this) {
                signalled = true;
                if (state == State.IDLE) {
                    long now = clock.getAsLong();
                    enqueue(this, now);
                    helper = helperIf(now - lastTake > PATIENCE_NANOS, now);
                }
            }
            unpark(helper);
        }

        /** Does not wait for a run that is under way. Does nothing unless it has joined. */
        void leave() {
            boolean running;
            boolean last;
            synchronized (SharedThreads.this) {
                if (!members.remove(this)) {
                    return;
                }
                queue.remove(this);
                running = state == State.RUNNING;
                state = running ? State.LEAVING : State.OUT;
                awake -= running ? 1 : 0;
                last = members.isEmpty();
            }
            if (running || last) {
                adjustThreads();
            }
            if (!running) {
                onLeft.run();
            }
        }
    }

    /** Whether a job has been in line for longer than any should be. */
    synchronized boolean isOverdue() {
        return !queue.isEmpty() && clock.getAsLong() - queue.element().queuedAt >= OVERDUE_NANOS;
    }

    /** Does what the threads do between runs, in case those that are awake are held up. */
    void queueDueJobs() {
        Runner helper;
        synchronized (this) {
            long now = clock.getAsLong();
            enqueueDue(now);
            helper = helperIf(now - lastTake > PATIENCE_NANOS, now);
        }
        unpark(helper);
    }

    /**
     * Has a thread look at the queue and the clock after the members have changed, or has all end. Threads start only
     * here, and not in a wake-up, since a thread inherits from its parent and a waker may be anybody's.
     */
    private void adjustThreads() {
        List<Runner> woken = new ArrayList<>();
        boolean start;
        synchronized (this) {
            start = awake + parked.size() < Math.min(most, members.size());
            while (!start && !parked.isEmpty() && (woken.isEmpty() || members.isEmpty())) {
                woken.add(parked.pop());
            }
            awake += start ? 1 : woken.size();
        }
        woken.forEach(this::unpark);
        if (start) {
            factory.newThread(() -> new Runner().run()).start();
        }
    }

    private void enqueue(Member member, long now) {
        member.state = State.QUEUED;
        member.queuedAt = now;

        queue.add(member);
    }

    private void enqueueDue(long now) {
        if (now < nextDue) {
            return;
        }
        nextDue = Scheduler.NEVER;
        for (Member member : members) {
            if (member.state == State.IDLE && member.dueAt <= now) {
                // It has waited since it was due, if the threads were all held up then.
                enqueue(member, member.dueAt);
            } else if (member.state == State.IDLE) {
                nextDue = Math.min(nextDue, member.dueAt);
            }
        }
    }

    /** The thread to unpark once the lock is released, if the queue needs another. */
    private @Nullable Runner helperIf(boolean wouldWait, long now) {
        if (queue.isEmpty() || parked.isEmpty() || (awake > 0 && !wouldWait)) {
            return null;
        }
        awake++;
        lastTake = now;
        return parked.pop();
    }

    private void unpark(@Nullable Runner runner) {
        if (runner != null) {
            parking.unpark(runner.thread);
        }
    }

    /** What one of the threads does. */
    private final class Runner {

        private final Thread thread = Thread.currentThread();
        private long takenAt;

        void run() {
            Member member = next();
            while (member != null && runAndPutBack(member)) {
                member = next();
            }
        }

        /** Waits for a job. Null if there are none any more. */
        private @Nullable Member next() {
            for (boolean slept = false; ; slept = true) {
                Member member = null;
                Runner helper = null;
                long wait;
                synchronized (SharedThreads.this) {
                    if (slept && parked.remove(this)) {
                        awake++;
                    }
                    if (members.isEmpty()) {
                        awake--;
                        return null;
                    }
                    takenAt = clock.getAsLong();
                    enqueueDue(takenAt);
                    if (queue.isEmpty()) {
                        awake--;
                        parked.push(this);
                    } else {
                        member = take();
                        helper = helperIf(takenAt - member.queuedAt + member.lastRunNanos > PATIENCE_NANOS, takenAt);
                    }
                    wait = nextDue == Scheduler.NEVER ? nextDue : nextDue - takenAt;
                }
                if (member != null) {
                    unpark(helper);
                    return member;
                }
                parking.park(wait);
                Thread.interrupted();
            }
        }

        private Member take() {
            Member chosen = queue.element();
            if (takenAt - chosen.queuedAt < OVERDUE_NANOS) {
                for (Member each : queue) {
                    chosen = goesBefore(each, chosen) ? each : chosen;
                }
            }
            queue.remove(chosen);
            chosen.state = State.RUNNING;
            chosen.signalled = false;
            chosen.lastRunner = this;
            lastTake = takenAt;
            return chosen;
        }

        /** First a job whose memory is in this thread's cache, and then a receiver, while its tuples are. */
        private boolean goesBefore(Member one, Member other) {
            boolean ranHere = one.lastRunner == this;
            return ranHere == (other.lastRunner == this) ? one.rank > other.rank : ranHere;
        }

        /** False if the member has left meanwhile. One that throws leaves, and takes only this thread with it. */
        private boolean runAndPutBack(Member member) {
            long delay;
            try {
                delay = member.job.getAsLong();
            } catch (Throwable e) {
                member.leave();
                putBack(member, 0);
                throw e;
            }
            // The flag was meant for that job, not for the next.
            Thread.interrupted();
            return putBack(member, delay);
        }

        private boolean putBack(Member member, long delay) {
            synchronized (SharedThreads.this) {
                long now = clock.getAsLong();
                member.lastRunNanos = now - takenAt;
                if (member.state == State.RUNNING) {
                    if (delay == 0 || member.signalled) {
                        enqueue(member, now);
                    } else {
                        member.state = State.IDLE;
                        member.dueAt = delay >= Scheduler.NEVER - now ? Scheduler.NEVER : now + delay;
                        nextDue = Math.min(nextDue, member.dueAt);
                    }
                    return true;
                }
                member.state = State.OUT;
            }
            member.onLeft.run();
            return false;
        }
    }
}
