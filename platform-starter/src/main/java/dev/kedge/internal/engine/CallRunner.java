package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a task's calls, here or on its pool, and follows each until it ends or times out. The task's thread owns it;
 * other threads only add to {@code results} and {@code pooled}.
 */
final class CallRunner {
    /** While its pool has work in hand, the task collects the calls that have ended this often, not one by one. */
    private static final long COLLECT_EVERY = TimeUnit.MILLISECONDS.toNanos(5);

    private static final long NOT_STARTED = Scheduler.NEVER;
    private static final long HELD_BACK = -1;

    private final Scheduler scheduler;
    private final TupleOutcomes outcomes;
    private final StateCommitter committer;
    private final Runnable wakeTask;
    private final long timeout;
    private final TupleTimeouts timeouts;
    private final @Nullable CallPool pool;
    private final Queue<Result> results = new ConcurrentLinkedQueue<>();

    /** The pool's threads that are in a call, and since when. */
    private final Map<Thread, Long> pooled = new ConcurrentHashMap<>();

    private int running;

    /** NEVER unless the task will come for the results by then. It is reset before {@code results} is read. */
    private volatile long collectAt = Scheduler.NEVER;

    /** @param pending true if the call has only returned an incomplete stage so far */
    private record Result(
            Call call,
            long startedAt,
            boolean pending,
            @Nullable Throwable failure) {}

    CallRunner(TaskEnvironment task, TupleOutcomes outcomes, StateCommitter committer, Runnable wakeTask) {
        this.scheduler = task.scheduler();
        this.outcomes = outcomes;
        this.committer = committer;
        this.wakeTask = wakeTask;
        this.timeout = task.limits().messageTimeout().toNanos();
        this.timeouts = new TupleTimeouts(task.limits().messageTimeout(), this::timeOut);
        int concurrency = task.definition().concurrency();
        this.pool = concurrency == 1 ? null : new CallPool(scheduler.pool(task.threadName() + "-call"), concurrency);
    }

    /** The calls and stages in flight, and the calls in line for the pool. */
    int running() {
        return running;
    }

    /** Starts one call, with one tuple or a batch. */
    void start(List<Delivery> inputs) {
        Call call = outcomes.start(inputs);
        running++;
        if (pool == null) {
            invoke(call, this::accept);
            committer.commitFinished();
            return;
        }
        pool.execute(() -> {
            if (!isWanted(call)) {
                post(new Result(call, NOT_STARTED, false, null));
                return;
            }
            pooled.put(Thread.currentThread(), scheduler.nanoTime());
            try {
                invoke(call, this::post);
            } finally {
                pooled.remove(Thread.currentThread());
            }
        });
    }

    /** Its trees may have ended while it was in line. */
    private static boolean isWanted(Call call) {
        for (Delivery input : call.inputs()) {
            if (input.isLive()) {
                return true;
            }
        }
        return false;
    }

    private void invoke(Call call, Consumer<Result> onReturn) {
        Ledger ledger = call.handler().ledger();
        long startedAt = scheduler.nanoTime();
        boolean admitted = true;
        CompletionStage<?> stage = null;
        Throwable failure = null;
        try {
            if (ledger != null) {
                ledger.load(List.of(call));
            }
            admitted = call.port().throttle.admit(call);
            stage = admitted ? call.run() : null;
        } catch (Throwable e) {
            failure = e;
        }
        if (!admitted) {
            onReturn.accept(new Result(call, HELD_BACK, false, null));
            return;
        }
        if (stage == null) {
            ended(call, failure);
        }
        onReturn.accept(new Result(call, startedAt, stage != null, failure));
        if (stage != null) {
            stage.whenComplete((value, e) -> {
                ended(call, e);
                post(new Result(call, startedAt, false, e));
            });
        }
    }

    /** Tells the throttle at once, so that the calls in line for the pool do not follow this one into an outage. */
    private static void ended(Call call, @Nullable Throwable failure) {
        if (failure == null) {
            call.port().throttle.succeeded(call);
        } else {
            call.port().throttle.failed(call.input(), Failure.unwrapped(failure));
        }
    }

    private void post(Result result) {
        results.add(result);
        if (collectAt == Scheduler.NEVER || !isStocked()) {
            wakeTask.run();
        }
    }

    private boolean isStocked() {
        return pool != null && pool.isStocked();
    }

    /** Acts on the calls that have ended elsewhere, and on timeouts. */
    void collect(long now) {
        if (now >= collectAt) {
            collectAt = Scheduler.NEVER;
        }
        boolean any = false;
        for (Result result = results.poll(); result != null; result = results.poll()) {
            accept(result);
            any = true;
        }
        if (any && isStocked()) {
            collectAt = now + COLLECT_EVERY;
        }
        committer.commitFinished();
        timeouts.run(now);
    }

    private void accept(Result result) {
        Call call = result.call();
        Handler handler = call.handler();
        List<Delivery> inputs = call.inputs();
        if (inputs.get(0).call() != call) {
            call.unload();
            return; // It timed out.
        }
        long now = scheduler.nanoTime();
        if (result.pending()) {
            if (handler.mode() == Handler.Mode.STAGE) {
                inputs.forEach(input -> timeouts.add(input, now));
            }
            return;
        }
        call.close();
        running--;
        if (result.startedAt() == NOT_STARTED) {
            inputs.forEach(outcomes::leave);
            return;
        }
        if (result.startedAt() == HELD_BACK) {
            call.unload();
            inputs.forEach(input -> outcomes.putBack(input, 0));
            return;
        }
        call.count(now - result.startedAt());
        Throwable failure = result.failure() == null ? null : Failure.unwrapped(result.failure());
        if (handler.mode() == Handler.Mode.MANUAL) {
            inputs.forEach(input -> hold(input, failure, now));
        } else if (failure != null) {
            call.unload();
            outcomes.failed(inputs, failure);
        } else if (handler.ledger() != null) {
            committer.add(call);
        } else {
            outcomes.succeeded(call);
        }
    }

    private void hold(Delivery input, @Nullable Throwable failure, long now) {
        outcomes.leave(input);
        if (failure == null) {
            timeouts.add(input, now);
        } else {
            outcomes.thrown(input, Failure.unlessOutOfMemory(failure));
        }
    }

    private void timeOut(Delivery tuple) {
        Call call = tuple.call();
        if (call == null) {
            outcomes.timeOut(tuple);
            return;
        }
        running--;
        call.unload();
        call.count(timeout);
        for (Delivery input : call.inputs()) {
            outcomes.timeOut(input);
            outcomes.leave(input);
        }
        call.close();
    }

    long nextDue() {
        return Math.min(collectAt, timeouts.nextDue());
    }

    /** The scan waits for {@link #collect}, since a stage may have completed in time and not yet been seen. */
    void sweep() {
        timeouts.scanSoon();
    }

    /** As {@link TupleTimeouts#snapshot}. */
    List<Delivery> held() {
        return timeouts.snapshot();
    }

    /** For a thread of the pool: waiting for room does not count as being busy. */
    void waitedUntil(long now) {
        pooled.replace(Thread.currentThread(), now);
    }

    /** Any thread. */
    void forEachBusyThread(ObjLongConsumer<Thread> action) {
        pooled.forEach(action::accept);
    }

    /** Any thread. */
    boolean isPoolBusy() {
        return !pooled.isEmpty();
    }

    /** Any thread. */
    void shutDown() {
        if (pool != null) {
            pool.shutDown();
        }
    }
}
