package dev.kedge.internal.simulation;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** The handler of one task that acks by hand: at once, later, too late, twice or never. */
final class ManualBolt implements Step {

    private static final int JOINED = 3;

    private final World world;
    private final Replica replica;
    private final Node node;
    private final List<Visit> waiting = new ArrayList<>();

    ManualBolt(Replica replica, Node node) {
        this.world = replica.world;
        this.replica = replica;
        this.node = node;
    }

    @Override
    public CompletionStage<?> run(Call call) {
        Attempt attempt = new Attempt(replica, node, call);
        if (world.fault()) {
            attempt.inputs.forEach(input -> world.account.failedTrees(input, Faults.ORDINARY));
            throw Faults.ORDINARY;
        }
        attempt.holdInputs();
        if (node.style() == Node.Style.JOIN) {
            waiting.addAll(attempt.inputs);
            if (waiting.size() >= JOINED) {
                join(attempt);
            } else {
                replica.later(() -> join(attempt));
            }
        } else if (world.dice.chance(0.5)) {
            settle(attempt, attempt.inputs);
        } else if (!world.fault()) {
            replica.later(() -> holdOn(attempt));
        }
        return null;
    }

    private void holdOn(Attempt attempt) {
        if (world.dice.chance(0.9)) {
            settle(attempt, attempt.inputs);
            return;
        }
        attempt.inputs.forEach(input -> input.tuple.resetTimeout());
        attempt.holdInputs();
        replica.after(Settings.TIMEOUT.minusMillis(100), () -> holdOn(attempt));
    }

    private void join(Attempt attempt) {
        settle(attempt, List.copyOf(waiting));
        waiting.clear();
    }

    private void settle(Attempt attempt, List<Visit> inputs) {
        attempt.emitFor(inputs);
        attempt.release();
        inputs.forEach(input -> ackOrFail(attempt, input));
    }

    private void ackOrFail(Attempt attempt, Visit input) {
        input.heldSince = Visit.NOT_HELD;
        RuntimeException fault = input.poison == null && world.fault() ? Faults.ORDINARY : input.poison;
        if (fault != null) {
            world.account.failedTrees(input, fault);
            input.tuple.fail(fault);
            return;
        }
        boolean live = input.tuple.isLive();
        world.account.succeed(input);
        input.tuple.ack();
        if (live && world.fault()) {
            world.note(Event.MISUSE);
            Throwable thrown = catchThrowable(
                    world.dice.chance(0.5)
                            ? input.tuple::ack
                            : () -> attempt.emitAnchoredTo(
                                    List.of(input), 0, input.token().copy()));
            world.tell(replica, guarantee -> guarantee.misused(input, thrown));
        }
    }
}
