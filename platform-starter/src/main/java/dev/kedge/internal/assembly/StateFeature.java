package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.binding.Signature.Takes;
import dev.kedge.internal.binding.Types;
import dev.kedge.internal.codec.json.EncodedJson;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.codec.schema.ValueCodecs;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.spi.ChangedInputs;
import dev.kedge.internal.spi.Commits;
import dev.kedge.internal.spi.DeadLetterPublisher;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.internal.spi.TroubleLog;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.spi.Warnings;
import dev.kedge.internal.spi.Watermarks;
import dev.kedge.internal.state.BoltState;
import dev.kedge.internal.state.RetriedJob;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Store;
import dev.kedge.internal.window.StatefulBolt;
import dev.kedge.internal.window.TimerServices;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** State, idempotency, windows and timers. A topology that has none of them never asks for the store. */
public final class StateFeature implements Feature, Watermarks, Commits, ChangedInputs, Troubles {

    private final Supplier<Store> store;
    private final JsonMapper mapper;
    private final Duration retention;
    private final Duration idleTimeout;
    private final Duration linger;
    private final BeanFactory beans;
    private final HandlerTransactions transactions;
    private final SingletonSupplier<JsonCodec> json;

    private volatile @Nullable Storage storage;
    private volatile List<StatefulBolt> bolts = List.of();
    private volatile List<StatefulBolt> sinks = List.of();
    private volatile Map<String, BoltState> states = Map.of();
    private volatile Map<String, Totals> commits = Map.of();
    private volatile Set<String> timed = Set.of();
    private volatile @Nullable TimerServices running;
    private volatile @Nullable StateTaskFactory parts;

    public StateFeature(
            Supplier<Store> store,
            JsonMapper mapper,
            Duration retention,
            Duration idleTimeout,
            Duration linger,
            BeanFactory beans) {
        this.store = store;
        this.mapper = mapper;
        this.retention = retention;
        this.idleTimeout = idleTimeout;
        this.linger = linger;
        this.beans = beans;
        this.transactions = new HandlerTransactions(beans);
        this.json = SingletonSupplier.of(
                () -> new JsonCodec(EncodedJson.with(ValueCodecs.of(beans), mapper), beans.getBean(Warnings.class)));
    }

    /** How the application's values are stored. */
    public JsonCodec json() {
        return json.obtain();
    }

    @Override
    public void check(TopologyDefinition definition, Problems problems) {
        for (Declaration bolt : definition.declarations().components()) {
            for (Operation handler : StatefulBolts.guarded(bolt)) {
                transactions.check(bolt, handler, problems);
            }
        }
        statefulBolts(definition)
                .forEach(bolt ->
                        new StoredTypeRules(json(), definition.declarations().topology(), problems).check(bolt));
    }

    @Override
    public Topology extend(Topology topology, TopologyDefinition definition, Problems problems) {
        List<Declaration> closing = definition.declarations().components().stream()
                .filter(bolt -> StatefulBolts.closer(bolt).isPresent())
                .toList();
        timed = closing.stream().map(Declaration::name).collect(Collectors.toUnmodifiableSet());
        commits = statefulBolts(definition).stream()
                .collect(Collectors.toUnmodifiableMap(Declaration::name, bolt -> new Totals()));
        Topology extended = topology;
        for (Declaration bolt : closing) {
            extended = extended.with(StatefulBolt.dueSpout(bolt.component(), StatefulBolts.dueType(bolt)))
                    .with(StatefulBolt.dueEdge(bolt.component()));
        }
        return extended;
    }

    @Override
    public void attach(Engine engine, TopologyDefinition definition) {
        List<Declaration> stateful = statefulBolts(definition);
        sinks = OutboxSink.allOf(definition.declarations()).stream()
                .map(sink -> sink.asStateful(engine.topology(), retention))
                .toList();
        if (!stateful.isEmpty() || !sinks.isEmpty()) {
            Storage opened = new Storage(
                    store.get(),
                    definition.settings().name(),
                    definition.declarations().topology(),
                    json(),
                    definition.scheduler());
            bolts = stateful.stream()
                    .map(new StatefulBolts(opened, retention, transactions)::describe)
                    .toList();
            Map<String, BoltState> kept = new TreeMap<>();
            bolts.forEach(bolt ->
                    kept.put(bolt.name(), stateOf(definition.declarations().get(bolt.name()), bolt, opened)));
            kept.values().removeIf(state -> state.kinds().isEmpty());
            kept.forEach((bolt, state) -> {
                if (state.kinds().stream().anyMatch(Namespace.Kind::isMap)) {
                    opened.store().requireEntries("Bolt '" + bolt + "'");
                }
            });
            states = Map.copyOf(kept);
            beans.getBeanProvider(Rollbacks.class)
                    .ifAvailable(rollbacks -> rollbacks.attach(opened, withMarks(), engine.topology(), definition));
            storage = opened;
        }
    }

