package dev.kedge.internal.engine;

import dev.kedge.TaskContext;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Stream;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One instance of a component, run in short passes that never wait. A pass takes a stride of tuples, reads the clock,
 * and flushes; the stride adapts, so that a pass lasts well under a millisecond or for one slow call.
 */
abstract class Task implements TaskContext {

    /** The most tuples that a task's emits may be ahead of their receivers. */
    static final int MOST_BUFFERED = Call.OUTBOX_LIMIT;

    private static final int LONGEST_STRIDE = 1024;
    private static final long PASS_NANOS = TimeUnit.MICROSECONDS.toNanos(500);
    private static final long ROOM_POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    final Run run;
    final Component component;
    final Stream[] streams;
    final int index;
    final Parts.Limits limits;
    final Scheduler scheduler;
    final Observer observer;
    final @Nullable Tap tap;
    final FailureLog log;
    final TaskStats stats;
    final Router router;
    final Settlement settlement;
    final Timers timers = new Timers();
    final Strand strand;

    private final Queue<Runnable> posted = new ConcurrentLinkedQueue<>();
    private int stride = 1;

    /** The thread that is in a pass. Others may read a stale value, but never see themselves. */
    private @Nullable Thread passThread;

    /** When the pass began or last waited for room; NEVER between passes. */
    private volatile long busySince = Scheduler.NEVER;

    private volatile boolean yielding;
    private volatile boolean idle;

    Task(Run run, Component component, int index, Strand strand) {
        this.run = run;
        this.component = component;
        this.streams = component.streams().toArray(Stream[]::new);
        this.index = index;
        this.strand = strand;
        this.limits = run.parts.limits(component);
        this.scheduler = run.scheduler;
        this.observer = run.observer;
        this.stats = run.stats.task(component.name(), index);
        this.log = run.logOf(component);
        Tap given = observer.tap();
        this.tap = given;
        this.router = new Router(
                strand::wake,
                scheduler.newRandom(),
                stats,
                given == null ? null : emission -> given.sent(component, streams[emission.stream], emission.value));
        this.settlement = new Settlement(this, scheduler.newRandom());
    }

    /** Takes up to {@code limit} steps, and returns how many. */
    abstract int work(int limit, long now);

    /** When it has something to do, other than a timer, if nothing arrives. */
    abstract long nextDue();

    /** Whether it has no work left, as of the end of a pass. */
    abstract boolean isEmpty();

    /** The tuples waiting for it. Any thread. */
    abstract int queued();

    abstract @Nullable Dispatcher dispatcher();

    /** Sees each emission before it is held or sent. */
    void noteEmit(Emission emission) {}

    /** Its last act, on its own thread. */
    void finish() {}

    /** Returns the nanoseconds until the next pass is due. */
    final long runOnce() {
        long start = scheduler.nanoTime();
        idle = false;
        yielding = false;
        passThread = Thread.currentThread();
        busySince = start;
        for (Runnable action = posted.poll(); action != null; action = posted.poll()) {
            action.run();
        }
        timers.run(start);
        if (router.backlog() > 0) {
            flush();
        }
        int steps = work(stride, start);
        // A pass that was cut short may have left work that nobody will wake it for.
        boolean cutShort = yielding;
        flush();
        long end = scheduler.nanoTime();
        passThread = null;
        busySince = Scheduler.NEVER;
        stats.busyNanos += end - start;
        if (steps > 0) {
            pace(steps, end - start);
            return 0;
        }
        if (cutShort) {
            return 0;
        }
        idle = router.backlog() == 0 && isEmpty();
        long due = Math.min(timers.nextDue(), nextDue());
        return due == Scheduler.NEVER ? due : Math.max(0, due - end);
    }

    private void pace(int steps, long nanos) {
        if (nanos > 2 * PASS_NANOS) {
            stride = (int) Math.max(1, Math.min(steps, stride) * PASS_NANOS / nanos);
        } else if (nanos < PASS_NANOS && steps >= stride) {
            // On a virtual clock no time passes, and short strides give the most interleavings.
            stride = scheduler.isThreaded() ? Math.min(LONGEST_STRIDE, stride * 2) : stride % 4 + 1;
        }
    }

    private void flush() {
        router.lock.lock();
        try {
            router.flush();
        } finally {
            router.lock.unlock();
        }
    }

    /** Uses the router from any thread. Outside a pass nothing else would flush, so this does. */
    final void withRouter(Consumer<Router> action) {
        router.lock.lock();
        try {
            action.accept(router);
            if (passThread != Thread.currentThread() || router.buffered() >= MOST_BUFFERED) {
                router.flush();
            }
        } finally {
            router.lock.unlock();
        }
    }

    /** Ends the pass early when its calls have emitted much. Needs the router's lock. */
    final void noteBuffered(Router locked) {
        if (locked.buffered() >= MOST_BUFFERED) {
            yielding = true;
        }
    }

    /** Holds up a call that emits faster than its receivers take. Waiting here does not count as being stuck. */
    final void awaitRoom() {
        while (router.backlog() >= MOST_BUFFERED && scheduler.isThreaded()) {
            if (run.isStopped()) {
                throw new CancellationException("The topology has stopped");
            }
            boolean own = passThread == Thread.currentThread();
            if (!own || !strand.runAfter(this)) {
                LockSupport.parkNanos(ROOM_POLL_NANOS);
            }
            long now = scheduler.nanoTime();
            Dispatcher dispatcher = dispatcher();
            if (own) {
                busySince = now;
            } else if (dispatcher != null) {
                dispatcher.attempts().pooled().replace(Thread.currentThread(), now);
            }
            flush();
        }
    }

    final boolean shouldYield() {
        return yielding;
    }

    /** For the watchdog: ends a long pass after its current call, and sends on what its earlier calls produced. */
    final void hurry() {
        yielding = true;
        if (router.lock.tryLock()) {
            try {
                router.flush();
            } finally {
                router.lock.unlock();
            }
        }
    }

    /** Read it after {@link #busySince}, which publishes it. */
    final @Nullable Thread passThread() {
        return passThread;
    }

    final long busySince() {
        return busySince;
    }

    /** Whether a drain need not wait for it, given that nothing upstream will send more. Any thread. */
    boolean isQuiet() {
        return queued() == 0 && idle;
    }

    final boolean isDraining() {
        return run.isDraining();
    }

    /** Runs an action in the next pass. Any thread. */
    final void post(Runnable action) {
        posted.add(action);
        wake();
    }

    public final void wake() {
        strand.wake();
    }

    /** Lets go of tuples whose trees have ended. Any thread. */
    void sweep() {
        withRouter(Router::sweep);
        Dispatcher dispatcher = dispatcher();
        if (dispatcher != null) {
            post(dispatcher::sweep);
        }
    }

    /** Any thread. What goes wrong after the run has stopped is of no account. */
    final void die(Throwable cause) {
        if (!run.isStopped()) {
            stats.died(name(), cause);
        }
    }

    final String name() {
        return Strand.nameOf(component, index);
    }

    @Override
    public final String component() {
        return component.name();
    }

    @Override
    public final int task() {
        return index;
    }

    @Override
    public final int parallelismOf(String name) {
        return run.topology.component(name).parallelism();
    }
}
