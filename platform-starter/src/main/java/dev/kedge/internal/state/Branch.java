package dev.kedge.internal.state;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Topology;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The part of a declared topology that a replay for some bolts runs through. */
public final class Branch {
    private final Topology topology;
    private final Set<String> named;
    private final Set<String> above;
    private final Set<String> below;

    /** @param storedNames those that the topology no longer has are left out */
    public Branch(Topology topology, Collection<String> storedNames) {
        this.topology = topology;
        this.named = namesOf(each -> storedNames.contains(each.storedName()));
        this.above = named.stream()
                .flatMap(bolt -> topology.namesAbove(bolt).stream())
                .collect(Collectors.toSet());
        this.below = namesOf(each -> topology.namesAbove(each.name()).stream().anyMatch(named::contains));
    }

    private Set<String> namesOf(Predicate<Component> test) {
        return topology.components().stream().filter(test).map(Component::name).collect(Collectors.toSet());
    }

    public boolean isNamed(String component) {
        return named.contains(component);
    }

    /** Whether it is one of the bolts, or feeds one. */
    public boolean leadsTo(String component) {
        return above.contains(component);
    }

    /** Whether it is one of the bolts, or gets their results. */
    public boolean follows(String component) {
        return below.contains(component);
    }

    /** Whether all that it gets from the replay, it has had before under the same ids. */
    public boolean onlyRepeats(String component) {
        return leadsTo(component) && !follows(component);
    }

    /** Whether the replay runs along an edge. */
    public boolean takes(String source, String target) {
        return leadsTo(target) || follows(source);
    }

    /** Those that are rewound. A broadcast spout reads all its records at each start anyway. */
    public List<Component> spouts() {
        return topology.components().stream()
                .filter(each -> each.kind() == Component.Kind.SPOUT && leadsTo(each.name()))
                .toList();
    }

    /** The stored names of its spouts and stateful bolts, on which all replicas must agree. */
    List<String> members(Set<String> stateful) {
        return components(name -> leadsTo(name) || follows(name)).stream()
                .filter(each -> each.isSpout() || stateful.contains(each.name()))
                .map(Component::storedName)
                .sorted()
                .toList();
    }

    /** Upstream first. */
    public List<Component> components(Predicate<String> test) {
        return topology.upstreamFirst().stream()
                .filter(each -> test.test(each.name()))
                .toList();
    }
}
