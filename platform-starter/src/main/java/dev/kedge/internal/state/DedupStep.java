package dev.kedge.internal.state;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Emission;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Ledger;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.engine.TupleIds;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Calls a handler unless its tuple is a duplicate or late. The mark is looked at before the watermark, so a tuple that
 * was counted is never also late.
 */
final class DedupStep implements Step {

    /** In a mark, in place of emits: the tuple itself went to the late stream. */
    private static final String LATE = "\"late\"";

    private final StateLedger ledger;
    private final Step handler;
    private final boolean staged;

    DedupStep(StateLedger ledger, Handler handler) {
        this.ledger = ledger;
        this.handler = handler.step();
        this.staged = handler.mode() == Handler.Mode.STAGE;
    }

    @Override
    public @Nullable CompletionStage<?> run(Call call) throws Throwable {
        StateCall attempt = StateCall.of(call);
        Mark applied = ledger.identities.applied(attempt);
        if (attempt.isContested() || (applied == null && ledger.inFlight.isKeptForAnother(attempt, call.input()))) {
            throw new Ledger.Conflict("Another call has the same business key in hand");
        }
        if (applied != null) {
            ledger.inFlight.forget(attempt);
            repeat(applied, attempt, call);
            return null;
        }
        if (isKeyed(attempt) && ledger.emits.storesInputs()) {
            call.emitUnder(pathOfEmits(call));
        }
        List<StateCall.RowRef> open =
                attempt.refs.stream().filter(attempt.round::isOpen).toList();
        Effect kept = ledger.inFlight.takeKept(attempt);
        if (open.isEmpty() && !attempt.refs.isEmpty()) {
            if (ledger.late.isNeverLate(call.input())) {
                throw new Ledger.Conflict("The window that was chosen for a timer's result has closed");
            }
            ledger.late.met();
            call.markLate();
            emitLate(call);
            conclude(call, new Effect(mark(attempt, LATE), List.of(), List.of()));
            return null;
        }
        if (kept != null && stillHolds(kept, attempt.round, open)) {
            conclude(call, again(kept, attempt.round, call));
            return null;
        }
        CallTransaction transaction = attempt.rules.transaction();
        if (transaction != null) {
            runIn(transaction, call, open);
            return null;
        }
        List<RowState> states = statesOf(attempt, open);
        CompletionStage<?> stage = callHandler(call, states);
        if (stage != null) {
            return stage.thenRun(() -> conclude(call, effectOf(call, states)));
        }
        conclude(call, effectOf(call, states));
        return null;
    }

    /** Behind a batch or a join, tuples with different business keys may have had one path, in different replays. */
    private String pathOfEmits(Call call) {
        return TupleIds.pinned(call.input().path())
                + '#'
                + StateCall.of(call).identity.mark().rowId(ledger.namespace.bolt());
    }

    private void repeat(Mark applied, StateCall attempt, Call call) {
        call.markDuplicate();
        boolean same = attempt.identity.wrote(applied);
        String emits = applied.emits();
        boolean mayBeSame = same || attempt.identity.mayHaveWritten(applied);
        if (emits != null && !emits.equals(LATE)) {
            ledger.emits.emit(emits, call, same, mayBeSame);
        } else if (emits != null && (mayBeSame || ledger.emits.storesInputs())) {
            emitLate(call);
        }
        if (!attempt.mark().equals(attempt.identity.mark())) {
            conclude(
                    call,
                    new Effect(new Mark(attempt.mark(), applied.tuple(), emits, Mark.FOR_EVER), List.of(), List.of()));
        }
    }

    private static boolean isKeyed(StateCall attempt) {
        return !attempt.rules.businessKey().isEmpty();
    }

    private void emitLate(Call call) {
        int stream = ledger.windows == null ? -1 : ledger.bolt.indexOf(ledger.windows.lateStream());
        if (stream >= 0) {
            call.emit(stream, call.payload());
        }
    }

