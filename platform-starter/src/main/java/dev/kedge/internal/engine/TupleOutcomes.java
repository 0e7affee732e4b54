package dev.kedge.internal.engine;

import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.scheduler.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * Every transition in the life of a task's tuples. A tuple is received and started, and then it has succeeded, is put
 * back for a retry, is given up, has its tree replayed, or is dropped because its tree has ended.
 *
 * <p>The task's thread owns it, except for the methods of {@link Delivery.Owner}. A tuple is settled only under this
 * monitor, so that it ends once and no anchor slips in after its ack.
 */
final class TupleOutcomes implements Delivery.Owner {
    private static final RetryRules CONFLICTS = new RetryRules(
            Integer.MAX_VALUE, Duration.ofMillis(1), Duration.ofMillis(500), null, cause -> RetryRules.Kind.OUTAGE);

    /** A few conflicts are part of any rebalance. */
    private static final int CONFLICTS_TO_REPORT = 10;

    /** After this many, calls run in smaller rounds, so that one key with another busy writer does not hold up all. */
    private static final int CONFLICTS_TO_SPLIT = 4;

    private final TaskEnvironment task;
    private final Router router;
    private final Lanes lanes;
    private final Timers timers;
    private final Observer observer;

    /** Guarded by this. */
    private final SplittableRandom jitter;

    private long arrivals;

    TupleOutcomes(TaskEnvironment task, Router router, Lanes lanes, Timers timers, Observer observer) {
        this.task = task;
        this.router = router;
        this.lanes = lanes;
        this.timers = timers;
        this.observer = observer;
        this.jitter = task.scheduler().newRandom();
    }

    Delivery receive(Port port, Envelope envelope) {
        return new Delivery(this, port, envelope, ++arrivals);
    }

    /** An attempt at one tuple or a batch. */
    Call start(List<Delivery> inputs) {
        Call call = new Call(this, router, inputs);
        inputs.forEach(input -> input.startAttempt(call));
        return call;
    }

    /** Sends a call's emits and acks its inputs. If it throws, neither has happened. */
    void release(Call call) {
        List<Delivery> inputs = call.inputsIfMade();
        if (inputs == null) {
            call.sendAndAckFirst();
            call.port().stats.countAck();
            return;
        }
        synchronized (this) {
            call.sendAndAckFirst();
            for (int i = 0; i < inputs.size(); i++) {
                Delivery input = inputs.get(i);
                input.endAttempt();
                acked(input);
                if (i > 0) {
                    router.ack(input.envelope.tracked, input.envelope.edgeId());
                }
            }
        }
    }

    /** Releases a call and frees its lanes. If its emits cannot be routed, it has failed after all. */
    boolean succeeded(Call call) {
        try {
            release(call);
        } catch (Throwable e) {
            failed(call.inputs(), e);
            return false;
        }
        call.countSkipped();
        call.inputs().forEach(lanes::done);
        return true;
    }

    /** Acks tuples that have left the process, and are in no lane. */
    synchronized void confirmed(List<Delivery> tuples) {
        for (Delivery tuple : tuples) {
            tuple.endAttempt();
            ack(tuple);
        }
    }

    @Override
    public synchronized void ack(Delivery tuple) {
        if (isOpen(tuple, "acked")) {
            acked(tuple);
            router.ack(tuple.envelope.tracked, tuple.envelope.edgeId());
        }
    }

    private void acked(Delivery tuple) {
        tuple.settle(Delivery.Status.ACKED);
        tuple.port.stats.countAck();
        observer.acked(tuple);
    }

    /** Frees the lane of a tuple that needs no further call. */
    void leave(Delivery tuple) {
        tuple.endAttempt();
        lanes.done(tuple);
    }

    /** Returns a tuple to its lane without counting an attempt. The lane waits until the given time. */
    void putBack(Delivery tuple, long until) {
        tuple.requeue();
        lanes.putBack(tuple, until);
    }

