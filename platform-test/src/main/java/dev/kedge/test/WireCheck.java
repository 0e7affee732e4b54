package dev.kedge.test;

import dev.kedge.autoconfigure.KryoCustomizer;
import dev.kedge.internal.assembly.Feature;
import dev.kedge.internal.assembly.TopologyDefinition;
import dev.kedge.internal.codec.wire.WireFormat;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import org.springframework.beans.factory.ObjectProvider;

/** Refuses a type that could not cross replicas, as the start-up of a distributed topology would. */
final class WireCheck implements Feature {

    private final boolean distributed;
    private final ObjectProvider<KryoCustomizer> customizers;

    WireCheck(boolean distributed, ObjectProvider<KryoCustomizer> customizers) {
        this.distributed = distributed;
        this.customizers = customizers;
    }

    @Override
    public Topology extend(Topology topology, TopologyDefinition definition, Problems problems) {
        if (distributed) {
            Topology declared = definition.declarations().topology();
            WireFormat format =
                    new WireFormat(declared, kryo -> customizers.orderedStream().forEach(each -> each.customize(kryo)));
            declared.edges().stream().filter(Edge::spansReplicas).forEach(edge -> format.check(edge, problems));
        }
        return topology;
    }
}
