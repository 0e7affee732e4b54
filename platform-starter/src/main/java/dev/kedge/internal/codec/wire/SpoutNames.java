package dev.kedge.internal.codec.wire;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Topology;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Translates the renamed spouts of origins. A frame has their stored names, which are the same in every release. */
record SpoutNames(Map<String, String> toStored, Map<String, String> toCurrent) {

    static SpoutNames of(Topology topology) {
        List<Component> renamed = topology.components().stream()
                .filter(each -> each.isSpout() && each.isRenamed())
                .toList();
        return new SpoutNames(
                renamed.stream().collect(Collectors.toMap(Component::name, Component::storedName)),
                renamed.stream().collect(Collectors.toMap(Component::storedName, Component::name)));
    }

    String stored(String name) {
        return toStored.isEmpty() ? name : toStored.getOrDefault(name, name);
    }

    String current(String storedName) {
        return toCurrent.isEmpty() ? storedName : toCurrent.getOrDefault(storedName, storedName);
    }
}