    /** Retries, splits or gives up the tuples of a call or commit that threw. */
    void failed(List<Delivery> inputs, Throwable cause) {
        if (task.run().isStopped()) {
            return; // It was abandoned, and most likely threw because of that.
        }
        if (cause instanceof Ledger.Conflict) {
            conflicted(inputs, cause);
            return;
        }
        RetryRules.Kind kind = inputs.get(0).port.handler.retry().classify(Failure.unlessOutOfMemory(cause));
        if (inputs.size() > 1 && kind != RetryRules.Kind.OUTAGE) {
            report(
                    inputs.get(0),
                    Failure.Reason.EXCEPTION,
                    cause,
                    "its batch will be split to find the tuples at fault");
            for (Delivery input : inputs) {
                input.retryInBatchesOf((inputs.size() + 1) / 2);
                putBack(input, 0);
            }
            return;
        }
        // Tuples that failed together come back together, as a batch.
        long together = 0;
        for (Delivery input : inputs) {
            long until = input.isLive() ? retryOrGiveUp(input, kind, cause) : Scheduler.NEVER;
            if (until == Scheduler.NEVER) {
                leave(input);
            } else {
                together = together == 0 ? until : together;
                input.retryInBatchesOf(kind == RetryRules.Kind.OUTAGE ? input.batchLimit() : 1);
                putBack(input, together);
            }
        }
    }

    /** Returns when to call again, or {@link Scheduler#NEVER} if the tuple is given up. */
    private synchronized long retryOrGiveUp(Delivery tuple, RetryRules.Kind kind, Throwable cause) {
        RetryRules rules = tuple.port.handler.retry();
        long now = task.now();
        RetryRules.Tally tally = tuple.countFailure(kind, now, ++arrivals);
        long earliest = now + rules.requestedWait(cause);
        if (rules.allowsRetry(tally, kind, earliest)) {
            report(
                    tuple,
                    Failure.Reason.EXCEPTION,
                    cause,
                    kind == RetryRules.Kind.OUTAGE ? "it is an outage, and will be retried" : "it will be retried");
            return Math.max(earliest, now + backoff(tuple, tally));
        }
        Failure failure =
                report(tuple, Failure.Reason.EXCEPTION, cause, fateOf(tuple, "its record will be dead-lettered"));
        tuple.settle(Delivery.Status.FAILED);
        tuple.envelope.trees().forEach(tree -> tree.giveUp(failure));
        router.ack(tuple.envelope.tracked, tuple.envelope.edgeId());
        return Scheduler.NEVER;
    }

    private synchronized long backoff(Delivery tuple, RetryRules.Tally tally) {
        return tuple.port.throttle.backoff(tuple.port.handler.retry().delay(tally.failures(), jitter));
    }

    private synchronized void conflicted(List<Delivery> inputs, Throwable cause) {
        Delivery worst = inputs.get(0);
        int most = 0;
        for (Delivery input : inputs) {
            input.port.stats.countConflict();
            int conflicts = input.countConflict();
            if (conflicts > most) {
                worst = input;
                most = conflicts;
            }
        }
        if (most >= CONFLICTS_TO_REPORT) {
            note(worst, Failure.Reason.EXCEPTION, cause, "it keeps meeting conflicts, and will be retried");
        }
        long until = task.now() + CONFLICTS.delay(most, jitter);
        for (Delivery input : inputs) {
            if (most >= CONFLICTS_TO_SPLIT && inputs.size() > 1) {
                input.retryInBatchesOf((inputs.size() + 1) / 2);
            }
            putBack(input, until);
        }
    }

    @Override
    public synchronized void fail(Delivery tuple, Throwable cause) {
        if (isOpen(tuple, "failed")) {
            replay(tuple, Failure.Reason.EXPLICIT, cause);
        }
    }