    static BoltState stateOf(Declaration declared, StatefulBolt bolt, Storage storage) {
        BoltState.MapTypes map = Stream.concat(
                        StatefulBolts.guarded(declared).stream(), StatefulBolts.closer(declared).stream())
                .flatMap(method -> method.signature().typeOf(Takes.STATE_MAP).stream())
                .findFirst()
                .map(type ->
                        new BoltState.MapTypes(Types.resolved(type.getGeneric(0)), Types.resolved(type.getGeneric(1))))
                .orElse(null);
        return new BoltState(
                storage,
                bolt.name(),
                bolt.time(),
                StatefulBolts.stateType(declared).orElse(null),
                map);
    }

    /** Empty before the engine exists, and if nothing has marks. */
    public Optional<Storage> storage() {
        return Optional.ofNullable(storage);
    }

    /** Empty before the engine exists. */
    List<StatefulBolt> bolts() {
        return bolts;
    }

    /** The bolts, and the sinks that publish exactly once. */
    List<StatefulBolt> withMarks() {
        return Stream.concat(bolts.stream(), sinks.stream()).toList();
    }

    /** The bolts that have {@code State}, a {@code StateMap} or a join. */
    public Map<String, BoltState> withState() {
        return states;
    }

    private static List<Declaration> statefulBolts(TopologyDefinition definition) {
        return definition.declarations().components().stream()
                .filter(bolt -> !StatefulBolts.guarded(bolt).isEmpty())
                .toList();
    }

    @Override
    public TaskFactory open(TaskFactory earlier, RunContext run) {
        Storage opened = storage;
        if (opened == null) {
            return earlier;
        }
        TimerServices.Context around = new TimerServices.Context(
                idleTimeout,
                beans.getBeanProvider(InTransit.class).getIfAvailable(() -> InTransit.NONE),
                beans.getBeanProvider(DeadLetterPublisher.class).getIfAvailable(() -> StateFeature::refuse),
                mapper);
        beans.getBeanProvider(Rollbacks.class).ifAvailable(rollbacks -> rollbacks.open(run, around.hops()));
        TimerServices timekeeping =
                new TimerServices(opened, run.definition().declarations().topology(), withMarks(), around);
        running = timekeeping;
        run.onClose(() -> {
            running = null;
            timekeeping.close();
        });
        // On a virtual clock a test expects a record's results before any time has passed.
        Duration wait = opened.scheduler().isThreaded() ? linger : Duration.ZERO;
        StateTaskFactory made = new StateTaskFactory(earlier, run, opened, bolts, timekeeping, wait, this);
        parts = made;
        // A failure of the store is reported by the jobs that keep time.
        Scheduler.Worker recorder = opened.scheduler()
                .worker("kedge-walks", new RetriedJob("record the graph", new TroubleLog(), made::recordGraph));
        recorder.start();
        run.onClose(recorder::stop);
        run.onClose(() -> parts = null);
        return made;
    }

    /** With nowhere to put a dead letter, its pane stays in the store. */
    private static CompletableFuture<?> refuse(DeadLetterPublisher.Letter letter, Failure failure) {
        return CompletableFuture.failedFuture(
                new IllegalStateException("Dead letters need Kafka, but its auto-configuration is excluded"));
    }

    @Override
    public Map<String, Totals> byBolt() {
        return commits;
    }

    @Override
    public Optional<Edge> inputFor(String bolt, String tupleId) {
        return Optional.ofNullable(parts).flatMap(current -> current.inputFor(bolt, tupleId));
    }

    @Override
    public Set<String> components() {
        return timed;
    }

    @Override
    public long watermark(String component) {
        TimerServices timekeeping = running;
        return timekeeping == null ? Progress.NONE : timekeeping.watermark(component);
    }

    @Override
    public List<String> troubles() {
        StateTaskFactory current = parts;
        // After a rollback all work on the store fails, which would bury the trouble that says why.
        boolean rolledBack = beans.getBeanProvider(Rollbacks.class).stream().anyMatch(Rollbacks::hasRolledBack);
        return current == null || rolledBack ? List.of() : current.troubles();
    }
}
