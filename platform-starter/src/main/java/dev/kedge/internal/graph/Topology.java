package dev.kedge.internal.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Components and the edges between them. It is sound once {@link TopologyRules} has found no problem in it. */
public record Topology(List<Component> components, List<Edge> edges) {

    public Topology {
        components = List.copyOf(components);
        edges = List.copyOf(edges);
    }

    public Optional<Component> find(String name) {
        return components.stream().filter(each -> each.name().equals(name)).findFirst();
    }

    public Component component(String name) {
        return find(name)
                .orElseThrow(() -> new IllegalArgumentException("There is no component '" + name + "'."
                        + Problems.suggest(
                                name, components.stream().map(Component::name).toList())));
    }

    /** The {@link Component#storedName} of a component. Any other name is returned as it is. */
    public String storedNameOf(String name) {
        return find(name).map(Component::storedName).orElse(name);
    }

    /** The name of the component that has this stored name. Any other name is returned as it is. */
    public String currentNameOf(String storedName) {
        return components.stream()
                .filter(each -> each.storedName().equals(storedName))
                .map(Component::name)
                .findFirst()
                .orElse(storedName);
    }

    public Stream streamOf(Edge edge) {
        return component(edge.source()).stream(edge.stream()).orElseThrow();
    }

    public List<Edge> inputsOf(String component) {
        return edges.stream().filter(edge -> edge.target().equals(component)).toList();
    }

    public List<Edge> outputsOf(String component) {
        return edges.stream().filter(edge -> edge.source().equals(component)).toList();
    }

    /** The spouts whose records can reach a component; for a spout, itself. */
    public List<Component> spoutsAbove(String component) {
        Set<String> above = namesAbove(component);
        return components.stream()
                .filter(each -> each.isSpout() && above.contains(each.name()))
                .toList();
    }

    /** A component's own name, and those of all that feed it, directly or not. */
    public Set<String> namesAbove(String component) {
        Set<String> above = new HashSet<>();
        Deque<String> unvisited = new ArrayDeque<>(List.of(component));
        while (!unvisited.isEmpty()) {
            String next = unvisited.pop();
            if (above.add(next)) {
                inputsOf(next).forEach(edge -> unvisited.push(edge.source()));
            }
        }
        return above;
    }

    /** Every component after all that feed it. Those on or behind a cycle are left out. */
    public List<Component> upstreamFirst() {
        Map<String, Component> ordered = new LinkedHashMap<>();
        int before;
        do {
            before = ordered.size();
            for (Component component : components) {
                if (inputsOf(component.name()).stream()
                        .allMatch(edge -> ordered.containsKey(edge.source())
                                || find(edge.source()).isEmpty())) {
                    ordered.putIfAbsent(component.name(), component);
                }
            }
        } while (ordered.size() > before);
        return List.copyOf(ordered.values());
    }

    public Topology with(Component component) {
        List<Component> more = new ArrayList<>(components);
        more.add(component);
        return new Topology(more, edges);
    }

    public Topology with(Edge edge) {
        List<Edge> more = new ArrayList<>(edges);
        more.add(edge);
        return new Topology(components, more);
    }

    public Topology without(Edge edge) {
        return new Topology(
                components, edges.stream().filter(each -> !each.equals(edge)).toList());
    }
}
