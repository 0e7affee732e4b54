package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.MarkId;
import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Honours the {@link Rerun}s of one bolt's duplicates. A mark never changes, so a call that is made again writes a
 * second mark, named after the first and the permission, whose emits take the place of the first's. Thread-safe.
 */
final class RerunMarks {
    private final Storage storage;
    private final String bolt;
    private final String storedName;
    private final String rows;
    private final boolean possible;

    /** @param possible whether it, or a bolt above it, may be run again */
    RerunMarks(Storage storage, String bolt, boolean possible) {
        this.storage = storage;
        this.bolt = bolt;
        this.storedName = storage.topology().storedNameOf(bolt);
        this.rows = storage.nameOf(bolt);
        this.possible = possible;
    }

    /** Reads what the duplicates among a round's calls need, if there are any. */
    void load(Round round, List<Call> calls) {
        if (!possible || !round.hasMarks()) {
            return;
        }
        Map<Call, List<VersionedRow<Rerun>>> asked = new HashMap<>();
        for (Call call : calls) {
            if (!StateCall.of(call).candidates().isEmpty()) {
                asked.put(
                        call,
                        call.input().origins().stream()
                                .filter(origin -> origin.topic() != null)
                                .flatMap(origin -> Rerun.rowsOf(storage, origin).stream())
                                .toList());
            }
        }
        List<UUID> ids = asked.values().stream()
                .flatMap(List::stream)
                .map(VersionedRow::id)
                .distinct()
                .toList();
        Map<UUID, StateRow> found = ids.isEmpty()
                ? Map.of()
                : storage.store().read(rows, List.of(), ids).rows();
        List<MarkId> seconds = new ArrayList<>();
        asked.forEach((call, permissions) -> {
            StateCall attempt = StateCall.of(call);
            Map<String, Long> given = new HashMap<>();
            for (VersionedRow<Rerun> row : permissions) {
                Rerun rerun = row.read(found.get(row.id())).value();
                if (rerun != null) {
                    rerun.bolts().forEach((name, time) -> given.merge(name, time, Math::max));
                }
            }
            attempt.permit(given);
            if (given.containsKey(storedName)) {
                long permitted = given.get(storedName);
                attempt.candidates().forEach(first -> seconds.add(secondMark(first, permitted)));
            }
        });
        if (!seconds.isEmpty()) {
            round.add(storage.store().read(rows, seconds, List.of()).marks());
        }
    }

    /** The first mark has one id in every graph, and the tuple has not. */
    private MarkId secondMark(Mark first, long permitted) {
        return storage.ids.rerunMark(rows, first.id(), permitted);
    }

    /** The mark that holds for a duplicate; or null if its handler is to be called again, under a second mark. */
    @Nullable
    Mark current(Mark first, StateCall attempt, Delivery tuple) {
        if (attempt.reruns().isEmpty()) {
            return first;
        }
        Mark latest = latest(first, attempt);
        if (latest != null) {
            refuseIfSuperseded(latest, attempt, tuple);
        }
        return latest;
    }

    private @Nullable Mark latest(Mark first, StateCall attempt) {
        Long permitted = attempt.reruns().get(storedName);
        if (permitted == null || attempt.rules.keepsState() || !attempt.rules.idempotent()) {
            return first;
        }
        MarkId id = secondMark(first, permitted);
        Mark second = attempt.round.mark(id);
        if (second != null || first.writtenAt() > permitted) {
            return second == null ? first : second;
        }
        if (attempt.identity.wrote(first)) {
            attempt.markAs(id);
            return null;
        }
        if (attempt.identity.mayHaveWritten(first)) {
            throw new NonRetryableException(
                    ("'%s' was not run again, because tuples with several anchors get new ids, so"
                                    + " it cannot tell this record from another with the same business key")
                            .formatted(bolt));
        }
        return first;
    }

    private void refuseIfSuperseded(Mark applied, StateCall attempt, Delivery tuple) {
        attempt.reruns().forEach((above, permitted) -> {
            if (applied.writtenAt() < permitted
                    && attempt.identity.wrote(applied)
                    && tuple.path().contains('/' + above + ':')) {
                throw new NonRetryableException(
                        ("'%s' was run again, but '%s' has applied what it first emitted for this"
                                        + " record, and so did not get the new tuple. Discard this letter, and mend that by hand or"
                                        + " with a reset")
                                .formatted(storage.topology().currentNameOf(above), bolt));
            }
        });
    }
}
