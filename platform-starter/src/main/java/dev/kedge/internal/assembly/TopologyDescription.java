package dev.kedge.internal.assembly;

import dev.kedge.Grouping;
import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.KafkaInput;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The declared graph as a line of text for each component. */
final class TopologyDescription {

    private TopologyDescription() {}

    static String of(Declarations declarations) {
        Topology topology = declarations.topology();
        StringBuilder text = new StringBuilder();
        for (Component component : topology.upstreamFirst()) {
            declarations
                    .find(component.name())
                    .ifPresent(declaration -> text.append("%n  %s %s x%d%s <- %s%s"
                            .formatted(
                                    component.isSpout() ? "spout" : "bolt ",
                                    component.name()
                                            + (component.isRenamed()
                                                    ? " (formerly " + component.storedName() + ")"
                                                    : ""),
                                    component.parallelism(),
                                    component.concurrency() == 1
                                            ? ""
                                            : " (concurrency " + component.concurrency() + ")",
                                    inputs(declaration, topology),
                                    topics(component, declarations))));
        }
        return text.toString();
    }

    private static String inputs(Declaration declaration, Topology topology) {
        KafkaInput kafka = declaration.kafka();
        if (kafka != null) {
            return (kafka.topicPattern() == null
                            ? "topic " + String.join(", ", kafka.topics())
                            : "topics that match " + kafka.topicPattern())
                    + on(kafka.consumerFactory());
        }
        if (declaration.component().isSpout()) {
            return declaration.type().getSimpleName();
        }
        List<String> edges = topology.inputsOf(declaration.name()).stream()
                .map(TopologyDescription::edge)
                .toList();
        return edges.isEmpty() ? "ticks" : String.join(", ", edges);
    }

    private static String on(@Nullable String factory) {
        return factory == null ? "" : " on " + factory;
    }

    private static String edge(Edge edge) {
        String source = edge.stream().equals(Stream.DEFAULT) ? edge.source() : edge.source() + "/" + edge.stream();
        if (edge.grouping() == Grouping.INHERIT) {
            return source;
        }
        return source + " (" + edge.grouping()
                + (edge.groupBy().isEmpty() ? "" : " by " + String.join("+", edge.groupBy())) + ")";
    }

    private static String topics(Component component, Declarations declarations) {
        List<String> topics = declarations.publications().stream()
                .filter(publication -> publication.edge().source().equals(component.name()))
                .map(publication -> publication.topic() + on(publication.producerFactory()))
                .toList();
        return topics.isEmpty() ? "" : " -> topic " + String.join(", ", topics);
    }
}
