package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

import dev.kedge.internal.engine.TupleIds;
import dev.kedge.internal.state.Windows;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * G10: an {@code @Idempotent} handler is never called for what has been committed. Before the commit, one run calls it
 * again only if it failed, if its tuple was given up or its partition taken away, or if its state has changed. Any change of a key's map counts as that.
 */
final class EffectsAreNotRepeated implements Guarantee {

    private final World world;
    private final Set<List<Object>> committed = new HashSet<>();
    private final Map<List<Object>, Handled> handled = new HashMap<>();
    private final Set<Root> withdrawn = new HashSet<>();

    private record Handled(Visit visit, String state) {}

    EffectsAreNotRepeated(World world) {
        this.world = world;
    }

    /** The handler of a sliding window is called once for each window. */
    private static boolean applies(Visit visit) {
        return visit.node.has(Node.Trait.IDEMPOTENT) && !visit.node.slides() && !visit.isDue();
    }

    private static List<Object> identityOf(Visit visit) {
        return List.of(
                visit.node.name(),
                visit.node.has(Node.Trait.BUSINESS_KEY) ? visit.token().name() : TupleIds.logical(visit.tuple.path()));
    }

    @Override
    public void handling(Visit visit, String state) {
        if (applies(visit)) {
            check(!committed.contains(identityOf(visit)), "An idempotent handler was called after its commit", visit);
            Handled earlier = handled.remove(List.of(visit.run, identityOf(visit)));
            check(earlier == null || mayRepeat(earlier, visit, state), "An idempotent handler was called twice", visit);
        }
    }

    private boolean mayRepeat(Handled earlier, Visit visit, String state) {
        Visit first = earlier.visit();
        return !earlier.state().equals(state)
                || (visit.node.has(Node.Trait.WINDOWS)
                        && first.tuple.eventTimeMillis() != visit.tuple.eventTimeMillis())
                || hasMovedToALaterWindow(visit)
                || visit.node.keepsAMap()
                || first.hopeless
                || first.sending.roots.stream()
                        .anyMatch(root -> withdrawn.contains(root) || world.account.isGivenUpByOperator(root));
    }

    /** The result of a timer or a join goes to the first open window, so a window that closes meanwhile gives it another state. */
    private boolean hasMovedToALaterWindow(Visit visit) {
        Windows windows = visit.node.windows();
        return windows != null
                && visit.isMovable()
                && windows.closesAt(visit.tuple.eventTimeMillis()) <= world.database.watermark(visit.node);
    }

    @Override
    public void handled(Visit visit, String state) {
        if (applies(visit)) {
            handled.put(List.of(visit.run, identityOf(visit)), new Handled(visit, state));
        }
    }

    @Override
    public void succeeded(Visit visit) {
        if (applies(visit)) {
            committed.add(identityOf(visit));
        }
    }

    @Override
    public void revoked(Root root) {
        withdrawn.add(root);
    }
}
