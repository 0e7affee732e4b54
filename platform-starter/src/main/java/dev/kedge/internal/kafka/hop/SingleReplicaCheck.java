package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.Subscription;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Checks that a replica whose edges do not cross, although they would need to, is alone in its groups. */
final class SingleReplicaCheck {

    /** By spout, an edge that its records reach. */
    private final Map<Subscription, Edge> edges = new LinkedHashMap<>();

    private final Collection<Subscription> spouts;

    SingleReplicaCheck(Topology declared, List<Edge> needingToCross, Collection<Subscription> spouts) {
        this.spouts = spouts;
        for (Edge edge : needingToCross) {
            for (Subscription spout : spouts) {
                if (spout.groupId() != null
                        && declared.spoutsAbove(edge.source()).contains(declared.component(spout.spout()))) {
                    edges.putIfAbsent(spout, edge);
                }
            }
        }
    }

    boolean matters() {
        return !edges.isEmpty();
    }

    /** A sentence or two for each group that has other members. */
    List<String> check(Kafka kafka) {
        List<String> shared = new ArrayList<>();
        edges.forEach((reader, edge) -> {
            String group = Objects.requireNonNull(reader.groupId());
            int own = spouts.stream()
                    .filter(spout -> kafka.shareGroup(reader, spout))
                    .mapToInt(Subscription::tasks)
                    .sum();
            Members members = Members.of(kafka.adminOf(reader), group);
            if (members.stable() && members.all().size() > own) {
                shared.add(
                        ("Another replica is in the group '%s', but kedge.distributed is false, so each task of '%s' gets"
                                        + " only this replica's part of what '%s' sends it by %s. Set kedge.distributed=true, run"
                                        + " one replica, or set local = true on %s if a replica's own tuples are all that it needs")
                                .formatted(group, edge.target(), edge.source(), edge.grouping(), edge.where()));
            }
        });
        return shared.stream().distinct().toList();
    }
}
