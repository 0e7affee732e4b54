package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a task's tuples runs next, and with which others. While no lane is open, a plain handler runs
 * straight from the queue, and a sink's tuples join the {@link PendingSends}; everything else goes through the {@link
 * Lanes} first. The task's thread owns it.
 */
final class Dispatcher {

    /** Tracked tuples are bounded by their spouts; this bounds what fan-out can add to that. */
    private static final int WAITING_PER_QUEUED = 8;

    private static final int FEWEST_WAITING = 100_000;

    private final TaskEnvironment task;
    private final Router router;
    private final Pass pass;
    private final Port[] ports;

    private final Lanes lanes;
    private final TupleOutcomes outcomes;
    private final StateCommitter committer;
    private final CallRunner calls;
    private final PendingSends sends;
    private final Map<Port, PendingBatch> batchOf = new HashMap<>();
    private final List<PendingBatch> pendingBatches;
    private final int slots;
    private final int mostWaiting;
    private final int mostUntracked;

    /** The port whose plain calls are being timed, since {@code timedFrom}. The clock is read when it changes. */
    private @Nullable Port timed;

    private long timedFrom;

    /** When the first tuple that a throttle held back in the last run may start. */
    private long throttledUntil = Scheduler.NEVER;

    /** A new one for each run is young, which makes writing to it cheap, and keeps no payload while the task idles. */
    private @Nullable Call plain;

    Dispatcher(
            TaskEnvironment task,
            List<Port> ports,
            Router router,
            Pass pass,
            Timers timers,
            Observer observer,
            Runnable wakeTask) {
        this.task = task;
        this.router = router;
        this.pass = pass;
        this.ports = ports.toArray(Port[]::new);
        this.lanes = new Lanes(timers, ports.size());
        this.outcomes = new TupleOutcomes(task, router, lanes, timers, observer);
        this.committer = new StateCommitter(task.scheduler(), outcomes);
        this.calls = new CallRunner(task, outcomes, committer, wakeTask);
        this.sends = new PendingSends(wakeTask, lanes, outcomes);
        int concurrency = task.definition().concurrency();
        int gathered = concurrency;
        PendingBatch round = null;
        Map<Handler, PendingBatch> batches = new HashMap<>();
        for (Port port : ports) {
            Handler.Batching batching = port.handler.batching();
            if (batching != null) {
                batchOf.put(port, batches.computeIfAbsent(port.handler, handler -> PendingBatch.batch(batching)));
                gathered = (int) Math.min(Integer.MAX_VALUE / 2, gathered + (long) batching.size() * concurrency);
            } else if (port.handler.ledger() != null
                    && port.handler.mode() == Handler.Mode.AUTO
                    && port.handler.limiter() == null
                    && concurrency == 1) {
                round = round != null
                        ? round
                        : PendingBatch.round(new RoundPacer(port.handler.ledger(), task, wakeTask));
                batchOf.put(port, round);
            }
        }
        this.pendingBatches = ports.stream()
                .map(batchOf::get)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        this.mostUntracked = task.limits().queueSize() + gathered;
        this.mostWaiting =
                Math.max(FEWEST_WAITING, WAITING_PER_QUEUED * task.limits().queueSize()) + gathered;
        this.slots = slotsFor(ports, concurrency);
    }

    /** Calls that only need a thread may wait in line for one, so the pool alone keeps them to the concurrency. */
    private static int slotsFor(List<Port> ports, int concurrency) {
        return concurrency > 1 && ports.stream().allMatch(port -> port.synchronous) ? 2 * concurrency : concurrency;
    }

    /** Takes up to {@code limit} steps, and returns how many. */
    int run(Supplier<@Nullable Envelope> inbox, int limit, long now) {
        calls.collect(now);
        sends.collect(now);
        if (router.backlog() > 0) {
            return 0;
        }
        throttledUntil = Scheduler.NEVER;
        int steps = 0;
        boolean starved = false;
        // The first step is always taken: a task whose ticks or commits use up every pass must still get on.
        for (; steps < limit && calls.running() < slots && (!pass.isCutShort() || steps == 0); steps++) {
            Delivery next = lanes.size() == 0 ? null : lanes.peek(first -> mayStart(first, now));
            if (next != null) {
                time(null);
                plain = null;
                start(next, now);
                continue;
            }
            Envelope envelope = hasRoom() ? inbox.get() : null;
            if (envelope == null) {
                starved = true;
                break;
            }
            if (envelope.isLive()) {
                Port port = ports[envelope.route == null ? 0 : envelope.route.port];
                if (port.plain && lanes.size() == 0 && port.throttle.isIdle()) {
                    if (plain == null) {
                        plain = callWithoutInput();
                    }
                    runPlain(plain, port, envelope);
                } else if (port.handler.mode() == Handler.Mode.SINK && lanes.size() == 0) {
                    send(outcomes.receive(port, envelope), now);
                } else {
                    lanes.add(outcomes.receive(port, envelope));
                }
            }
        }
        time(null);
        plain = null;
        sends.follow();
        return pendingBatches.isEmpty() ? steps : steps + launchDue(now, starved);
    }

