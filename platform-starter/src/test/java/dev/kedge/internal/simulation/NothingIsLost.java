package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;

/** G2: a record is acked only when its whole tree is processed, and committed only when it has been acked. */
final class NothingIsLost implements Guarantee {

    @Override
    public void finished(Root root, boolean deadLettered) {
        if (deadLettered) {
            check(root.letterConfirmed, "Finished with no confirmed letter", root);
        } else {
            check(root.sending.isProcessed(visit -> false), "Acked before it was processed", root);
        }
    }

    @Override
    public void committed(SourceRecord record) {
        check(record.finished, "Committed before it had finished", record);
    }
}
