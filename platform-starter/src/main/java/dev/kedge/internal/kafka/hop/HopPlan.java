package dev.kedge.internal.kafka.hop;

import dev.kedge.Grouping;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntBiFunction;

/** Which edges of a sound, declared topology cannot stay in one replica, and the hops that carry them. */
public final class HopPlan {

    private final Topology declared;

    /** Upstream first. */
    private final List<Hop> hops = new ArrayList<>();

    public HopPlan(String name, Topology declared) {
        this.declared = declared;
        for (Component bolt : declared.upstreamFirst()) {
            List<Edge> crossing = declared.inputsOf(bolt.name()).stream()
                    .filter(edge -> edge.spansReplicas() && !isFromBroadcast(edge))
                    .toList();
            if (!crossing.isEmpty()) {
                hops.add(new Hop(
                        bolt.name(),
                        bolt.storedName(),
                        Hop.topicPrefix(name) + bolt.storedName(),
                        crossing,
                        crossing.stream().map(declared::streamOf).toList()));
            }
        }
    }

    /** Every replica has all of such an edge's tuples already. */
    private boolean isFromBroadcast(Edge edge) {
        List<Component> spouts = declared.spoutsAbove(edge.source());
        return !spouts.isEmpty() && spouts.stream().allMatch(spout -> spout.kind() == Component.Kind.BROADCAST_SPOUT);
    }

    public List<Hop> hops() {
        return List.copyOf(hops);
    }

    /** The {@code ALL} edges that would reach only the sender's own replica, and do not say so. */
    public List<Edge> partialBroadcasts() {
        return declared.edges().stream()
                .filter(edge -> edge.grouping() == Grouping.ALL && !edge.local() && !isFromBroadcast(edge))
                .toList();
    }

    /** The hops that a tuple can take on its way to a component, the one into it included, upstream first. */
    public List<Hop> above(String component) {
        Set<String> above = declared.namesAbove(component);
        return hops.stream().filter(hop -> above.contains(hop.bolt())).toList();
    }

    /** A component and all that feed it, upstream first. Another release may have a hop into any of them. */
    List<Component> pathsTo(String component) {
        Set<String> above = declared.namesAbove(component);
        return declared.upstreamFirst().stream()
                .filter(each -> above.contains(each.name()))
                .toList();
    }

    /**
     * The topology with each crossing edge led into its hop's sink, and relayed from its hop's spout.
     *
     * @param parallelism gives a component's number of tasks, from its name and its default
     */
    public Topology cut(Topology topology, ToIntBiFunction<String, Integer> parallelism) {
        List<Component> components = new ArrayList<>(topology.components());
        List<Edge> edges = new ArrayList<>(topology.edges());
        for (Hop hop : hops) {
            List<Stream> relayed = new ArrayList<>();
            int senders = 1;
            for (Edge edge : hop.edges()) {
                Stream stream = declared.streamOf(edge);
                String name = edge.source() + ':' + edge.stream();
                relayed.add(new Stream(name, stream.type(), stream.genericType(), stream.fields()));
                senders = Math.max(senders, declared.component(edge.source()).parallelism());
                edges.set(edges.indexOf(edge), farSide(edge, hop, name));
                edges.add(nearSide(edge, hop));
            }
            String where = declared.component(hop.bolt()).where();
            components.add(new Component(
                    hop.sink(),
                    hop.storedSink(),
                    Component.Kind.SINK,
                    where,
                    parallelism.applyAsInt(hop.sink(), senders),
                    1,
                    List.of(),
                    null,
                    null));
            components.add(new Component(
                    hop.spout(),
                    hop.storedSpout(),
                    Component.Kind.SPOUT,
                    where,
                    parallelism.applyAsInt(hop.spout(), 1),
                    1,
                    relayed,
                    null,
                    null));
        }
        return new Topology(components, edges);
    }

    /** It keeps the grouping, so that the tuple has its key, and one sending task writes all of a key in order. */
    private static Edge nearSide(Edge edge, Hop hop) {
        return new Edge(
                edge.source(),
                edge.stream(),
                hop.sink(),
                edge.grouping(),
                edge.groupBy(),
                true,
                Object.class,
                false,
                edge.where(),
                null);
    }

    private static Edge farSide(Edge edge, Hop hop, String stream) {
        return new Edge(
                hop.spout(),
                stream,
                edge.target(),
                edge.grouping(),
                edge.groupBy(),
                true,
                edge.accepts(),
                edge.stateful(),
                edge.where(),
                edge);
    }
}
