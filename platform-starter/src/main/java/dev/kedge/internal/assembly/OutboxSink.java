package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.state.DedupRules;
import dev.kedge.internal.state.OutboxAppender;
import dev.kedge.internal.state.Times;
import dev.kedge.internal.window.StatefulBolt;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A sink that publishes exactly once.
 *
 * @param publications those of its inputs that ask for it
 */
record OutboxSink(Publication.Destination destination, List<Publication> publications) {

    static List<OutboxSink> allOf(Declarations declarations) {
        return declarations.publications().stream()
                .filter(Publication::exactlyOnce)
                .collect(Collectors.groupingBy(Publication::destination, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(each -> new OutboxSink(each.getKey(), each.getValue()))
                .toList();
    }

    String name() {
        return destination.sink();
    }

    List<Edge> inputs() {
        return publications.stream().map(Publication::edge).distinct().toList();
    }

    /** As a step with marks, which expire, and whose loss is noticed, as a bolt's. */
    StatefulBolt asStateful(Topology topology, Duration retention) {
        DedupRules rules = OutboxAppender.rulesOf(millisOf(retention));
        return new StatefulBolt(
                topology.component(name()),
                null,
                inputs().stream().collect(Collectors.toMap(edge -> edge, edge -> rules)),
                null);
    }

    static long millisOf(Duration retention) {
        return Math.max(1, Times.millis(retention));
    }
}
