package dev.kedge.internal.window;

import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends one bolt's closed panes or expired values, earliest first, and deletes each when its tree has ended. One that is
 * sent twice gives the same result twice, from its mark; the lease only keeps replicas from doing so as a matter of
 * course. Confined to one thread at a time.
 */
final class DueSender {

    private static final int PAGE = DueRows.PAGE;
    private static final int MOST_IN_FLIGHT = 2_000;
    private static final long LEASE_MILLIS = 5_000;

    private final Store store;
    private final DueRows rows;
    private final DueReader reader;
    private final DueFeed feed;
    private final long holder;

    private final Set<UUID> inFlight = new HashSet<>();
    private final List<UUID> delivered = new ArrayList<>();
    private final List<UUID> dead = new ArrayList<>();
    private @Nullable StateRow cursor;
    private long leasedUntil = Long.MIN_VALUE;

    DueSender(Store store, DueRows rows, DueReader reader, DueFeed feed, long holder) {
        this.store = store;
        this.rows = rows;
        this.reader = reader;
        this.feed = feed;
        this.holder = holder;
    }

    /** Says whether there were any. */
    boolean removeEnded() {
        feed.takeEnded(delivered, dead);
        boolean deleted = letGo(delivered, store::delete);
        return letGo(dead, ids -> store.move(ids, rows.dead)) || deleted;
    }

    private boolean letGo(List<UUID> ended, Consumer<List<UUID>> removal) {
        if (ended.isEmpty()) {
            return false;
        }
        removal.accept(ended);
        ended.forEach(inFlight::remove);
        ended.clear();
        return true;
    }

    /** Whether a scan is under way that has room to go on. */
    boolean canGoOn() {
        return cursor != null && hasRoom();
    }

    /** Sends the next page. */
    void send(long watermark, long now) {
        if (!hasRoom()) {
            holdLease(now);
            return;
        }
        List<StateRow> page = store.due(rows.closed, watermark, cursor, PAGE);
        cursor = null;
        if (!page.isEmpty() && holdLease(now)) {
            cursor = page.size() == PAGE ? page.get(PAGE - 1) : null;
            List<Due> unsent = page.stream()
                    .filter(row -> !inFlight.contains(row.id()))
                    .map(reader::read)
                    .toList();
            unsent.forEach(due -> inFlight.add(due.row()));
            feed.offer(unsent);
        }
    }

    private boolean hasRoom() {
        return inFlight.size() + PAGE <= MOST_IN_FLIGHT;
    }

    private boolean holdLease(long now) {
        if (now + LEASE_MILLIS / 2 > leasedUntil && store.lease(rows.closed.bolt(), holder, now, now + LEASE_MILLIS)) {
            leasedUntil = now + LEASE_MILLIS;
        }
        return now < leasedUntil;
    }

    void close(long now) {
        removeEnded();
        if (now < leasedUntil) {
            store.lease(rows.closed.bolt(), holder, now, now);
        }
    }
}
