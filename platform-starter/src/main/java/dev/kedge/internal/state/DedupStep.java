package dev.kedge.internal.state;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Emission;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Ledger;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.engine.TupleIds;
import dev.kedge.internal.state.store.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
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
        if (attempt.rules.state() != null && ledger.replays.isSuperseded(call.input())) {
            call.markDuplicate();
            return null;
        }
        Mark first = ledger.identities.applied(attempt);
        Mark applied = first == null ? null : ledger.reruns.current(first, attempt, call.input());
        if (attempt.isContested() || (applied == null && ledger.inFlight.isKeptForAnother(attempt, call.input()))) {
            throw new Ledger.Conflict("Another call has the same business key in hand");
        }
        if (applied != null) {
            ledger.inFlight.forget(attempt);
            repeat(applied, attempt, call);
            return null;
        }
        ledger.replays.requireNew(call.input());
        if (attempt.identity.keyed() && ledger.emits.storesInputs()) {
            call.emitUnder(pathOfEmits(call));
        }
        List<RowRef> open = openRows(attempt);
        Effect kept = ledger.inFlight.takeKept(attempt);
        if (open.isEmpty() && !attempt.refs.isEmpty()) {
            if (ledger.replays.isTooEarly(
                    call.input(), attempt.refs.get(attempt.refs.size() - 1).end())) {
                conclude(call, new Effect(mark(attempt, null), List.of(), List.of()));
                return null;
            }
            if (ledger.late.isNeverLate(call.input())) {
                throw new Ledger.Conflict("The window that was chosen for a timer's result has closed");
            }
            ledger.late.met();
            call.markLate();
            emitLate(call);
            conclude(call, new Effect(mark(attempt, LATE), List.of(), List.of()));
            return null;
        }
        if (kept != null && stillHolds(kept, open)) {
            conclude(call, again(kept, open, call));
            return null;
        }
        CallTransaction transaction = attempt.rules.transaction();
        if (transaction != null) {
            runIn(transaction, call, open);
            return null;
        }
        List<RowState> states = statesOf(attempt, open);
        try {
            CompletionStage<?> stage = callHandler(call, states);
            if (stage != null) {
                return stage.thenRun(() -> conclude(call, effectOf(call, states)));
            }
            conclude(call, effectOf(call, states));
            return null;
        } catch (Throwable e) {
            ledger.cached.confirm(open);
            throw e;
        }
    }

    private static List<RowRef> openRows(StateCall attempt) {
        // The earliest window is first.
        return attempt.refs.isEmpty() || attempt.round.isOpen(attempt.refs.get(0))
                ? attempt.refs
                : attempt.refs.stream().filter(attempt.round::isOpen).toList();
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

    private void emitLate(Call call) {
        int stream = ledger.windows == null ? -1 : ledger.bolt.indexOf(ledger.windows.lateStream());
        if (stream >= 0) {
            call.emit(stream, call.payload());
        }
    }

    /** Whether the handler would now be given just what it was given then. */
    private static boolean stillHolds(Effect kept, List<RowRef> open) {
        List<Effect.Change> changes = kept.changes();
        return changes.size() == open.size()
                && IntStream.range(0, open.size()).allMatch(i -> isAlike(changes.get(i), open.get(i)));
    }

    private static boolean isAlike(Effect.Change then, RowRef now) {
        RowVersion before = then.before();
        RowVersion current = now.current();
        return then.ref().id().equals(now.id())
                && ((before == null || current == null) ? before == current : before.isAlike(current));
    }

    private static Effect again(Effect kept, List<RowRef> open, Call call) {
        kept.emissions().forEach(emission -> call.emit(emission.stream(), emission.value(), emission.options()));
        List<Effect.Change> changes = new ArrayList<>();
        for (RowRef ref : open) {
            Effect.Change change = kept.changes().get(changes.size());
            changes.add(new Effect.Change(ref, ref.current(), change.isVoid() ? ref.current() : change.after()));
        }
        return new Effect(kept.mark(), changes, kept.emissions());
    }

    private void runIn(CallTransaction transaction, Call call, List<RowRef> open) throws Throwable {
        StateCall attempt = StateCall.of(call);
        List<RowState> states = statesOf(attempt, open);
        List<Effect> written = new ArrayList<>(1);
        transaction.run(() -> {
            // Asked first: a handler that uses the store's DataSource from another transaction binds it too.
            boolean joined = ledger.storage.store().enlist();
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

    private List<RowState> statesOf(StateCall attempt, List<RowRef> refs) {
        // A failed commit is narrowed down to one call, which then fails by itself.
        boolean defersJson = attempt.round.calls() > 1 && ledger.mayRepeatCalls;
        List<RowState> states = new ArrayList<>(refs.size());
        for (RowRef ref : refs) {
            states.add(
                    new RowState(ledger.bolt.name(), Objects.requireNonNull(attempt.rules.state()), ref, defersJson));
        }
        return states;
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
        List<Effect.Change> changes = new ArrayList<>(states.size());
        states.forEach(state -> changes.add(state.end()));
        return new Effect(
                mark(
                        attempt,
                        ledger.emits.write(
                                emissions,
                                attempt.identity.keyed() && ledger.emits.storesInputs()
                                        ? StoredEmits.Input.of(call.input(), pathOfEmits(call))
                                        : null)),
                changes,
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
