package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

import java.util.HashSet;
import java.util.Set;

/** G7: only a record at fault is dead-lettered, after its other branches, and once for each time that it is delivered. */
final class DeadLettersAreDeserved implements Guarantee {

    private final World world;

    /** The roots whose letters are written or being written. */
    private final Set<Root> lettered = new HashSet<>();

    DeadLettersAreDeserved(World world) {
        this.world = world;
    }

    @Override
    public void deadLettering(Root root) {
        check(lettered.add(root), "A second dead letter", root);
        if (!world.account.isGivenUpByOperator(root)) {
            check(root.atFault || root.treeFailures >= world.settings.attempts(), "An undeserved letter", root);
            check(root.sending.isProcessed(visit -> visit.hopeless), "A letter before the other branches", root);
        }
    }

    @Override
    public void letterRefused(Root root) {
        lettered.remove(root);
    }
}
