package dev.kedge.internal.window;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.List;

/**
 * One bolt's panes or timers in the store, as others see them. As a {@link Progress} it is a partition whose positions
 * are event times; it reads the store, so it is only for callers that may block.
 */
final class DueRows implements Progress {

    static final int PAGE = 500;

    /** Where the bolt's handlers keep values. */
    final Namespace open;

    /** Where they wait to be sent. A pane cannot change once its window has closed, so it need not move. */
    final Namespace closed;

    /** Where they stay once they are dead-lettered, since a letter's JSON need not be exact enough to replay. */
    final Namespace dead;

    private final Storage storage;

    DueRows(Storage storage, StatefulBolt bolt) {
        this.storage = storage;
        this.open = storage.namespace(
                bolt.name(),
                bolt.time() == null ? Namespace.Kind.VALUE : bolt.time().kind());
        this.closed = storage.namespace(bolt.name(), bolt.closedKind());
        this.dead = storage.namespace(bolt.name(), Namespace.Kind.DEAD);
    }

    /** A row moves from open to closed, so it cannot slip between two reads in that order. */
    Store.Timing timing() {
        return storage.store().timing(open.bolt(), closed.equals(open) ? List.of(open) : List.of(open, closed));
    }

    long earliestDue() {
        return timing().earliestDue();
    }

    /** No result that the bolt has yet to deliver is older than this. */
    long resultsFrom() {
        return resultsFrom(timing());
    }

    /** The watermark is read first, because no pane that is made afterwards can end before it. */
    private static long resultsFrom(Store.Timing timing) {
        long watermark = timing.watermark();
        long due = timing.earliestDue();
        return watermark == Store.NO_WATERMARK || due == StateRow.NEVER ? watermark : Math.min(watermark, due - 1);
    }

    @Override
    public Reading latest() {
        long now = storage.scheduler().currentTimeMillis();
        Store.Timing timing = timing();
        return new Reading(now, List.of(new Partition("due", resultsFrom(timing), timing.watermark(), NONE, NONE)));
    }
}
