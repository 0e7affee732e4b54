package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

/** G8: a second ack, or an anchor after the first, throws and names the bolt. The other checkers see to its harmlessness. */
final class MisuseIsLoud implements Guarantee {

    @Override
    public void misused(Visit visit, Throwable thrown) {
        check(
                thrown instanceof IllegalStateException && thrown.getMessage().contains(visit.node.name()),
                "Misuse gave " + thrown,
                visit);
    }
}
