package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.kafka.Subscription;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/** Checks that a replica whose edges do not cross, although they would need to, is alone in its groups. */
final class SingleReplicaCheck {

    /** By group, an edge that its records reach. */
    private final Map<String, Edge> edges = new LinkedHashMap<>();

    private final Collection<Subscription> spouts;

    SingleReplicaCheck(Topology declared, List<Edge> needingToCross, Collection<Subscription> spouts) {
        this.spouts = spouts;
        for (Edge edge : needingToCross) {
            for (Subscription spout : spouts) {
                String group = spout.groupId();
                if (group != null && declared.spoutsAbove(edge.source()).contains(declared.component(spout.spout()))) {
                    edges.putIfAbsent(group, edge);
                }
            }
        }
    }

    boolean matters() {
        return !edges.isEmpty();
    }

    /** A sentence or two for each group that has other members. */
    List<String> check(Admin admin) {
        List<String> shared = new ArrayList<>();
        edges.forEach((group, edge) -> {
            int own = spouts.stream()
                    .filter(spout -> group.equals(spout.groupId()))
                    .mapToInt(Subscription::tasks)
                    .sum();
            Members members = Members.of(admin, group);
            if (members.stable() && members.all().size() > own) {
                shared.add(
                        ("Another replica is in the group '%s', but kedge.distributed is false, so each task of '%s' gets"
                                        + " only this replica's part of what '%s' sends it by %s. Set kedge.distributed=true, run"
                                        + " one replica, or set local = true on %s if a replica's own tuples are all that it needs")
                                .formatted(group, edge.target(), edge.source(), edge.grouping(), edge.where()));
            }
        });
        return shared;
    }
}
