package dev.kedge.internal.simulation;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** A payload from the moment that it may leave its task. A stored emit that is sent again is another sending. */
final class Sending {

    /** The order of what has none to keep. */
    static final long UNORDERED = -1;

    final Token token;

    /** The roots that wait for it; none if it is unanchored. */
    final Set<Root> roots;

    final List<Layout.Receiver> receivers;
    final List<Visit> visits = new ArrayList<>(2);

    /** Whether it is a root's own value, which every replay uses again. */
    final boolean isRoot;

    /** Its place in the order in which payloads were released. */
    final long order;

    Sending(Token token, Set<Root> roots, List<Layout.Receiver> receivers, boolean isRoot, long order) {
        this.token = token;
        this.roots = roots;
        this.receivers = receivers;
        this.isRoot = isRoot;
        this.order = order;
    }

    /** How often it may have been sent again for a failure of its tree. */
    int replays() {
        return isRoot ? roots.iterator().next().treeFailures : 0;
    }

    /** Whether every receiver has had it, and all that they anchored to it likewise, unless a visit is excused. */
    boolean isProcessed(Predicate<Visit> excused) {
        for (Layout.Receiver receiver : receivers) {
            BitSet tasks = new BitSet();
            for (Visit visit : visits) {
                if (visit.isAt(receiver.node()) && (excused.test(visit) || visit.isProcessed(excused))) {
                    tasks.set(visit.task);
                }
            }
            if (tasks.cardinality() < receiver.copies()) {
                return false;
            }
        }
        return true;
    }
}
