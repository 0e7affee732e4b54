package dev.kedge.internal.state;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.MarkId;
import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the ledger knows of one call, from its load to its commit. */
final class StateCall {

    final Round round;
    final DedupRules rules;
    final Identity identity;

    final StateScheme scheme;

    /** The event time that it counts as having, if its scheme has time rules. */
    final long time;

    final List<RowRef> refs;

    private MarkId mark;
    private Map<String, Long> reruns = Map.of();
    private long order;
    private boolean contested;
    private volatile @Nullable Effect unwritten;

    StateCall(Round round, DedupRules rules, Identity identity, StateScheme scheme, long time, List<RowRef> refs) {
        this.scheme = scheme;
        this.time = time;
        this.round = round;
        this.rules = rules;
        this.identity = identity;
        this.mark = identity.mark();
        this.refs = refs;
    }

    static StateCall of(Call call) {
        return (StateCall) Objects.requireNonNull(call.attachment(), "The call was not loaded");
    }

    RowState stateOf(String bolt, RowRef row) {
        return new RowState(bolt, Objects.requireNonNull(rules.state()), row, round.defersJson());
    }

    /** The least watermark at which it is late. */
    long closesAt() {
        TimeRules timed = scheme.timeRules();
        return timed == null ? StateRow.NEVER : timed.closesAt(time);
    }

    /** The id of the mark that it writes. */
    MarkId mark() {
        return mark;
    }

    void markAs(MarkId other) {
        mark = other;
    }

    /** The marks that its round has found and that may be its own. */
    List<Mark> candidates() {
        List<MarkId> ids = new ArrayList<>();
        identity.addMarksTo(ids);
        List<Mark> found = new ArrayList<>();
        ids.stream().map(round::mark).filter(Objects::nonNull).forEach(found::add);
        if (identity.earlier() != null && identity.mark() instanceof MarkId.Position position) {
            found.addAll(round.marksOfRecord(position));
        }
        return found;
    }

    /** As {@link Rerun#bolts}, for its records. */
    Map<String, Long> reruns() {
        return reruns;
    }

    void permit(Map<String, Long> given) {
        reruns = given;
    }

    /** When its handler was called, among the bolt's calls. */
    long order() {
        return order;
    }

    void calledAt(long position) {
        order = position;
    }

    /** Another call has the same mark in hand, so that this one must come back later. */
    void contest() {
        contested = true;
    }

    boolean isContested() {
        return contested;
    }

    /** The call has succeeded, and leaves this to the commit. */
    void leave(Effect effect) {
        unwritten = effect;
    }

    @Nullable
    Effect unwritten() {
        return unwritten;
    }
}
