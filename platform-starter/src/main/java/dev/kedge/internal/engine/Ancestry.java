package dev.kedge.internal.engine;

import dev.kedge.Tuple;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A tuple, and what it was anchored to.
 *
 * @param tuple only to be looked at
 * @param parents the ids of tuples, or of a record
 */
public record Ancestry(Tuple tuple, List<String> parents) {

    /** At most {@code limit} of a tuple and its ancestors, nearest first. None for a record that is being read. */
    public static List<Ancestry> of(Delivery delivery, int limit) {
        List<Ancestry> found = new ArrayList<>();
        Set<Ancestor> seen = new HashSet<>();
        Deque<Ancestor> unvisited = new ArrayDeque<>(List.of(delivery.envelope));
        while (found.size() < limit && !unvisited.isEmpty()) {
            if (unvisited.remove() instanceof Envelope envelope && envelope.route != null && seen.add(envelope)) {
                List<? extends Ancestor> parents =
                        parentsOf(envelope).stream().limit(limit).toList();
                found.add(new Ancestry(
                        new TupleView(envelope, -1),
                        parents.stream()
                                .map(Ancestor::id)
                                .map(TupleIds::visible)
                                .toList()));
                unvisited.addAll(parents);
            }
        }
        return found;
    }

    /** The ids of all that a tuple was anchored to. */
    public static List<String> parentsOf(Delivery delivery) {
        return delivery.envelope.route == null
                ? List.of()
                : parentsOf(delivery.envelope).stream()
                        .map(Ancestor::id)
                        .map(TupleIds::visible)
                        .toList();
    }

    private static List<? extends Ancestor> parentsOf(Envelope envelope) {
        return envelope.parent instanceof Envelope standIn
                        && standIn.parent instanceof MultiAnchor multiAnchor
                        && standIn.route == null
                ? multiAnchor.anchors()
                : List.of(envelope.parent);
    }
}
