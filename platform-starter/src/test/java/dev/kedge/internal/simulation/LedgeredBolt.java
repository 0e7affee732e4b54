package dev.kedge.internal.simulation;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Emission;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Ledger;
import dev.kedge.internal.engine.RateLimiter;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.state.Firing;
import dev.kedge.internal.state.StateLedger;
import dev.kedge.internal.window.TimerServices;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;

/**
 * Runs the {@link StatefulMethods} of a bolt on the real ledger, and enters their commits in the account.
 */
final class LedgeredBolt implements Ledger {

    private final World world;
    private final Replica replica;
    private final Node node;
    private final StateLedger ledger;
    private final StatefulMethods methods;

    /** The calls that are loaded and not yet unloaded, each with its attempt once it has begun. */
    private final Map<Call, Attempt> loaded = new HashMap<>();

    LedgeredBolt(Replica replica, Node node, StateLedger ledger) {
        this.world = replica.world;
        this.replica = replica;
        this.node = node;
        this.ledger = ledger;
        this.methods = new StatefulMethods(replica, node);
    }

    /** @param limiter null for none */
    Handler ofInputs(RateLimiter limiter) {
        return guard(
                call -> methods.handle(call, loaded.get(call)),
                Handler.Mode.valueOf(node.style().name()),
                limiter);
    }

    Handler ofDue() {
        return guard(TimerServices.closing(call -> methods.close(call, loaded.get(call))), Handler.Mode.AUTO, null);
    }

    private Handler guard(Step step, Handler.Mode mode, RateLimiter limiter) {
        Handler guarded =
                ledger.guard(Handler.of(step, mode, world.settings.retry()).limitedBy(limiter), methods::merge);
        return guarded.committedBy(this).with(call -> {
            Attempt attempt = new Attempt(replica, node, call);
            loaded.put(call, attempt);
            try {
                CompletionStage<?> stage = guarded.step().run(call);
                return stage == null ? null : stage.whenComplete((result, cause) -> failed(attempt, cause));
            } catch (RuntimeException e) {
                failed(attempt, e);
                throw e;
            }
        });
    }

    /** The store may fail before or after the handler, while the ledger reads a large map. */
    private static void failed(Attempt attempt, Throwable thrown) {
        Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
        if (cause != null && Faults.isInjected(cause)) {
            attempt.threw((RuntimeException) cause);
        }
    }

    @Override
    public void load(List<Call> calls) {
        calls.forEach(call -> loaded.put(call, null));
        try {
            world.database.load(() -> ledger.load(calls));
        } catch (RuntimeException e) {
            Visit first = threw(calls, e).get(0);
            if (first.concurrency > 1
                    || ((node.style() == Node.Style.STAGE || world.settings.limits(node)) && !first.isDue())) {
                world.tell(replica, guarantee -> guarantee.failedBeforeItsCall(first));
            }
            throw e;
        }
    }

    @Override
    public void commit(List<Call> calls) {
        try {
            ledger.commit(calls);
        } catch (RuntimeException e) {
            threw(calls, e);
            throw e;
        }
        calls.forEach(this::committed);
    }

    /** What the call sends may be stored emits, which no handler of this attempt made. */
    private void committed(Call call) {
        Attempt attempt = loaded.get(call);
        for (Emission emission : call.emissions()) {
            if (!RandomTopology.WATCHED.contains(
                    call.component().streams().get(emission.stream()).name())) {
                Token token = (Token) emission.value();
                if (token.attempt() != attempt.number) {
                    world.note(Event.EMITS_SENT_AGAIN);
                }
                world.account.release(
                        node, emission.stream(), token, emission.options().anchored() ? attempt.inputs : List.of());
                world.tell(replica, guarantee -> guarantee.sentAfterCommit(node, token));
            }
        }
        if (node.time() != null) {
            attempt.watermark = world.database.watermark(node);
        } else if (call.payload() instanceof Firing firing && firing.row() == null) {
            world.note(Event.FIRING_SENT_FROM_ITS_RECEIPT);
        } else if (call.payload() instanceof Firing && attempt.expired == null && !call.wasSkipped()) {
            world.note(Event.TIMER_MOVED_WHILE_IT_WAS_SENT);
        }
        world.account.succeed(attempt.input());
    }

    private List<Visit> threw(List<Call> calls, RuntimeException cause) {
        if (!Faults.isInjected(cause) && !(cause instanceof Ledger.Conflict)) {
            throw world.broken(new AssertionError("The ledger of " + node.name() + " threw " + cause, cause));
        }
        List<Visit> inputs = calls.stream()
                .flatMap(call -> world.account.visitsOf(replica, node, call).stream())
                .toList();
        world.account.threw(inputs, cause);
        return inputs;
    }

    @Override
    public void unload(Call call) {
        loaded.remove(call);
        ledger.unload(call);
    }

    @Override
    public Duration linger() {
        return ledger.linger();
    }

    @Override
    public int largestRound() {
        return ledger.largestRound();
    }

    List<String> troubles() {
        return ledger.troubles();
    }

    boolean hasLoadedCalls() {
        return !loaded.isEmpty();
    }
}
