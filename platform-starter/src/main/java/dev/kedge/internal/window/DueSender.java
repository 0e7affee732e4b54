package dev.kedge.internal.window;

import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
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

    private final DueFeed feed;
    private final long holder;

    private final List<Scan> scans;

    /** The rows that have been sent, and the receipts that they may leave. */
    private final Set<UUID> inFlight = new HashSet<>();

    private final List<Due> delivered = new ArrayList<>();
    private final List<Due> dead = new ArrayList<>();
    private long leasedUntil = Long.MIN_VALUE;

    private static final class Scan {
        private final Namespace namespace;
        private final Function<StateRow, Due> reader;
        private @Nullable StateRow cursor;

        Scan(Namespace namespace, Function<StateRow, Due> reader) {
            this.namespace = namespace;
            this.reader = reader;
        }
    }

    /** @param inPlace whether values are sent from their own rows, as {@link Firing}s */
    DueSender(Store store, DueRows rows, DueReader reader, DueFeed feed, boolean inPlace, SplittableRandom random) {
        this.store = store;
        this.rows = rows;
        this.feed = feed;
        this.holder = ThreadLocalRandom.current().nextLong();
        Scan closed = new Scan(rows.closed, reader::read);
        Scan open = new Scan(
                rows.open,
                row -> reader.readInPlace(row, new UUID(row.id().getMostSignificantBits(), random.nextLong())));
        this.scans = inPlace ? List.of(closed, open) : List.of(closed);
    }

    boolean firesInPlace() {
        return scans.size() > 1;
    }

    /** Says whether there were any. */
    boolean removeEnded() {
        feed.takeEnded(delivered, dead);
        boolean deleted = letGo(delivered, store::delete);
        dead.stream().map(Due::firing).filter(Objects::nonNull).forEach(firing -> firing.setAside(store, rows.dead));
        return letGo(dead, ids -> store.move(ids, rows.dead)) || deleted;
    }

    private boolean letGo(List<Due> ended, Consumer<List<UUID>> removal) {
        if (ended.isEmpty()) {
            return false;
        }
        removal.accept(ended.stream().map(Due::row).toList());
        ended.forEach(due -> idsOf(due).forEach(inFlight::remove));
        ended.clear();
        return true;
    }

    private static List<UUID> idsOf(Due due) {
        UUID value = due.firing() == null ? null : due.firing().row();
        return value == null ? List.of(due.row()) : List.of(due.row(), value);
    }

    /** Whether a scan is under way that has room to go on. */
    boolean canGoOn() {
        return scans.stream().anyMatch(scan -> scan.cursor != null) && hasRoom();
    }

    /** Sends the next page of each scan. */
    void send(long watermark, long now) {
        for (Scan scan : scans) {
            if (!hasRoom()) {
                holdLease(now);
                return;
            }
            List<StateRow> page = store.due(scan.namespace, watermark, scan.cursor, PAGE);
            scan.cursor = null;
            if (!page.isEmpty() && holdLease(now)) {
                scan.cursor = page.size() == PAGE ? page.get(PAGE - 1) : null;
                List<Due> unsent = page.stream()
                        .filter(row -> !inFlight.contains(row.id()))
                        .map(scan.reader)
                        .toList();
                unsent.forEach(due -> inFlight.addAll(idsOf(due)));
                feed.offer(unsent);
            }
        }
    }

    private boolean hasRoom() {
        return inFlight.size() + PAGE <= MOST_IN_FLIGHT;
    }

    boolean holdLease(long now) {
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
