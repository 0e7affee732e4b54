package dev.kedge.internal.simulation;

import dev.kedge.Pane;
import dev.kedge.State;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Emission;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Ledger;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.state.StateLedger;
import dev.kedge.internal.window.TimerServices;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/**
 * The handlers of a bolt with {@code State} or {@code @Idempotent}, on the real ledger. Its state is the list of the
 * attempts that changed it, so that the {@link Fold} can tell what was applied, how often and in which order.
 */
final class LedgeredBolt implements Ledger {

    private final World world;
    private final Replica replica;
    private final Node node;
    private final StateLedger ledger;

    /** The calls that are loaded and not yet unloaded, each with its attempt once it has begun. */
    private final Map<Call, Attempt> loaded = new HashMap<>();

    LedgeredBolt(Replica replica, Node node, StateLedger ledger) {
        this.world = replica.world;
        this.replica = replica;
        this.node = node;
        this.ledger = ledger;
    }

    /** What a closed pane or an expired value goes by. */
    static Token tokenOf(Node spout, Object due) {
        String name = due instanceof Pane<?, ?> pane
                ? pane.key() + "@" + (pane.start().toEpochMilli() - World.START.toEpochMilli())
                : "#" + Tally.of(due).attempts().get(0);
        return Token.named(spout.name() + ':' + name, 0, -1);
    }

    Handler ofInputs() {
        return guard(this::handle, Handler.Mode.valueOf(node.style().name()));
    }

    Handler ofDue() {
        return guard(TimerServices.closing(this::close), Handler.Mode.AUTO);
    }

    private Handler guard(Step step, Handler.Mode mode) {
        Handler guarded = ledger.guard(Handler.of(step, mode, world.settings.retry()), null);
        return guarded.committedBy(this).with(call -> {
            loaded.put(call, new Attempt(replica, node, call));
            return guarded.step().run(call);
        });
    }

    @SuppressWarnings("unchecked") // The bolt declares State<String>.
    private CompletionStage<?> handle(Call call) {
        Attempt attempt = loaded.get(call);
        State<String> state = (State<String>) call.state();
        String before = state == null ? "" : state.orElse("");
        world.tell(replica, guarantee -> guarantee.handling(attempt.input(), before));
        Runnable work = () -> {
            if (state != null) {
                state.set(before.isEmpty() ? String.valueOf(attempt.number) : before + ' ' + attempt.number);
            }
            if (node.has(Node.Trait.TIMERS)) {
                state.expireAt(call.input().eventTime().plusMillis(Node.TIMER_MILLIS));
            }
            if (!node.slides()) {
                attempt.emitFor(attempt.inputs);
            }
        };
        return AutomaticBolt.perform(
                attempt,
                node.style() == Node.Style.STAGE,
                work,
                () -> world.tell(replica, guarantee -> guarantee.handled(attempt.input(), before)));
    }

    private CompletionStage<?> close(Call call) {
        Attempt attempt = loaded.get(call);
        world.note(node.has(Node.Trait.WINDOWS) ? Event.WINDOW_CLOSED : Event.TIMER_FIRED);
        return AutomaticBolt.perform(attempt, false, () -> attempt.emitFor(attempt.inputs), () -> {});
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
            if (!call.component().streams().get(emission.stream()).name().equals(RandomTopology.LATE)) {
                Token token = (Token) emission.value();
                if (token.attempt() != attempt.number) {
                    world.note(Event.EMITS_SENT_AGAIN);
                }
                world.account.release(
                        node, emission.stream(), token, emission.options().anchored() ? attempt.inputs : List.of());
                world.tell(replica, guarantee -> guarantee.sentAfterCommit(node, token));
            }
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
