package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.KafkaInput;
import dev.kedge.internal.engine.BranchReplay;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.consumer.GroupRewinds;
import dev.kedge.internal.kafka.hop.HopPlan;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.spi.Rewinds;
import dev.kedge.internal.spi.StoreStatus;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.state.Branch;
import dev.kedge.internal.state.CutShortResults;
import dev.kedge.internal.state.Generations;
import dev.kedge.internal.state.ResetSteps;
import dev.kedge.internal.state.ResetWatch;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.TimeRules;
import dev.kedge.internal.window.StatefulBolt;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;

/** Resets of stateful bolts, and the replays that fill them again. */
public final class ResetFeature implements Feature, Resets, Troubles {
    private static final Logger LOG = LoggerFactory.getLogger(ResetFeature.class);

    private final StateFeature state;
    private final BeanFactory beans;
    private volatile @Nullable ResetWatch watch;
    private volatile List<CutShortResults> cutShort = List.of();

    public ResetFeature(StateFeature state, BeanFactory beans) {
        this.state = state;
        this.beans = beans;
    }

    @Override
    public void attach(Engine engine, TopologyDefinition definition) {
        state.storage().ifPresent(storage -> {
            ResetWatch started = new ResetWatch(storage, () -> assembly().restart());
            started.tryRefresh();
            watch = started;
        });
    }

    /** With the generations that are in force, also while no run follows the resets. Empty if no bolt is stateful. */
    public Optional<Storage> currentStorage() {
        Optional.ofNullable(watch).ifPresent(ResetWatch::refresh);
        return state.storage();
    }

    @Override
    public void prepare(RunContext run) {
        Optional.ofNullable(watch).ifPresent(known -> {
            known.beginRun();
            run.onClose(known::endRun);
        });
    }

    @Override
    public TaskFactory open(TaskFactory earlier, RunContext run) {
        ResetWatch known = watch;
        if (known == null) {
            return earlier;
        }
        Storage storage = state.storage().orElseThrow();
        Map<String, TimeRules> timed = new HashMap<>();
        state.bolts().forEach(bolt -> timed.computeIfAbsent(bolt.name(), name -> bolt.time()));
        Map<String, CutShortResults> cut = new HashMap<>();
        timed.keySet().forEach(bolt -> CutShortResults.of(storage, bolt, timed).ifPresent(each -> cut.put(bolt, each)));
        cutShort = List.copyOf(cut.values());
        known.follow(new ResetSteps(
                storage,
                rewinds(),
                beans.getBeanProvider(InTransit.class).getIfAvailable(() -> InTransit.NONE),
                timed,
                statefulNames()));
        Branch stateful = new Branch(
                storage.topology(),
                state.bolts().stream()
                        .map(bolt -> bolt.component().storedName())
                        .toList());
        BranchReplay replay = replayOf(storage, run, known);
        return new ForwardingTaskFactory(earlier) {
            @Override
            public OfSpout<?> spout(Component spout, int task) {
                OfSpout<?> parts = super.spout(spout, task);
                if (spout.kind() == Component.Kind.SPOUT && stateful.leadsTo(spout.name())) {
                    parts.feed().obey(known.gateOf(spout.name()));
                }
                return parts;
            }

            @Override
            public OfBolt bolt(Component bolt, int task) {
                OfBolt parts = super.bolt(bolt, task);
                CutShortResults withheld = cut.get(bolt.name());
                if (withheld == null) {
                    return parts;
                }
                Map<Edge, Handler> handlers = new HashMap<>(parts.handlers());
                handlers.computeIfPresent(
                        StatefulBolt.dueEdge(bolt), (edge, closer) -> closer.with(withheld.guard(closer.step())));
                return new OfBolt(handlers, parts.tickers());
            }

            @Override
            public BranchReplay replay() {
                return replay;
            }
        };
    }

