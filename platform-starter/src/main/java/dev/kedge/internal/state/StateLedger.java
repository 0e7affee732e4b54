package dev.kedge.internal.state;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Ledger;
import dev.kedge.internal.engine.TupleIds;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.spi.Commits;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.MarkId;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Snapshot;
import dev.kedge.internal.state.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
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
    final @Nullable TimeRules time;
    final StoredEmits emits;
    final InFlightKeys inFlight = new InFlightKeys();
    final Identities identities;
    final LateTuples late;
    final CachedValues cached;
    final ReplayRules replays;
    final RerunMarks reruns;

    /** A call that commits by itself must not build on an earlier one that has not, so then all do. */
    final boolean writesEachCall;

    /** Whether calls that could not be committed are simply made again, with nothing kept of them. */
    final boolean mayRepeatCalls;

    final Namespace namespace;
    private final RecordedWalks walks;
    private final Duration linger;
    private final Commits.Totals totals;
    private final RoundWeight weight = new RoundWeight();
    private final Map<String, Map<String, Inlet>> bySourceAndStream = new HashMap<>();

    /** A stage fails on a thread that must not wait for the store to confirm a cached value, so then none is cached. */
    private volatile boolean hasStages;

    /** As the last round read it. */
    private volatile long watermark = Store.NO_WATERMARK;

    private record Inlet(DedupRules rules, StateScheme scheme) {}

    /**
     * What feeds the bolt, directly or not.
     *
     * @param merges whether a bolt there takes batches or acks by hand, and so may emit tuples with several anchors
     * @param stateful the bolts there that have a ledger
     */
    public record Upstream(Set<String> broadcastSpouts, boolean merges, Set<String> stateful) {}

    /** @param inputs the edges whose handlers take effect once, as declared */
    public StateLedger(
            Storage storage,
            Component bolt,
            @Nullable TimeRules time,
            Map<Edge, DedupRules> inputs,
            Upstream upstream,
            LateTuples late,
            Duration linger,
            Commits.Totals totals) {
        this.storage = storage;
        this.bolt = bolt;
        this.time = time;
        this.late = late;
        this.linger = linger;
        this.totals = totals;
        this.emits = new StoredEmits(storage.json, bolt, upstream.merges(), time instanceof IntervalJoin);
        this.namespace = storage.namespace(bolt.name(), time == null ? Namespace.Kind.VALUE : time.kind());
        this.identities = new Identities(
                storage.ids, /* bolt= */ bolt.name(), /* storedName= */ namespace.bolt(), upstream.broadcastSpouts());
        this.cached = new CachedValues(storage, bolt.name(), totals);
        this.walks = new RecordedWalks(storage, bolt.name(), inputs.keySet(), upstream);
        this.replays = new ReplayRules(storage, bolt.name());
        this.reruns = new RerunMarks(
                storage,
                bolt.name(),
                upstream.stateful().size() > 1 || inputs.values().stream().anyMatch(DedupRules::idempotent));
        this.writesEachCall = inputs.values().stream().anyMatch(rules -> rules.transaction() != null);
        this.mayRepeatCalls = !writesEachCall && inputs.values().stream().noneMatch(DedupRules::idempotent);
        inputs.forEach((edge, rules) -> bySourceAndStream
                .computeIfAbsent(edge.source(), source -> new HashMap<>())
                .put(edge.stream(), new Inlet(rules, schemeOf(edge, rules))));
    }

    private StateScheme schemeOf(Edge input, DedupRules rules) {
        BoltRows rows = new BoltRows(storage, bolt.name());
        boolean due = input.source().startsWith(Component.INTERNAL_PREFIX);
        if (due && time != null) {
            return new ClosingScheme(bolt.name(), time);
        }
        if (time == null || (!rules.keepsState() && !(time instanceof IntervalJoin))) {
            return due && rules.keepsState() ? new ExpiryScheme(rows, rules) : new ValueScheme(rows, rules);
        }
        BufferScheme buffered = BufferScheme.of(rows, time);
        return buffered == null ? new PaneScheme(rows, (Windows) time) : buffered;
    }

    /**
     * The handler of one of the inputs, made to take effect once.
     *
     * @param merge the {@code @Merge} method of the same task
     */
    public Handler guard(Handler handler, @Nullable BinaryOperator<Object> merge) {
        hasStages = hasStages || handler.mode() == Handler.Mode.STAGE;
        return handler.with(new DedupStep(this, handler, merge)).committedBy(this);
    }

    @Override
    public void load(List<Call> calls) {
        inFlight.writeAbandoned(effect -> write(List.of(effect)));
        EarlierRoutes routes = walks.routes();
        // A failed commit is narrowed down to one call, which then fails by itself.
        Round round = new Round(calls.size(), storage.store(), calls.size() > 1 && mayRepeatCalls);
        List<MarkId> marks = new ArrayList<>(calls.size());
        PositionParser positions = new PositionParser();

        for (Call call : calls) {
            StateCall attempt = plan(round, call.input(), positions, routes);
            call.attach(attempt);
            if (attempt.rules.idempotent() && !inFlight.claim(attempt)) {
                attempt.contest();
            } else {
                attempt.identity.addMarksTo(marks);
            }
        }
        if (!marks.isEmpty()) {
            List<UUID> rows = cached.begin(round.rows());
            rows.add(walks.rowId());
            Snapshot stored = timed(
                    totals.reads(), totals.readNanos(), () -> storage.store().read(namespace.bolt(), marks, rows));
            if (stored.watermark() == Store.RETIRED) {
                throw new RetryLaterException(
                        "'" + bolt.name() + "' has been reset, and this replica has yet to follow");
            }
            walks.check(routes, stored);
            weight.read(calls.size(), stored);
            watermark = stored.watermark();
            round.begin(stored);
            reruns.load(round, calls);
        }
    }

    private StateCall plan(Round round, Delivery input, PositionParser positions, EarlierRoutes routes) {
        Inlet inlet = Objects.requireNonNull(bySourceAndStream
                .getOrDefault(input.sourceComponent(), Map.of())
                .get(input.sourceStream()));
        TimeRules timed = inlet.scheme().timeRules();
        long at = timed == null ? 0 : timeOf(input, timed);
        List<RowRef> refs = inlet.scheme().rowsOf(round, input, at);
        Identity identity = identities.of(input, inlet.rules(), positions, routes);
        return new StateCall(round, inlet.rules(), identity, inlet.scheme(), at, refs);
    }

    private long timeOf(Delivery input, TimeRules timed) {
        long own = input.eventTimeMillis();
        long closedUpTo = watermark;
        long closesAt = timed.closesAt(own);
        return closesAt <= closedUpTo && late.isNeverLate(input) && !replays.isTooEarly(input, closesAt)
                ? closedUpTo
                : own;
    }

    /** Records the graph before any tuple comes, so that the next release can be compared with it. */
    public void recordGraph() {
        walks.routes();
    }

    /** As {@link dev.kedge.internal.spi.ChangedInputs#inputFor}. */
    public Optional<Edge> inputFor(String tupleId) {
        return walks.inputFor(TupleIds.logical(tupleId));
    }

    /** What makes its counts inexact, a sentence each. */
    public List<String> troubles() {
        return Stream.concat(identities.warnings().stream(), late.troubles().stream())
                .toList();
    }

    @Override
    public void commit(List<Call> calls) {
        List<Effect> effects = calls.stream()
                .map(call -> StateCall.of(call).unwritten())
                .filter(Objects::nonNull)
                .toList();
        try {
            Collection<RowChange> written = write(effects);
            if (mayRepeatCalls && !hasStages) {
                cached.committed(written, watermark);
            }
        } catch (RuntimeException e) {
            calls.forEach(call -> keep(call, StateCall.of(call).unwritten()));
            throw e;
        }
    }

    /** Returns the net changes. */
    Collection<RowChange> write(List<Effect> effects) {
        if (effects.isEmpty()) {
            return List.of();
        }
        NetWrites net = new NetWrites();
        effects.forEach(effect -> net.add(effect.writes()));
        Changes changes = net.toChanges(
                storage, namespace, effects.stream().map(Effect::mark).toList());
        weight.wrote(changes);
        totals.tuples().add(effects.size());
        totals.values().add(rowsIn(changes));
        if (!timed(totals.commits(), totals.commitNanos(), () -> storage.store().write(changes))) {
            cached.refused();
            throw new Conflict("The state of '" + bolt.name() + "' has changed since it was read");
        }
        return net.rows();
    }

    private static long rowsIn(Changes changes) {
        return changes.insertsByNamespace().values().stream()
                        .mapToLong(List::size)
                        .sum()
                + changes.updates().size()
                + changes.deletes().size()
                + changes.maps().stream().mapToLong(map -> map.entries().size()).sum();
    }

    private <T> T timed(LongAdder count, LongAdder nanos, Supplier<T> transaction) {
        long began = storage.scheduler().nanoTime();
        try {
            return transaction.get();
        } finally {
            nanos.add(storage.scheduler().nanoTime() - began);
            count.increment();
        }
    }

    @Override
    public Duration linger() {
        return linger;
    }

    @Override
    public int largestRound() {
        return weight.largestRound();
    }

    void keep(Call call, @Nullable Effect unwritten) {
        if (unwritten != null && StateCall.of(call).rules.idempotent()) {
            inFlight.keep(StateCall.of(call), call.input(), unwritten);
        }
    }

    @Override
    public void unload(Call call) {
        if (call.attachment() instanceof StateCall attempt && attempt.rules.idempotent()) {
            inFlight.release(attempt);
        }
    }
}
