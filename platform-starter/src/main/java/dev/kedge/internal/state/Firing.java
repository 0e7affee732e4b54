package dev.kedge.internal.state;

import dev.kedge.Expired;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.MarkId;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Snapshot;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A timer on its way to an {@code @OnExpire} method that takes {@code State} or a {@code StateMap}. The value stays in
 * its row until that call, which clears it and leaves a <em>receipt</em>: a row like that of any expired value, from which
 * the call's emits are sent again after a crash.
 *
 * @param key for routing
 * @param row the id of the value's row; null if this is sent from a receipt, or from a dead letter's row
 * @param expired as it was when it was sent
 * @param mark that of its call, once the call has begun
 */
public record Firing(
        @Nullable Object key,
        String storedKey,
        @Nullable UUID row,
        UUID receipt,
        Expired<?, ?> expired,
        AtomicReference<@Nullable MarkId> mark) {

    public Firing(@Nullable Object key, String storedKey, @Nullable UUID row, UUID receipt, Expired<?, ?> expired) {
        this(key, storedKey, row, receipt, expired, new AtomicReference<>());
    }

    /** For one that was given up. Unless its call was committed, it clears the value, and keeps it for a replay. */
    public void setAside(Store store, Namespace dead) {
        while (row != null) {
            // The value is read first. If it is not the one that a committed call took, that call's mark is there by
            // now.
            StateRow value = store.find(row).orElse(null);
            if (value == null || value.due() != time() || isOver(store, dead)) {
                return;
            }
            StateRow letter = new StateRow(receipt, value.version(), value.key(), value.value(), 0, value.due());
            store.write(new Changes(dead, 0, List.of(), List.of(letter), List.of(), List.of(value), StateRow.NEVER));
        }
    }

    /** Its receipt does not show that it was committed, since another replica may have sent and deleted that. */
    private boolean isOver(Store store, Namespace dead) {
        MarkId begun = mark.get();
        Snapshot stored = store.read(dead.bolt(), begun == null ? List.of() : List.of(begun), List.of());
        return stored.watermark() == Store.RETIRED || !stored.marks().isEmpty();
    }

    long time() {
        return expired.time().toEpochMilli();
    }
}
