package dev.kedge.internal.simulation;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Step;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** The handler of a component whose tuples Kedge acks: a spout's reader, a bolt or a sink. */
record AutomaticBolt(Replica replica, Node node) implements Step {

    @Override
    public CompletionStage<?> run(Call call) {
        Attempt attempt = new Attempt(replica, node, call);
        if (node.style() == Node.Style.SINK) {
            replica.world.broker.sendIfHop(attempt.input());
        }
        return perform(
                attempt,
                node.style() == Node.Style.STAGE || node.style() == Node.Style.SINK,
                () -> {
                    if (node.style() == Node.Style.RELAY) {
                        attempt.relay();
                    } else if (node.style() != Node.Style.SINK) {
                        attempt.emitFor(attempt.inputs);
                    }
                },
                attempt::succeed);
    }

    /** Does the work now or in a stage, and then fails as a fault would have it, or goes on to its success. */
    static CompletionStage<?> perform(Attempt attempt, boolean staged, Runnable work, Runnable success) {
        Replica replica = attempt.input().replica;
        if (!staged || replica.world.dice.chance(0.1)) {
            RuntimeException fault = finish(attempt, work, success);
            if (fault != null) {
                throw fault;
            }
            return staged ? CompletableFuture.completedStage(null) : null;
        }
        CompletableFuture<Void> stage = new CompletableFuture<>();
        attempt.holdInputs();
        replica.later(() -> {
            for (Visit input : attempt.inputs) {
                // The engine does not report the timeout of a tuple whose trees have ended.
                input.hopeless |= !input.tuple.isLive()
                        && replica.world.clock.nanoTime() - input.heldSince >= Settings.TIMEOUT.toNanos();
                input.heldSince = Visit.NOT_HELD;
            }
            RuntimeException fault = finish(attempt, work, success);
            if (fault == null) {
                stage.complete(null);
            } else {
                stage.completeExceptionally(fault);
            }
        });
        return stage;
    }

    private static RuntimeException finish(Attempt attempt, Runnable work, Runnable success) {
        RuntimeException fault = faultOf(attempt, work);
        if (fault != null) {
            attempt.handlerThrew(fault);
        } else if (attempt.inputs.stream().noneMatch(input -> input.timedOut)) {
            success.run();
        }
        return fault;
    }

    private static RuntimeException faultOf(Attempt attempt, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException ofTheStore) {
            return ofTheStore;
        }
        return Faults.of(attempt.input().replica.world, attempt.inputs);
    }
}