    /** Whether the handler would now be given just what it was given then. */
    private static boolean stillHolds(Effect kept, Round round, List<StateCall.RowRef> open) {
        return kept.changes().stream().map(Effect.Change::ref).toList().equals(open)
                && kept.changes().stream().allMatch(change -> isAlike(change.before(), round.row(change.ref())));
    }

    private static boolean isAlike(@Nullable StateRow then, @Nullable StateRow now) {
        if (then == null || now == null) {
            return then == null && now == null;
        }
        return Objects.equals(then.value(), now.value()) && then.due() == now.due();
    }

    private static Effect again(Effect kept, Round round, Call call) {
        kept.emissions().forEach(emission -> call.emit(emission.stream(), emission.value(), emission.options()));
        List<Effect.Change> changes = new ArrayList<>();
        for (Effect.Change change : kept.changes()) {
            StateRow now = round.row(change.ref());
            changes.add(new Effect.Change(change.ref(), now, change.isVoid() ? now : change.after()));
        }
        return new Effect(kept.mark(), changes, kept.emissions());
    }

    private void runIn(CallTransaction transaction, Call call, List<StateCall.RowRef> open) throws Throwable {
        StateCall attempt = StateCall.of(call);
        List<RowState> states = statesOf(attempt, open);
        List<Effect> written = new ArrayList<>(1);
        transaction.run(() -> {
            // Asked first: a handler that uses the store's DataSource from another transaction binds it too.
            boolean joined = ledger.storage.store().isInTransaction();
            callHandler(call, states);
            if (joined) {
                written.add(effectOf(call, states));
                ledger.write(written);
            }
        });
        if (written.isEmpty()) {
            conclude(call, effectOf(call, states));
        } else {
            attempt.round.apply(written.get(0));
        }
    }

    private List<RowState> statesOf(StateCall attempt, List<StateCall.RowRef> refs) {
        return refs.stream()
                .map(ref -> new RowState(
                        ledger.bolt.name(),
                        Objects.requireNonNull(attempt.rules.state()),
                        ref,
                        attempt.round.row(ref),
                        () -> ledger.storage.keys().write(attempt.key)))
                .toList();
    }

    /** Once, or once for each sliding window. */
    private @Nullable CompletionStage<?> callHandler(Call call, List<RowState> states) throws Throwable {
        if (states.isEmpty()) {
            return handler.run(call);
        }
        CompletionStage<?> all = null;
        for (RowState state : states) {
            call.state(state);
            CompletionStage<?> stage = handler.run(call);
            if (stage != null) {
                all = all == null ? stage : all.runAfterBoth(stage, () -> {});
            }
        }
        return all;
    }

    private Effect effectOf(Call call, List<RowState> states) {
        StateCall attempt = StateCall.of(call);
        List<Emission> emissions = call.emissions();
        return new Effect(
                mark(
                        attempt,
                        ledger.emits.write(
                                emissions,
                                isKeyed(attempt) && ledger.emits.storesInputs()
                                        ? StoredEmits.Input.of(call.input(), pathOfEmits(call))
                                        : null)),
                states.stream().map(RowState::end).toList(),
                emissions);
    }

    private static Mark mark(StateCall attempt, @Nullable String emits) {
        long retention = attempt.identity.broadcast() == null ? attempt.rules.retention() : Mark.FOR_EVER;
        return new Mark(attempt.mark(), attempt.identity.tuple(), emits, retention);
    }

    /** Lets the round's later calls see the effect, and writes it now or leaves that to the commit. */
    private void conclude(Call call, Effect effect) {
        StateCall attempt = StateCall.of(call);
        // A stage's key has no other call in flight, and the thread that completes it must not wait for the database.
        if (ledger.writesEachCall && !staged) {
            try {
                ledger.write(List.of(effect));
            } catch (RuntimeException e) {
                ledger.keep(call, effect);
                throw e;
            }
        } else {
            attempt.leave(effect);
        }
        attempt.round.apply(effect);
    }
}
