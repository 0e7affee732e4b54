package dev.kedge.internal.engine;

import dev.kedge.internal.scheduler.Scheduler;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Takes calls through their {@link Ledger}, so that nothing is released before it is durable. The task's thread owns it. */
final class StateCommitter {

    /** A round stops after this long, so that a slow handler's effects are committed soon. */
    private static final long LONGEST_ROUND = TimeUnit.MILLISECONDS.toNanos(50);

    private final Scheduler scheduler;
    private final TupleOutcomes outcomes;
    private final List<Call> uncommitted = new ArrayList<>();

    private record Thrown(Call call, Throwable cause) {}

    StateCommitter(Scheduler scheduler, TupleOutcomes outcomes) {
        this.scheduler = scheduler;
        this.outcomes = outcomes;
    }

    /** Runs one call for each tuple, in order, and commits them together. Says how many it had time for. */
    int runRound(List<Delivery> inputs) {
        List<Call> calls =
                inputs.stream().map(input -> outcomes.start(List.of(input))).toList();
        try {
            return runRound(inputs, calls);
        } finally {
            calls.forEach(Call::unload);
        }
    }

    private int runRound(List<Delivery> inputs, List<Call> calls) {
        try {
            ledgerOf(calls).load(calls);
        } catch (Throwable e) {
            inputs.get(0).port.throttle.failed(inputs.get(0), e);
            outcomes.failed(inputs, e);
            return inputs.size();
        }
        List<Call> succeeded = new ArrayList<>(calls.size());
        List<Thrown> failures = new ArrayList<>();
        Set<Lanes.Lane> stopped = new HashSet<>();
        long began = scheduler.nanoTime();
        long now = began;
        int reached = 0;
        for (Call call : calls) {
            Lanes.Lane lane = call.input().lane();
            boolean inTime = now - began <= LONGEST_ROUND;
            reached += inTime ? 1 : 0;
            Throttle throttle = call.port().throttle;
            if (stopped.contains(lane) || !inTime || !throttle.admit(call)) {
                stopped.add(lane);
                outcomes.putBack(call.input(), 0);
                continue;
            }
            long startedAt = now;
            try {
                call.run();
                throttle.succeeded(call);
                succeeded.add(call);
            } catch (Throwable e) {
                throttle.failed(call.input(), e);
                stopped.add(lane);
                failures.add(new Thrown(call, e));
            }
            now = scheduler.nanoTime();
            call.count(now - startedAt);
        }
        // A call may have failed because of what an earlier one did, so its failure counts only if that stands.
        boolean committed = commit(succeeded);
        for (Thrown failure : failures) {
            if (committed) {
                outcomes.failed(failure.call().inputs(), failure.cause());
            } else {
                outcomes.putBack(failure.call().input(), 0);
            }
        }
        return reached;
    }

    /** Takes a call that has succeeded outside a round. */
    void add(Call finished) {
        uncommitted.add(finished);
    }

    void commitFinished() {
        if (!uncommitted.isEmpty()) {
            List<Call> calls = List.copyOf(uncommitted);
            uncommitted.clear();
            // These ran apart, so a tuple that is under suspicion is committed apart.
            commit(calls.stream()
                    .filter(call -> call.input().batchLimit() == Integer.MAX_VALUE)
                    .toList());
            calls.stream().filter(call -> call.input().call() == call).forEach(call -> commit(List.of(call)));
            calls.forEach(Call::unload);
        }
    }

    private boolean commit(List<Call> calls) {
        if (calls.isEmpty()) {
            return true;
        }
        try {
            ledgerOf(calls).commit(calls);
        } catch (Throwable e) {
            outcomes.failed(
                    calls.stream().flatMap(call -> call.inputs().stream()).toList(), e);
            return false;
        }
        // A key's tuples that follow one whose emits could not be routed must not overtake its retry.
        Set<Lanes.Lane> stalled = new HashSet<>();
        for (Call call : calls) {
            Lanes.Lane lane = call.input().lane();
            if (stalled.contains(lane)) {
                call.inputs().forEach(input -> outcomes.putBack(input, 0));
            } else if (!outcomes.succeeded(call)) {
                stalled.add(lane);
            }
        }
        return true;
    }

    private static Ledger ledgerOf(List<Call> calls) {
        return Objects.requireNonNull(calls.get(0).handler().ledger());
    }
}
