package dev.kedge.internal.binding;

import dev.kedge.CustomGrouping;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.graph.TopologyRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Reads the application's spouts and bolts, and notes everything that is wrong with them. */
public final class DeclarationReader {

    private final TaskScope scope;
    private final UnaryOperator<String> placeholders;
    private final Sizing sizing;
    private final Problems problems;

    /** Lets properties override what an annotation declares. */
    public interface Sizing {

        int parallelism(String component, int declared);

        int concurrency(String component, int declared);
    }

    /** @param placeholders resolves them, and throws {@link IllegalArgumentException} for one that is not set */
    public DeclarationReader(TaskScope scope, UnaryOperator<String> placeholders, Sizing sizing, Problems problems) {
        this.scope = scope;
        this.placeholders = placeholders;
        this.sizing = sizing;
        this.problems = problems;
    }

    public Declarations read() {
        List<Declaration> components = new ArrayList<>();
        List<Publication> publications = new ArrayList<>();
        Map<Edge, Class<? extends CustomGrouping>> groupings = new HashMap<>();
        scope.components().forEach((beanName, type) -> {
            ComponentReader reader = new ComponentReader(
                    beanName, type, new Attributes(placeholders, problems, type.getName()), sizing, groupings);
            Declaration declaration = reader.read();
            components.add(declaration);
            publications.addAll(reader.publications(declaration.name()));
        });
        for (Component component : topologyOf(components, publications).upstreamFirst()) {
            Topology sofar = topologyOf(components, publications);
            components.replaceAll(each -> each.name().equals(component.name()) ? withLateStreams(each, sofar) : each);
        }
        Topology topology = topologyOf(components, publications);
        TopologyRules.check(topology, problems);
        for (Declaration declaration : components) {
            new StateRules(declaration, topology, problems).check();
            new JoinRules(declaration, topology, problems).check();
            new BeanRules(scope, problems).check(declaration);
        }
        new BeanRules(scope, problems).checkSingletons();
        for (Publication publication : publications) {
            String keyField = publication.keyField();
            if (keyField != null) {
                streamOf(topology, publication.edge())
                        .ifPresent(stream -> TopologyRules.checkKeyField(
                                stream, keyField, publication.edge().where(), problems));
            }
        }
        return new Declarations(topology, List.copyOf(components), List.copyOf(publications), Map.copyOf(groupings));
    }

    private Topology topologyOf(List<Declaration> declarations, List<Publication> publications) {
        List<Component> components = new ArrayList<>();
        List<Edge> edges = new ArrayList<>();
        for (Declaration declaration : declarations) {
            components.add(declaration.component());
            declaration.operations().forEach(operation -> edges.addAll(operation.edges()));
        }
        Map<String, Component> sinks = new LinkedHashMap<>();
        for (Publication publication : publications) {
            Edge edge = publication.edge();
            sinks.computeIfAbsent(
                    edge.target(), name -> Component.sink(name, edge.where(), sizing.parallelism(name, 1)));
            edges.add(edge);
        }
        components.addAll(sinks.values());
        return new Topology(components, edges);
    }

    private Declaration withLateStreams(Declaration declaration, Topology topology) {
        Declaration.Windowing windowing = declaration.windowing();
        if (windowing != null) {
            return withLateStream(declaration, windowing.lateStream(), topology.inputsOf(declaration.name()), topology);
        }
        List<Edge> sides = declaration.join().map(Operation::edges).orElse(List.of());
        Declaration extended = declaration;
        for (int side = 0; side < sides.size(); side++) {
            extended = withLateStream(extended, Operation.Joining.lateStream(side), List.of(sides.get(side)), topology);
        }
        return extended;
    }

    /** Late tuples go on as they came, so the stream has the type of the inputs, or Object if they differ. */
    private Declaration withLateStream(Declaration declaration, String name, List<Edge> edges, Topology topology) {
        Component bolt = declaration.component();
        if (bolt.stream(name).isPresent()) {
            problems.add(
                    bolt.where(),
                    "it emits on '%s', which is its late stream; choose another %s."
                            .formatted(name, declaration.windowing() == null ? "name" : "lateStream"));
            return declaration;
        }
        List<Stream> inputs = edges.stream()
                .flatMap(edge -> streamOf(topology, edge).stream())
                .toList();
        boolean alike = inputs.stream()
                        .map(input ->
                                List.of(input.genericType(), input.fields().names()))
                        .distinct()
                        .count()
                == 1;
        Stream like = alike ? inputs.get(0) : Stream.of(name, Object.class);
        List<Stream> streams = new ArrayList<>(bolt.streams());
        streams.add(new Stream(name, like.type(), like.genericType(), like.fields()));
        return declaration.with(bolt.with(streams));
    }

    /** Empty for an edge that leads from nothing, which is reported elsewhere. */
    static Optional<Stream> streamOf(Topology topology, Edge edge) {
        return topology.find(edge.source()).flatMap(source -> source.stream(edge.stream()));
    }
}
