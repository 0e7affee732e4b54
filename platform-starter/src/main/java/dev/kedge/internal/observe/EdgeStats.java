package dev.kedge.internal.observe;

import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.InputStats;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * An edge as it is reported: all that one component takes of one declared stream, by whichever route and handler.
 *
 * @param edge the first of the declared edges that it stands for
 * @param crosses whether its tuples arrive by a hop
 */
record EdgeStats(Edge edge, boolean crosses, List<InputStats> inputs) {

    record Key(String component, String source, String stream) {

        static Key of(Edge edge) {
            Edge declared = edge.declared();
            return new Key(declared.target(), declared.source(), declared.stream());
        }
    }

    static List<EdgeStats> of(Engine engine) {
        Map<Key, EdgeStats> flows = new LinkedHashMap<>();
        for (Component component : engine.topology().components()) {
            List<Edge> edges = engine.topology().inputsOf(component.name());
            for (int i = 0; i < edges.size(); i++) {
                int port = i;
                Edge edge = edges.get(port);
                List<InputStats> inputs = engine.stats().tasks(component.name()).stream()
                        .map(task -> task.inputs().get(port))
                        .toList();
                flows.merge(
                        Key.of(edge), new EdgeStats(edge.declared(), edge.relays() != null, inputs), EdgeStats::plus);
            }
        }
        return List.copyOf(flows.values());
    }

    private EdgeStats plus(EdgeStats other) {
        List<InputStats> both = new ArrayList<>(inputs);
        both.addAll(other.inputs);
        return new EdgeStats(edge, crosses || other.crosses, both);
    }

    Key key() {
        return Key.of(edge);
    }

    long sum(ToLongFunction<InputStats> counter) {
        return inputs.stream().mapToLong(counter).sum();
    }

    long failed() {
        return sum(EdgeStats::failed);
    }

    static long failed(InputStats input) {
        return Arrays.stream(Failure.Reason.values()).mapToLong(input::failed).sum();
    }
}
