package dev.kedge.internal.state;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.kedge.Grouping;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A way through the graph to a bolt, which is a tuple's route without its emit indexes.
 *
 * @param steps each is {@code <stored name>:<stream>}, and ends with {@code >} if its edge copies tuples
 */
record Walk(@JsonValue List<String> steps) {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    Walk {
        steps = List.copyOf(steps);
    }

    /**
     * Those that end with one of the edges.
     *
     * @param begins whether ids may begin at a bolt, as they do at a spout
     */
    static Stream<Walk> into(Collection<Edge> edges, Topology topology, Predicate<String> begins) {
        return edges.stream().flatMap(edge -> {
            String source = edge.source();
            String step = stepOf(edge, topology);
            Stream<Walk> fromHere = topology.component(source).isSpout() || begins.test(source)
                    ? Stream.of(new Walk(List.of()))
                    : Stream.empty();
            return Stream.concat(fromHere, into(topology.inputsOf(source), topology, begins))
                    .map(walk -> walk.then(step));
        });
    }

    private static String stepOf(Edge edge, Topology topology) {
        boolean copies = edge.grouping() == Grouping.ALL || edge.grouping() == Grouping.CUSTOM;
        return topology.storedNameOf(edge.source()) + ':' + edge.stream() + (copies ? ">" : "");
    }

    boolean endsWith(Edge edge, Topology topology) {
        return steps.get(steps.size() - 1).equals(stepOf(edge, topology));
    }

    private Walk then(String step) {
        List<String> longer = new ArrayList<>(steps);
        longer.add(step);
        return new Walk(longer);
    }

    static String componentOf(String step) {
        return step.substring(0, step.indexOf(':'));
    }

    static boolean copies(String step) {
        return step.endsWith(">");
    }

    /** The component and the stream. */
    static String nameOf(String step) {
        return copies(step) ? step.substring(0, step.length() - 1) : step;
    }

    List<String> components() {
        return steps.stream().map(Walk::componentOf).toList();
    }

    String first() {
        return componentOf(steps.get(0));
    }

    /**
     * How many steps it shares with a walk that differs from it only in stateless steps that were inserted or removed;
     * -1 for any other walk.
     */
    int likeness(Walk other, Predicate<String> isStateful) {
        List<String> shared = sharedWith(other);
        boolean alike = shared.equals(other.sharedWith(this))
                && copyCount() == other.copyCount()
                && Stream.concat(components().stream(), other.components().stream())
                        .filter(isStateful)
                        .allMatch(name -> components().contains(name)
                                && other.components().contains(name));
        return alike ? shared.size() : -1;
    }

    private List<String> sharedWith(Walk other) {
        List<String> theirs = other.components();
        return steps.stream()
                .filter(step -> theirs.contains(componentOf(step)))
                .map(Walk::nameOf)
                .toList();
    }

    private long copyCount() {
        return steps.stream().filter(Walk::copies).count();
    }

    /** What it would be without each run of its stateless steps. */
    Stream<Walk> shortened(Predicate<String> isStateful) {
        List<Walk> shorter = new ArrayList<>();
        for (int from = 1; from < steps.size(); from++) {
            for (int to = from; to < steps.size() && !isStateful.test(componentOf(steps.get(to))); to++) {
                List<String> left = new ArrayList<>(steps.subList(0, from - 1));
                left.add(nameOf(steps.get(from - 1)) + (copies(steps.get(to)) ? ">" : ""));
                left.addAll(steps.subList(to + 1, steps.size()));
                shorter.add(new Walk(left));
            }
        }
        return shorter.stream().filter(walk -> walk.copyCount() == copyCount());
    }
}
