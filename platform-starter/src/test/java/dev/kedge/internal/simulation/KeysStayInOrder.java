package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

import dev.kedge.Grouping;
import dev.kedge.internal.graph.Edge;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** G3: a key's tuples from one sender take effect in the order sent, on one task, and never two at once. */
final class KeysStayInOrder implements Guarantee {

    private final Map<List<Object>, Visit> lastEffect = new HashMap<>();
    private final Map<List<Object>, Visit> lastCalled = new HashMap<>();
    private final Map<List<Object>, Integer> homes = new HashMap<>();

    @Override
    public void called(Visit visit) {
        List<Object> channel = visit.channel();
        if (channel == null) {
            return;
        }
        Edge edge = visit.tuple.edge();
        if (edge != null && (edge.grouping() == Grouping.INHERIT || edge.grouping() == Grouping.FIELDS)) {
            int home = homes.computeIfAbsent(
                    List.of(visit.run, edge.target(), visit.tuple.canonicalKey()), key -> visit.task);
            check(home == visit.task, "Its key went to another task before", visit);
        }
        Visit previous = lastCalled.put(channel, visit);
        if (previous != null && visit.node.style() == Node.Style.STAGE) {
            boolean inFlight = previous.heldSince != Visit.NOT_HELD && previous.tuple.isLive();
            check(!inFlight, "Called while its key's stage was incomplete", visit);
        }
        if (takesEffectWhenCalled(visit) && visit.calls == 1) {
            tookEffect(visit, channel);
        }
    }

    @Override
    public void succeeded(Visit visit) {
        List<Object> channel = visit.channel();
        if (!takesEffectWhenCalled(visit) && channel != null) {
            tookEffect(visit, channel);
        }
    }

    private static boolean takesEffectWhenCalled(Visit visit) {
        return visit.node.acksByHand() || visit.node.style() == Node.Style.SINK;
    }

    private void tookEffect(Visit visit, List<Object> channel) {
        // A replay gives up order.
        if (visit.sending.replays() == 0 && visit.sending.order != Sending.UNORDERED) {
            Visit last = lastEffect.put(channel, visit);
            check(last == null || last.sending.order < visit.sending.order, "It was overtaken", visit);
        }
    }
}