    private boolean mayStart(Delivery next, long now) {
        long startsAt = next.port.throttle.isIdle() || !next.isLive() || joinsBatch(next)
                ? now
                : next.port.throttle.startsAt(next, now);
        if (startsAt > now) {
            throttledUntil = Math.min(throttledUntil, startsAt);
        }
        return startsAt <= now;
    }

    /** A batch is one call, so only its first tuple waits for a turn. */
    private boolean joinsBatch(Delivery next) {
        PendingBatch batch = batchOf.get(next.port);
        return batch != null && !batch.isRound() && !batch.isEmpty();
    }

    private boolean hasRoom() {
        return unfinished() < mostWaiting && lanes.untracked() + sends.untracked() < mostUntracked;
    }

    private void send(Delivery tuple, long now) {
        Call call = outcomes.start(List.of(tuple));
        plain = call;
        sends.send(call, now);
        plain = null;
    }

    private void runPlain(Call call, Port port, Envelope envelope) {
        time(port);
        port.stats.countAttempt();
        call.reuse(port, envelope);
        try {
            call.run();
            outcomes.release(call);
        } catch (Throwable e) {
            lanes.restore(call.input());
            port.throttle.failed(call.input(), e);
            outcomes.failed(call.inputs(), e);
        }
    }

    private void time(@Nullable Port port) {
        if (port != timed) {
            long now = task.now();
            if (timed != null) {
                timed.stats.addExecuteNanos(now - timedFrom);
            }
            timed = port;
            timedFrom = now;
        }
    }

    private void start(Delivery next, long now) {
        PendingBatch batch = batchOf.get(next.port);
        if (lanes.sharedWith(next) instanceof PendingBatch earlier && earlier != batch) {
            launch(earlier);
        } else if (!next.isLive()) {
            lanes.take(next, lanes.sharedWith(next));
            lanes.done(next);
        } else if (next.port.handler.mode() == Handler.Mode.SINK) {
            lanes.take(next, null);
            lanes.done(next);
            send(next, now);
        } else if (batch == null) {
            lanes.take(next, null);
            next.port.throttle.started(next, now);
            calls.start(List.of(next));
        } else if (batch.hasRoomFor(next)) {
            lanes.take(next, batch);
            if (batch.isRound() || batch.isEmpty()) {
                next.port.throttle.started(next, now);
            }
            batch.add(next, now);
            if (batch.isFull()) {
                launch(batch);
            }
        } else {
            launch(batch);
        }
    }

    private int launchDue(long now, boolean starved) {
        int launched = 0;
        for (PendingBatch batch : pendingBatches) {
            boolean hopeless = task.run().isDraining() || (batch.isRound() && !hasRoom());
            boolean early = starved && hopeless && !batch.isEmpty();
            if ((early || batch.due(starved) <= now) && calls.running() < slots) {
                launch(batch);
                launched++;
            }
        }
        return launched;
    }

    private void launch(PendingBatch batch) {
        List<Delivery> live = new ArrayList<>();
        for (Delivery member : batch.drain()) {
            lanes.stopSharing(member);
            if (member.isLive()) {
                live.add(member);
            } else {
                lanes.done(member);
            }
        }
        if (live.isEmpty()) {
            return;
        }
        if (batch.isRound()) {
            long began = task.now();
            int reached = committer.runRound(live);
            batch.ran(live.size(), reached, began, task.now());
        } else {
            calls.start(live);
        }
    }

    /** When it has something to do, if nothing arrives. */
    long nextDue() {
        long due = calls.nextDue();
        if (calls.running() < slots && router.backlog() == 0) {
            due = Math.min(due, throttledUntil);
            for (PendingBatch batch : pendingBatches) {
                due = Math.min(due, batch.due(true));
            }
        }
        return due;
    }

    void sweep() {
        lanes.sweep();
        calls.sweep();
    }

    /** The tuples taken from the queue and not finished. Other threads may read it, inexactly. */
    int unfinished() {
        return lanes.size() + sends.size();
    }

    /** For a tick, or for what a spout emits untracked. */
    Call callWithoutInput() {
        return new Call(outcomes, router);
    }

    /** Shows each tuple that has been taken from the queue and is not finished. Any thread. */
    void forEachTuple(BiConsumer<TupleView, TupleLocation.State> visitor) {
        Call call = plain;
        Envelope running = call == null ? null : call.sourceIfMade();
        if (running != null) {
            visitor.accept(new TupleView(running, task.task()), TupleLocation.State.RUNNING);
        }
        Stream.concat(lanes.snapshot().stream(), sends.snapshot().stream())
                .forEach(tuple -> visitor.accept(tuple, stateOf(tuple)));
        calls.held().stream()
                .filter(tuple -> tuple.isLive() && tuple.port.handler.mode() == Handler.Mode.MANUAL)
                .forEach(tuple -> visitor.accept(tuple, TupleLocation.State.HELD));
    }

    private static TupleLocation.State stateOf(Delivery tuple) {
        if (tuple.call() != null) {
            return TupleLocation.State.RUNNING;
        }
        return tuple.isRetry() ? TupleLocation.State.RETRYING : TupleLocation.State.WAITING;
    }

    CallRunner calls() {
        return calls;
    }
}
