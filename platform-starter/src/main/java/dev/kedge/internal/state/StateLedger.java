package dev.kedge.internal.state;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Ledger;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.state.store.Cell;
import dev.kedge.internal.state.store.Shelf;
import dev.kedge.internal.state.store.Snapshot;
import dev.kedge.internal.state.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what one bolt's calls need, and writes what they did: their marks, values and emits in one transaction.
 *
 * <p>Nothing is locked in between. The write is refused if one of its marks exists, a value has changed since it was
 * read, or a window has closed; the calls then run again on what is there now. That is all the fencing a replica needs
 * that has lost its keys, and all the recovery a commit needs whose outcome is unknown. All the bolt's tasks share it.
 */
public final class StateLedger implements Ledger {

    final Storage storage;
    final Component bolt;
    final @Nullable Windows windows;
    final StoredEmits emits;
    final Claims claims = new Claims();
    final Identities identities;
    final LateTuples late;

    /** A call that commits by itself must not build on an earlier one that has not, so then all do. */
    final boolean writesEachCall;

    private final Shelf shelf;
    private final Map<String, Map<String, Once>> bySourceAndStream = new HashMap<>();

    /** As the last round read it. */
    private volatile long watermark = Store.NO_WATERMARK;

    /** A key and a run of windows. Many of a round's tuples tend to share one. */
    private record Spot(Object key, long firstEnd, long lastEnd) {}

    /**
     * What feeds the bolt, directly or not.
     *
     * @param merges whether a bolt there takes batches or acks by hand, and so may emit tuples with several anchors
     */
    public record Upstream(Set<String> broadcastSpouts, boolean merges) {}

    /** @param inputs the edges whose handlers take effect once, as declared */
    public StateLedger(
            Storage storage,
            Component bolt,
            @Nullable Windows windows,
            Map<Edge, Once> inputs,
            Upstream upstream,
            LateTuples late) {
        this.storage = storage;
        this.bolt = bolt;
        this.windows = windows;
        this.late = late;
        this.emits = new StoredEmits(storage.json, bolt, upstream.merges());
        this.shelf = storage.shelf(bolt.name(), windows == null ? Shelf.Kind.VALUE : Shelf.Kind.PANE);
        this.identities = new Identities(
                storage.ids, /* bolt= */ bolt.name(), /* storedName= */ shelf.bolt(), upstream.broadcastSpouts());
        this.writesEachCall = inputs.values().stream().anyMatch(rules -> rules.transaction() != null);
        inputs.forEach((edge, rules) -> bySourceAndStream
                .computeIfAbsent(edge.source(), source -> new HashMap<>())
                .put(edge.stream(), rules));
    }

    /** The handler of one of the inputs, made to take effect once. */
    public Handler guard(Handler handler) {
        return handler.with(new OnceStep(this, handler)).committedBy(this);
    }

    @Override
    public void load(List<Call> calls) {
        claims.writeAbandoned(effect -> write(List.of(effect)));
        Round round = new Round();
        Set<UUID> marks = new HashSet<>();
        Map<Spot, List<Attempt.Place>> places = new HashMap<>();
        for (Call call : calls) {
            Attempt attempt = plan(round, call.input(), places);
            call.attach(attempt);
            attempt.contested = attempt.rules.idempotent() && !claims.claim(attempt);
            if (!attempt.contested) {
                attempt.identity.addMarksTo(marks);
            }
        }
        if (!marks.isEmpty()) {
            Set<UUID> cells = new HashSet<>();
            places.values().forEach(each -> each.forEach(place -> cells.add(place.cell())));
            Snapshot stored = storage.store().read(shelf.bolt(), marks, cells);
            watermark = stored.watermark();
            round.begin(stored);
        }
    }

    private Attempt plan(Round round, Delivery input, Map<Spot, List<Attempt.Place>> known) {
        Once rules = Objects.requireNonNull(bySourceAndStream
                .getOrDefault(input.sourceComponent(), Map.of())
                .get(input.sourceStream()));
        Object key = Objects.requireNonNullElse(input.canonicalKey(), Keys.NULL);
        List<Attempt.Place> places =
                rules.state() == null ? List.of() : known.computeIfAbsent(spotOf(input, key), this::placesOf);
        return new Attempt(round, rules, identities.of(input, rules), key, places);
    }

    private Spot spotOf(Delivery input, Object key) {
        if (windows == null) {
            return new Spot(key, Cell.NEVER, Cell.NEVER);
        }
        long time = input.eventTimeMillis();
        long closedUpTo = watermark;
        if (windows.lastEnd(time) <= closedUpTo && late.isNeverLate(input)) {
            time = closedUpTo;
        }
        return new Spot(key, windows.firstEnd(time), windows.lastEnd(time));
    }

    private List<Attempt.Place> placesOf(Spot spot) {
        if (windows == null) {
            return List.of(new Attempt.Place(storage.ids.value(shelf.bolt(), spot.key), 0, Cell.NEVER));
        }
        List<Attempt.Place> panes = new ArrayList<>();
        for (long end = spot.firstEnd; end <= spot.lastEnd; end += windows.slide()) {
            long start = end - windows.size();
            panes.add(new Attempt.Place(storage.ids.pane(shelf.bolt(), spot.key, start, end), start, end));
        }
        return panes;
    }

    /** What makes its counts inexact, a sentence each. */
    public List<String> troubles() {
        return Stream.concat(identities.warnings().stream(), late.trouble().stream())
                .toList();
    }

    @Override
    public void commit(List<Call> calls) {
        List<Effect> effects = calls.stream()
                .map(call -> Attempt.of(call).unwritten)
                .filter(Objects::nonNull)
                .toList();
        try {
            write(effects);
        } catch (RuntimeException e) {
            calls.forEach(call -> keep(call, Attempt.of(call).unwritten));
            throw e;
        }
    }

    void write(List<Effect> effects) {
        long now = storage.scheduler().currentTimeMillis();
        if (!effects.isEmpty() && !storage.store().write(Effect.together(effects, shelf, now))) {
            throw new Conflict("The state of '" + bolt.name() + "' has changed since it was read");
        }
    }

    void keep(Call call, @Nullable Effect unwritten) {
        if (unwritten != null && Attempt.of(call).rules.idempotent()) {
            claims.keep(Attempt.of(call), call.input(), unwritten);
        }
    }

    @Override
    public void unload(Call call) {
        if (call.attachment() instanceof Attempt attempt && attempt.rules.idempotent()) {
            claims.release(attempt);
        }
    }
}
