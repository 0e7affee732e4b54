package dev.kedge.internal.state;

import dev.kedge.internal.engine.Ledger;
import dev.kedge.internal.spi.Commits;
import dev.kedge.internal.state.store.StateRow;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** Decides which of one bolt's values come from its {@link ValueCache}, and finds out if they were stale. Thread-safe. */
final class CachedValues {
    /** How long the cache rests after a conflict, so that a bolt whose keys have other writers seldom runs calls twice. */
    private static final long REST = TimeUnit.SECONDS.toNanos(10);

    private final Storage storage;
    private final String bolt;
    private final Commits.Totals totals;
    private final ValueCache cache;
    private volatile long restsUntil;

    CachedValues(Storage storage, String bolt, Commits.Totals totals) {
        this.storage = storage;
        this.bolt = storage.nameOf(bolt);
        this.totals = totals;
        this.cache = storage.newCache(bolt);
        this.restsUntil = storage.scheduler().nanoTime();
    }

    /** Begins what it can of a round's rows, and returns the ids of those that must be read. */
    List<UUID> begin(Collection<RowRef> rows) {
        List<UUID> missing = cache.take(rows);
        totals.cacheHits().add((long) rows.size() - missing.size());
        totals.cacheMisses().add(missing.size());
        return missing;
    }

    void committed(Collection<RowChange> changes, long watermark) {
        if (storage.scheduler().nanoTime() - restsUntil >= 0) {
            cache.put(changes, watermark);
        }
    }

    void refused() {
        restsUntil = storage.scheduler().nanoTime() + REST;
        cache.clear();
    }

    /** A call that failed has no commit to confirm its values, and must not be blamed for stale ones. */
    void confirm(List<RowRef> rows) {
        List<RowRef> assumed = rows.stream().filter(RowRef::isAssumed).toList();
        if (!assumed.isEmpty() && !areStored(assumed)) {
            refused();
            throw new Ledger.Conflict("A cached value may have changed in the store");
        }
    }

    private boolean areStored(List<RowRef> assumed) {
        try {
            Map<UUID, StateRow> stored = storage.store()
                    .read(bolt, List.of(), assumed.stream().map(RowRef::id).toList())
                    .rows();
            return assumed.stream().allMatch(row -> row.wasAssumedAs(stored.get(row.id())));
        } catch (RuntimeException e) {
            // The call's next attempt reads from the store, and meets this failure if it lasts.
            return false;
        }
    }
}