    /** An edge that crosses replicas is skipped on its near side. */
    private static BranchReplay replayOf(Storage storage, RunContext run, ResetWatch known) {
        Generations generations = storage.generations();
        Topology declared = storage.topology();
        Branch branch = new Branch(declared, generations.bolts());
        Map<String, String> receivers = new HashMap<>();
        new HopPlan(run.definition().settings().name(), declared)
                .hops()
                .forEach(hop -> receivers.put(hop.sink(), hop.bolt()));
        Set<Edge> skipped = new HashSet<>();
        for (Edge edge : run.engine().topology().edges()) {
            if (declared.find(edge.source()).isPresent()
                    && !branch.takes(edge.source(), receivers.getOrDefault(edge.target(), edge.target()))) {
                skipped.add(edge);
            }
        }
        Map<String, String> suffixes = new HashMap<>();
        declared.components()
                .forEach(each -> suffixes.put(
                        each.name(), generations.of(each.storedName()).suffix()));
        return new BranchReplay(generations.replay(), skipped, suffixes, known::isForgotten);
    }

    private boolean shareGroup(String spout, String other) {
        KafkaFeature kafka = beans.getBeanProvider(KafkaFeature.class).getIfAvailable();
        if (kafka != null) {
            return kafka.shareGroup(spout, other);
        }
        // The test kit has no broker, and goes by what is written.
        Declarations declared = assembly().definition().declarations();
        KafkaInput one = Objects.requireNonNull(declared.get(spout).kafka());
        KafkaInput two = Objects.requireNonNull(declared.get(other).kafka());
        return !one.groupId().isEmpty()
                && one.groupId().equals(two.groupId())
                && Objects.equals(one.consumerFactory(), two.consumerFactory());
    }

    private Rewinds rewinds() {
        return beans.getBeanProvider(Rewinds.class)
                .getIfAvailable(() -> new GroupRewinds(
                        spout -> beans.getBean(Kafka.class).adminOf(spout),
                        spout -> beans.getBean(KafkaFeature.class).subscriptionOf(spout)));
    }

    private Set<String> statefulNames() {
        return Set.copyOf(bolts());
    }

    private Assembly assembly() {
        return beans.getBean(Assembly.class);
    }

    @Override
    public List<String> bolts() {
        return state.bolts().stream().map(StatefulBolt::name).toList();
    }

    @Override
    public Preview preview(Instant since, List<String> bolts) {
        return plan(since, bolts, false);
    }

    @Override
    public Preview start(Instant since, List<String> bolts) {
        return plan(since, bolts, true);
    }

    private Preview plan(Instant asked, List<String> bolts, boolean order) {
        ResetRules rules =
                new ResetRules(assembly().definition().declarations(), state.bolts(), bolts, this::shareGroup);
        Storage storage = state.storage().orElseThrow();
        long now = storage.scheduler().currentTimeMillis();
        if (asked.isAfter(Instant.ofEpochMilli(now))) {
            throw new IllegalArgumentException("A replay cannot begin in the future, at " + asked);
        }
        Instant since = asked.isBefore(Instant.EPOCH) ? Instant.EPOCH : asked;
        ResetWatch known = Optional.ofNullable(watch).orElseThrow();
        if (!assembly().isRunning()) {
            throw new IllegalStateException("A reset needs a topology that is running");
        }
        Generations generations = known.requireNone();
        if (storage.store().schemaVersion() == 1) {
            throw new IllegalStateException("A reset needs version 2 of Kedge's tables, which the first release cannot"
                    + " open. Run classpath:dev/kedge/state/schema-2.sql, or set kedge.state.upgrade-schema=true");
        }
        Preview preview = rules.preview(since, now, generations, rewinds());
        List<String> paused =
                preview.spouts().stream().filter(assembly().engine()::isPaused).toList();
        if (!paused.isEmpty()) {
            throw new IllegalStateException(
                    "The bolts would stay empty while " + paused + " is paused. Resume it first");
        }
        if (order) {
            known.order(generations, since.toEpochMilli(), rules.storedNames(), statefulNames());
            LOG.warn("A reset with a replay since {} has been ordered: {}", since, preview);
        }
        return preview;
    }

    @Override
    public Optional<Status> status() {
        return Optional.ofNullable(watch).flatMap(ResetWatch::status);
    }

    @Override
    public List<String> troubles() {
        ResetWatch known = watch;
        // After a rollback all work on the store fails, which would bury the trouble that says why.
        return known == null
                        || beans.getBeanProvider(StoreStatus.class).stream().anyMatch(StoreStatus::hasRolledBack)
                ? List.of()
                : Stream.concat(known.troubles().stream(), cutShort.stream().flatMap(each -> each.trouble().stream()))
                        .toList();
    }
}
