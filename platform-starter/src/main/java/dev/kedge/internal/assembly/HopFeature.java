package dev.kedge.internal.assembly;

import com.esotericsoftware.kryo.Kryo;
import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.codec.WireFormat;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.InTransit;
import dev.kedge.internal.engine.Parts;
import dev.kedge.internal.engine.Sink;
import dev.kedge.internal.engine.Troubles;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.graph.TopologyRules;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.hop.Hop;
import dev.kedge.internal.kafka.hop.HopPlan;
import dev.kedge.internal.kafka.hop.Hops;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** With {@code kedge.distributed}, leads the edges that span replicas through Kafka. Without it, only keeps guard. */
public final class HopFeature implements Feature, InTransit, Troubles {

    private final Kafka kafka;
    private final KafkaFeature spouts;
    private final Consumer<Kryo> customizer;
    private final boolean distributed;
    private final int partitions;

    private volatile @Nullable Hops hops;

    public HopFeature(
            Kafka kafka, KafkaFeature spouts, Consumer<Kryo> customizer, boolean distributed, int partitions) {
        this.kafka = kafka;
        this.spouts = spouts;
        this.customizer = customizer;
        this.distributed = distributed;
        this.partitions = partitions;
    }

    @Override
    public Topology extend(Topology topology, Blueprint blueprint, Problems problems) {
        Topology declared = blueprint.declarations().topology();
        HopPlan plan = new HopPlan(blueprint.settings().name(), declared);
        WireFormat format = new WireFormat(declared, customizer);
        hops = new Hops(kafka, plan, format, distributed, partitions);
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
            int tasks = blueprint.settings().parallelism(component, byDefault);
            TopologyRules.checkParallelism(tasks, "kedge.components.[" + component + "]", problems);
            return tasks;
        });
    }

    @Override
    public Parts open(Parts earlier, Launch launch) {
        Declarations declared = launch.blueprint().declarations();
        List<String> stateful = declared.components().stream()
                .filter(bolt -> !StatefulBolts.guarded(bolt).isEmpty())
                .map(Declaration::name)
                .toList();
        launch.onClose(hops().open(declared.topology(), spouts.subscriptions(), stateful));
        return new ForwardingParts(earlier) {
            @Override
            public OfSpout<?> spout(Component spout, int task) {
                Optional<Hop> hop = find(Hop::spout, spout.name());
                return hop.isEmpty()
                        ? super.spout(spout, task)
                        : hops().receiver(
                                        hop.get(),
                                        task,
                                        spout.parallelism(),
                                        launch.blueprint().retry(spout.name()));
            }

            @Override
            public OfBolt bolt(Component bolt, int task) {
                return find(Hop::sink, bolt.name())
                        .map(hop -> sinkOf(hop, launch))
                        .orElseGet(() -> super.bolt(bolt, task));
            }
        };
    }

    private Parts.OfBolt sinkOf(Hop hop, Launch launch) {
        List<Sink> senders =
                hops().senders(hop, (edge, bytes) -> launch.observer().crossed(edge, bytes));
        List<Edge> inputs = launch.engine().topology().inputsOf(hop.sink());
        Map<Edge, Handler> handlers = new HashMap<>();
        for (int i = 0; i < inputs.size(); i++) {
            handlers.put(
                    inputs.get(i),
                    Handler.of(
                            senders.get(i),
                            launch.blueprint().retry(inputs.get(i).source())));
        }
        return new Parts.OfBolt(handlers, List.of());
    }

    @Override
    public long replayDeadLetters(String spout) {
        return find(Hop::spout, spout).map(hops()::replayDeadLetters).orElse(0L);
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
