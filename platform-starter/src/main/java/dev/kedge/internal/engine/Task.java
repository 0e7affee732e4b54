package dev.kedge.internal.engine;

import dev.kedge.CustomGrouping;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.scheduler.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;

/**
 * One instance of a component, run in short passes. A pass runs what was posted and what is due, takes a stride of
 * tuples, and flushes. The stride adapts, so that a pass lasts well under a millisecond or for one slow call. A pass waits
 * for another task only within a call that emits more than its outbox holds.
 */
abstract class Task implements TaskStats.Running, TaskChain.Member {
    private static final int LONGEST_STRIDE = 1024;

    /** Short enough that what a pass emits is still in the processor's cache when its receiver runs. */
    private static final long PASS_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    private static final long ROOM_POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    protected final TaskEnvironment environment;
    protected final Pass pass = new Pass();
    protected final Timers timers = new Timers();
    protected final Router router;
    protected final Dispatcher dispatcher;

    private final TaskChain chain;
    private final Queue<Runnable> posted = new ConcurrentLinkedQueue<>();
    private int stride = 1;

    /** The end of the last pass, if that took all it could. If more was left, the wait for its turn counts as busy. */
    private long wantedTurnSince = Scheduler.NEVER;

    private volatile boolean idle;

    Task(TaskEnvironment environment, TaskChain chain, Observer observer, List<Port> ports) {
        this.environment = environment;
        this.chain = chain;
        this.router = new Router(environment, pass, observer.tap(), chain::wake, this::waitForRoom);
        this.dispatcher = new Dispatcher(environment, ports, router, pass, timers, observer, chain::wake);
    }

    /** Takes up to {@code limit} steps, and returns how many. */
    abstract int work(int limit, long now);

    /** When it has something to do, other than a timer, if nothing arrives. */
    long nextDue() {
        return dispatcher.nextDue();
    }

    /** Whether it has no work left, as of the end of a pass. */
    abstract boolean isEmpty();

    @Override
    public final long runOnce() {
        long start = environment.now();
        idle = false;
        pass.begin(start);
        environment.run().activity().note();
        for (Runnable action = posted.poll(); action != null; action = posted.poll()) {
            action.run();
        }
        timers.run(start);
        if (router.backlog() > 0) {
            router.flush();
        }
        int steps = work(stride, start);
        // A pass that was cut short may have left work that nobody will wake it for.
        boolean cutShort = pass.isCutShort();
        router.flush();
        long end = environment.now();
        pass.end();
        environment.stats().addBusyNanos(end - (steps > 0 ? Math.min(start, wantedTurnSince) : start));
        wantedTurnSince = steps >= stride ? end : Scheduler.NEVER;
        if (steps > 0) {
            adaptStride(steps, end - start);
            return 0;
        }
        if (cutShort) {
            return 0;
        }
        idle = router.backlog() == 0 && isEmpty();
        long due = Math.min(timers.nextDue(), nextDue());
        return due == Scheduler.NEVER ? due : Math.max(0, due - end);
    }

    private void adaptStride(int steps, long nanos) {
        if (nanos > 2 * PASS_NANOS) {
            stride = (int) Math.max(1, Math.min(steps, stride) * PASS_NANOS / nanos);
        } else if (nanos < PASS_NANOS && steps >= stride) {
            // On a virtual clock no time passes, and short strides give the most interleavings.
            stride = environment.scheduler().isThreaded() ? Math.min(LONGEST_STRIDE, stride * 2) : stride % 4 + 1;
        }
    }

    /** Waits a moment, in a call that emits faster than its receivers take. That does not count as being stuck. */
    private void waitForRoom() {
        boolean own = pass.isOnThisThread();
        if (!own || !chain.runAfter(this)) {
            LockSupport.parkNanos(ROOM_POLL_NANOS);
        }
        if (own) {
            pass.waitedUntil(environment.now());
        } else {
            dispatcher.calls().waitedUntil(environment.now());
        }
    }

    /** Connects its streams to the mailboxes of the tasks that take them, before it starts. */
    final void connect(Function<String, List<Mailbox<Envelope>>> mailboxes, Function<Edge, CustomGrouping> groupings) {
        router.connect(mailboxes, groupings);
    }

    /** Runs an action in the next pass. Any thread. */
    final void post(Runnable action) {
        posted.add(action);
        wake();
    }

    public final void wake() {
        chain.wake();
    }

    /** Ends a pass that began before this time after its current call, and sends on what it has produced. Any thread. */
    final void hurryIfBusySince(long time) {
        if (pass.busySince() <= time) {
            pass.cutShort();
            router.tryFlush();
        }
    }

    /** Lets go of tuples whose trees have ended. Any thread. */
    void sweep() {
        router.sweep();
        post(dispatcher::sweep);
    }

    /** Whether a drain need not wait for it, given that nothing upstream will send more. Any thread. */
    boolean isQuiet() {
        return queued() == 0 && idle;
    }

    /** Shows each tuple that is here. Any thread; one that is on the move may be missed. */
    void forEachTuple(BiConsumer<TupleView, TupleLocation.State> visitor) {
        dispatcher.forEachTuple(visitor);
    }

    /** Interrupts the calls on its pool. Any thread. */
    final void interruptCalls() {
        dispatcher.calls().shutDown();
    }

    final boolean hasPooledCalls() {
        return dispatcher.calls().isPoolBusy();
    }

    final TaskEnvironment environment() {
        return environment;
    }

    /** Any thread. What goes wrong after the run has stopped is of no account. */
    @Override
    public final void die(Throwable cause) {
        if (!environment.run().isStopped()) {
            environment.stats().died(environment.threadName(), cause);
        }
    }

    @Override
    public final String threadName() {
        return chain.name();
    }

    @Override
    public final boolean isBackpressured() {
        return router.backlog() > 0;
    }

    @Override
    public final List<TaskStats.Work> work() {
        List<TaskStats.Work> work = new ArrayList<>();
        forEachBusyThread((thread, since) ->
                work.add(new TaskStats.Work(thread, Math.max(0, environment.now() - since))));
        return work;
    }

    /** Gives each thread that is in a pass or a call for it, and since when. Any thread. */
    final void forEachBusyThread(ObjLongConsumer<Thread> action) {
        pass.ifBusy(action);
        dispatcher.calls().forEachBusyThread(action);
    }
}
