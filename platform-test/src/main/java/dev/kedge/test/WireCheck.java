package dev.kedge.test;

import dev.kedge.autoconfigure.KryoCustomizer;
import dev.kedge.internal.assembly.Feature;
import dev.kedge.internal.assembly.TopologyDefinition;
import dev.kedge.internal.codec.schema.ValueCodecs;
import dev.kedge.internal.codec.wire.WireFormat;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.spi.Warnings;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.ObjectProvider;

/** Refuses a type that could not cross replicas, as the start-up of a distributed topology would. */
final class WireCheck implements Feature, BeanFactoryAware {

    private final boolean distributed;
    private final ObjectProvider<KryoCustomizer> customizers;
    private ValueCodecs codecs = ValueCodecs.BUILT_IN;

    WireCheck(boolean distributed, ObjectProvider<KryoCustomizer> customizers) {
        this.distributed = distributed;
        this.customizers = customizers;
    }

    @Override
    public void setBeanFactory(BeanFactory beans) {
        codecs = ValueCodecs.of(beans);
    }

    @Override
    public Topology extend(Topology topology, TopologyDefinition definition, Problems problems) {
        if (distributed) {
            Topology declared = definition.declarations().topology();
            WireFormat format = new WireFormat(
                    declared,
                    declared,
                    new WireFormat.Context(
                            kryo -> customizers.orderedStream().forEach(each -> each.customize(kryo)),
                            codecs,
                            new Warnings()));
            declared.edges().stream().filter(Edge::spansReplicas).forEach(edge -> format.check(edge, problems));
        }
        return topology;
    }
}