    /** A manual handler threw, perhaps after it had settled the tuple. */
    synchronized void thrown(Delivery tuple, Throwable cause) {
        if (tuple.isOpen()) {
            replay(tuple, Failure.Reason.EXCEPTION, cause);
        } else {
            report(tuple, Failure.Reason.EXCEPTION, cause, "the tuple was already settled, and stays so");
        }
    }

    synchronized void timeOut(Delivery tuple) {
        if (tuple.isOpen()) {
            replay(
                    tuple,
                    Failure.Reason.TIMEOUT,
                    new TimeoutException("%s held a tuple for longer than the message timeout of %d ms"
                            .formatted(task, task.limits().messageTimeout().toMillis())));
        }
    }

    /** A tree that is out of attempts is acked instead, so that its other branches finish before its dead letter. */
    private void replay(Delivery tuple, Failure.Reason reason, Throwable cause) {
        RetryRules rules = tuple.port.handler.retry();
        boolean timedOut = reason == Failure.Reason.TIMEOUT;
        RetryRules.Kind kind = timedOut ? RetryRules.Kind.ORDINARY : rules.classify(cause);
        tuple.settle(timedOut ? Delivery.Status.TIMED_OUT : Delivery.Status.FAILED);
        if (!tuple.envelope.isLive() || task.run().isStopped()) {
            return;
        }
        long now = task.now();
        long earliest = now + rules.requestedWait(cause);
        Failure failure = report(
                tuple,
                reason,
                cause,
                fateOf(tuple, "its record will be replayed or, if out of attempts, dead-lettered"));
        for (Tree tree : tuple.envelope.trees()) {
            RetryRules.Tally tally = tree.replays().plus(kind, now);
            // A join times out when the branch that it waits for has been given up, and a replay would not cure that.
            boolean futile = timedOut && tree.givenUpFor() != null;
            if (futile || !rules.allowsRetry(tally, kind, earliest)) {
                tree.giveUp(failure);
                router.ack(tree, tuple.envelope.edgeId());
            } else if (tree.end()) {
                tree.owner.replay(tree, tally, failure, Math.max(earliest, now + backoff(tuple, tally)));
            }
        }
    }

    @Override
    public synchronized void whileOpen(List<Delivery> anchors, Consumer<List<Delivery>> action) {
        action.accept(
                anchors.stream().filter(anchor -> isOpen(anchor, "anchored to")).toList());
    }

    /** False if it has timed out. To use one that the bolt itself has settled is a mistake, and throws. */
    private boolean isOpen(Delivery tuple, String deed) {
        Delivery.Status status = tuple.status();
        if (status == Delivery.Status.ACKED || status == Delivery.Status.FAILED) {
            throw new IllegalStateException("'%s' %s a tuple that was already %s"
                    .formatted(task.component(), deed, status == Delivery.Status.ACKED ? "acked" : "failed"));
        }
        return status == Delivery.Status.OPEN;
    }

    private static String fateOf(Delivery tuple, String ifTracked) {
        return tuple.envelope.tracked == null ? "it is unanchored, so it is dropped" : ifTracked;
    }

    /** Counts a failed attempt, and makes it known. */
    private synchronized Failure report(Delivery tuple, Failure.Reason reason, Throwable cause, String fate) {
        tuple.port.stats.countFailure(reason);
        Failure failure = note(tuple, reason, cause, fate);
        observer.failed(tuple, failure);
        return failure;
    }

    /** Logs a failure, and notes it on the tuple's trees, where health finds it. */
    private Failure note(Delivery tuple, Failure.Reason reason, Throwable cause, String fate) {
        Edge edge = tuple.edge();
        Failure failure = new Failure(
                task.component(), task.task(), edge == null ? null : edge.declared(), tuple.attempt(), reason, cause);
        tuple.envelope.trees().forEach(tree -> tree.note(failure));
        task.log().failed(failure, tuple.envelope, fate);
        return failure;
    }

    @Override
    public TaskEnvironment task() {
        return task;
    }

    @Override
    public void defer(long nanos, Runnable action) {
        timers.at(task.now() + nanos, action);
    }
}
