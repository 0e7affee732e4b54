package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.codec.wire.WireFormat;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.graph.TopologyRules;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.hop.Hop;
import dev.kedge.internal.kafka.hop.HopPlan;
import dev.kedge.internal.kafka.hop.Hops;
import dev.kedge.internal.spi.ChangedInputs;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.internal.spi.LetterStore;
import dev.kedge.internal.spi.Troubles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** With {@code kedge.distributed}, leads the edges that span replicas through Kafka. Without it, only keeps guard. */
public final class HopFeature implements Feature, InTransit, Troubles {

    private final Kafka kafka;
    private final KafkaFeature spouts;
    private final WireFormat.Context wire;
    private final ChangedInputs changed;
    private final boolean distributed;
    private final int partitions;

    private volatile @Nullable Hops hops;

    public HopFeature(
            Kafka kafka,
            KafkaFeature spouts,
            WireFormat.Context wire,
            ChangedInputs changed,
            boolean distributed,
            int partitions) {
        this.kafka = kafka;
        this.spouts = spouts;
        this.wire = wire;
        this.changed = changed;
        this.distributed = distributed;
        this.partitions = partitions;
    }

    @Override
    public Topology extend(Topology topology, TopologyDefinition definition, Problems problems) {
        Topology declared = definition.declarations().topology();
        HopPlan plan = new HopPlan(definition.settings().name(), declared);
        WireFormat format = new WireFormat(declared, topology, wire);
        hops = new Hops(kafka, plan, format, changed, distributed, partitions);
        if (!distributed) {
            return topology;
        }
        plan.hops().forEach(hop -> hop.edges().forEach(edge -> format.check(edge, problems)));
        for (Edge edge : plan.partialBroadcasts()) {
            problems.add(
                    edge.where(),
                    ("ALL reaches only the tasks of the replica that '%s' emits in. Feed it from broadcast spouts alone,"
                                    + " or set local = true if that is enough.")
                            .formatted(edge.source()));
        }
        return plan.cut(topology, (component, byDefault) -> {
            int tasks = definition.settings().parallelism(component, byDefault);
            TopologyRules.checkParallelism(tasks, "kedge.components.[" + component + "]", problems);
            return tasks;
        });
    }

    @Override
    public TaskFactory open(TaskFactory earlier, RunContext run) {
        Declarations declared = run.definition().declarations();
        List<String> stateful = declared.components().stream()
                .filter(bolt -> !StatefulBolts.guarded(bolt).isEmpty())
                .map(Declaration::name)
                .toList();
        run.onClose(hops().open(
                        declared.topology(),
                        spouts.subscriptions(),
                        stateful,
                        hop -> run.definition()
                                        .settings()
                                        .of(hop.spout())
                                        .retry()
                                        .maxOutage()
                                != null));
        return new ForwardingTaskFactory(earlier) {
            @Override
            public OfSpout<?> spout(Component spout, int task) {
                Optional<Hop> hop = find(Hop::spout, spout.name());
                return hop.isEmpty()
                        ? super.spout(spout, task)
                        : hops().receiver(
                                        hop.get(),
                                        task,
                                        spout.parallelism(),
                                        run.definition().retry(spout.name()));
            }

            @Override
            public OfBolt bolt(Component bolt, int task) {
                return find(Hop::sink, bolt.name())
                        .map(hop -> sinkOf(hop, run))
                        .orElseGet(() -> super.bolt(bolt, task));
            }
        };
    }

    private TaskFactory.OfBolt sinkOf(Hop hop, RunContext run) {
        List<Sink> senders = hops().senders(hop, run.observer()::crossingsOf);
        List<Edge> inputs = run.engine().topology().inputsOf(hop.sink());
        Map<Edge, Handler> handlers = new HashMap<>();
        for (int i = 0; i < inputs.size(); i++) {
            handlers.put(
                    inputs.get(i),
                    Handler.of(
                            senders.get(i), run.definition().retry(inputs.get(i).source())));
        }
        return new TaskFactory.OfBolt(handlers, List.of());
    }

    @Override
    public Optional<LetterStore> lettersOf(String spout, TopologyDefinition definition) {
        return find(Hop::spout, spout).map(hops()::lettersOf);
    }

    @Override
    public CompletableFuture<Void> cleared(String component) {
        return hops().cleared(component);
    }

    @Override
    public List<String> troubles() {
        Hops planned = hops;
        return planned == null ? List.of() : planned.troubles();
    }

    private Optional<Hop> find(Function<Hop, String> part, String component) {
        return hops().active().stream()
                .filter(hop -> part.apply(hop).equals(component))
                .findFirst();
    }

    private Hops hops() {
        return Objects.requireNonNull(hops, "The topology has not been built");
    }
}
