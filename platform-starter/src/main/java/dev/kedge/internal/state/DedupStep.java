package dev.kedge.internal.state;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Emission;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Ledger;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.engine.TupleIds;
import dev.kedge.internal.state.store.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BinaryOperator;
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
    private final StateScheme.Methods methods;
    private final boolean staged;

    DedupStep(StateLedger ledger, Handler handler, @Nullable BinaryOperator<Object> merge) {
        this.ledger = ledger;
        this.methods = new StateScheme.Methods(handler.step(), handler.retry(), merge, handler.limiter() != null);
        this.staged = handler.mode() == Handler.Mode.STAGE;
    }

    @Override
    public @Nullable CompletionStage<?> run(Call call) throws Throwable {
        StateCall attempt = StateCall.of(call);
        if (!attempt.refs.isEmpty() && ledger.replays.isSuperseded(call.input())) {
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
        if (attempt.closesAt() <= attempt.round.watermark()) {
            turnAway(call);
            return null;
        }
        if (kept != null && kept.writes().openUntil() > attempt.round.watermark() && stillHolds(kept, open)) {
            conclude(call, again(kept, open, call));
            return null;
        }
        CallTransaction transaction = attempt.rules.transaction();
        if (transaction != null) {
            runIn(transaction, call, open);
            return null;
        }
        try {
            StateScheme.Started started = attempt.scheme.call(call, open, methods);
            if (started.stage() != null) {
                return started.stage().thenRun(() -> conclude(call, effectOf(call, started)));
            }
            conclude(call, effectOf(call, started));
            return null;
        } catch (Throwable e) {
            ledger.cached.confirm(open);
            throw e;
        }
    }

    private void turnAway(Call call) {
        StateCall attempt = StateCall.of(call);
        if (ledger.replays.isTooEarly(call.input(), attempt.closesAt())) {
            conclude(call, Effect.of(mark(attempt, null)));
            return;
        }
        if (ledger.late.isNeverLate(call.input())) {
            throw new Ledger.Conflict("The watermark has passed the time that was chosen for a result");
        }
        ledger.late.met(emitLate(call));
        call.markLate();
        conclude(call, Effect.of(mark(attempt, LATE)));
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
            conclude(call, Effect.of(new Mark(attempt.mark(), applied.tuple(), emits, Mark.FOR_EVER)));
        }
    }

    /** Returns the name of the stream, which is empty if the bolt no longer has one. */
    private String emitLate(Call call) {
        Delivery input = call.input();
        String name = ledger.time == null ? "" : ledger.time.lateStream(input.sourceComponent(), input.sourceStream());
        int stream = ledger.bolt.indexOf(name);
        if (stream >= 0) {
            call.emit(stream, call.payload());
        }
        return name;
    }

    /** Whether the handler would now be given just what it was given then. */
    private static boolean stillHolds(Effect kept, List<RowRef> open) {
        List<RowChange> changes = kept.writes().rows();
        return changes.size() == open.size()
                && IntStream.range(0, open.size()).allMatch(i -> isAlike(changes.get(i), open.get(i)));
    }

    private static boolean isAlike(RowChange then, RowRef now) {
        RowVersion before = then.before();
        RowVersion current = now.current();
        return then.ref().id().equals(now.id())
                && ((before == null || current == null) ? before == current : before.isAlike(current));
    }

    private static Effect again(Effect kept, List<RowRef> open, Call call) {
        kept.emissions().forEach(emission -> call.emit(emission.stream(), emission.value(), emission.options()));
        List<RowChange> changes = new ArrayList<>();
        for (RowRef ref : open) {
            RowChange change = kept.writes().rows().get(changes.size());
            changes.add(new RowChange(
                    ref, ref.current(), change.isVoid() ? ref.current() : change.after(), change.relied()));
        }
        return new Effect(kept.mark(), kept.writes().with(changes), kept.emissions());
    }

    private void runIn(CallTransaction transaction, Call call, List<RowRef> open) throws Throwable {
        StateCall attempt = StateCall.of(call);
        List<StateScheme.Started> started = new ArrayList<>(1);
        List<Effect> written = new ArrayList<>(1);
        transaction.run(() -> {
            // Asked first: a handler that uses the store's DataSource from another transaction binds it too.
            boolean joined = ledger.storage.store().enlist();
            started.add(attempt.scheme.call(call, open, methods));
            if (joined) {
                written.add(effectOf(call, started.get(0)));
                ledger.write(written);
            }
        });
        if (written.isEmpty()) {
            conclude(call, effectOf(call, started.get(0)));
        } else {
            attempt.round.apply(written.get(0));
        }
    }

    private Effect effectOf(Call call, StateScheme.Started started) {
        StateCall attempt = StateCall.of(call);
        List<Emission> emissions = call.emissions();
        Writes writes = started.writes().get();
        return new Effect(
                mark(
                        attempt,
                        ledger.emits.write(
                                emissions,
                                attempt.identity.keyed() && ledger.emits.storesInputs()
                                        ? StoredEmits.Input.of(call.input(), pathOfEmits(call))
                                        : null)),
                writes,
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
