package dev.kedge.internal.engine;

import dev.kedge.internal.graph.Edge;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Acts on how a call ended: it releases the call's emits and acks, or puts its tuples back in their lanes. The task's
 * thread owns it.
 */
final class Verdicts {

    private static final RetryRules CONFLICTS = new RetryRules(
            Integer.MAX_VALUE, Duration.ofMillis(1), Duration.ofMillis(500), null, cause -> RetryRules.Kind.OUTAGE);

    /** A few conflicts are part of any rebalance. */
    private static final int CONFLICTS_TO_REPORT = 10;

    private final Task task;
    private final Lanes lanes;
    private final SplittableRandom jitter;

    Verdicts(Task task, Lanes lanes) {
        this.task = task;
        this.lanes = lanes;
        this.jitter = task.scheduler.newRandom();
    }

    /** Releases a call and frees its lanes. If its emits cannot be routed, it has failed after all. */
    boolean succeeded(Call call) {
        List<Delivery> inputs = call.inputs();
        try {
            release(call, inputs.get(0).port, inputs.get(0).envelope);
        } catch (Throwable e) {
            failed(inputs, e);
            return false;
        }
        call.countMarks(inputs.get(0).port.stats);
        inputs.forEach(lanes::done);
        return true;
    }

    /** Sends a call's emits and acks its inputs, of which the first is given. If it throws, neither has happened. */
    void release(Call call, Port port, Envelope first) {
        Router router = task.router;
        List<Delivery> inputs = call.inputsIfMade();
        router.lock.lock();
        try {
            router.sendAndAck(call.emits.outbox, first);
            port.stats.acked++;
            for (int i = 0; inputs != null && i < inputs.size(); i++) {
                Delivery input = inputs.get(i);
                input.status = Delivery.Status.ACKED;
                input.call = null;
                task.observer.acked(input);
                if (i > 0) {
                    router.ack(input.envelope.tracked, input.envelope.edgeId);
                    input.port.stats.acked++;
                }
            }
            task.noteBuffered(router);
        } finally {
            router.lock.unlock();
        }
    }

    /** Acks tuples that have left the process, and are in no lane. */
    void confirmed(List<Delivery> tuples) {
        Router router = task.router;
        router.lock.lock();
        try {
            for (Delivery tuple : tuples) {
                tuple.status = Delivery.Status.ACKED;
                tuple.call = null;
                tuple.port.stats.acked++;
                task.observer.acked(tuple);
                router.ack(tuple.envelope.tracked, tuple.envelope.edgeId);
            }
        } finally {
            router.lock.unlock();
        }
    }

    /** Retries, splits or gives up the tuples of a call or commit that threw. */
    void failed(List<Delivery> inputs, Throwable cause) {
        if (task.run.isStopped()) {
            return; // It was abandoned, and most likely threw because of that.
        }
        if (cause instanceof Ledger.Conflict) {
            conflicted(inputs, cause);
            return;
        }
        RetryRules.Kind kind = inputs.get(0).port.handler.retry().classify(Failure.survivable(cause));
        if (inputs.size() > 1 && kind != RetryRules.Kind.OUTAGE) {
            task.withRouter(router -> task.settlement.report(
                    inputs.get(0),
                    Failure.Reason.EXCEPTION,
                    cause,
                    "its batch will be split to find the tuples at fault"));
            for (Delivery input : inputs) {
                input.groupLimit = (inputs.size() + 1) / 2;
                retry(input, 0);
            }
            return;
        }
        // Tuples that failed together come back together, as a batch.
        long together = 0;
        for (Delivery input : inputs) {
            long until = input.isLive() ? task.settlement.retryOrGiveUp(input, kind, cause) : Scheduler.NEVER;
            if (until == Scheduler.NEVER) {
                input.call = null;
                lanes.done(input);
            } else {
                together = together == 0 ? until : together;
                input.groupLimit = kind == RetryRules.Kind.OUTAGE ? input.groupLimit : 1;
                retry(input, together);
            }
        }
    }

    private void conflicted(List<Delivery> inputs, Throwable cause) {
        Delivery worst = inputs.get(0);
        for (Delivery input : inputs) {
            input.conflicts++;
            input.port.stats.conflicts++;
            worst = input.conflicts > worst.conflicts ? input : worst;
        }
        if (worst.conflicts >= CONFLICTS_TO_REPORT) {
            Edge edge = worst.port.edge;
            Failure failure = new Failure(
                    task.component.name(),
                    task.index,
                    edge == null ? null : edge.declared(),
                    worst.attempt(),
                    Failure.Reason.EXCEPTION,
                    cause);
            worst.envelope.trees().forEach(tree -> tree.note(failure));
            task.log.failed(failure, worst.envelope, "it keeps meeting conflicts, and will be retried");
        }
        long until = task.scheduler.nanoTime() + CONFLICTS.delay(worst.conflicts, jitter);
        inputs.forEach(input -> putBack(input, until));
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the task's thread writes it.
    private void retry(Delivery input, long until) {
        input.retries++;
        putBack(input, until);
    }

    /** Returns a tuple to its lane without counting an attempt. */
    void putBack(Delivery input, long until) {
        input.call = null;
        input.forgetEmits();
        lanes.putBack(input, until);
    }
}
