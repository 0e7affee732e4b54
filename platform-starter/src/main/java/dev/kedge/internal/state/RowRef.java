package dev.kedge.internal.state;

import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A row that calls of one round may use, and the version that the round has reached. Used by one call at a time. */
final class RowRef {

    private final UUID id;
    private final Namespace.Kind kind;
    private final long start;
    private final long end;

    /** Null if only the stored key is known. */
    private final @Nullable Object canonicalKey;

    private final KeyJson keys;
    private @Nullable String key;
    private @Nullable RowVersion current;

    /** What it began with. */
    private @Nullable RowVersion first;
    /** Whether that came from the cache, or a call has read entries that may be newer. */
    private boolean assumed;

    /** @param end the end of its window, or {@link StateRow#NEVER} if it has none */
    RowRef(UUID id, Namespace.Kind kind, long start, long end, @Nullable Object canonicalKey, KeyJson keys) {
        this.id = id;
        this.kind = kind;
        this.start = start;
        this.end = end;
        this.canonicalKey = canonicalKey;
        this.keys = keys;
    }

    static RowRef withStoredKey(UUID id, Namespace.Kind kind, String key, KeyJson keys) {
        RowRef ref = new RowRef(id, kind, 0, StateRow.NEVER, null, keys);
        ref.key = key;
        return ref;
    }

    /** Another row of the same key. */
    RowRef sibling(UUID otherId, Namespace.Kind otherKind, long otherEnd) {
        RowRef ref = new RowRef(otherId, otherKind, 0, otherEnd, canonicalKey, keys);
        ref.key = key;
        return ref;
    }

    Namespace.Kind kind() {
        return kind;
    }

    /** A stored key that can no longer be read stands for itself. */
    Object canonicalKey() {
        try {
            return canonicalKey == null ? Keys.canonical(keys.read(key())) : canonicalKey;
        } catch (UndecodableException ofAnEarlierRelease) {
            return key();
        }
    }

    UUID id() {
        return id;
    }

    long end() {
        return end;
    }

    boolean isPane() {
        return end != StateRow.NEVER;
    }

    /** As it is stored. */
    String key() {
        if (key == null) {
            key = keys.write(canonicalKey);
        }
        return key;
    }

    void begin(StateRow stored) {
        key = stored.key();
        current = RowVersion.of(stored);
        first = current;
    }

    void assume(String storedKey, RowVersion cached) {
        key = storedKey;
        current = cached;
        first = cached;
        assumed = true;
    }

    /** Its map's entries are read later than the row was, so another writer may have come between. */
    void doubt() {
        assumed = first != null;
    }

    /** Whether the store has yet to confirm what it began with. */
    boolean isAssumed() {
        return assumed;
    }

    boolean wasAssumedAs(@Nullable StateRow stored) {
        return first != null && stored != null && stored.version() == first.number();
    }

    /** Null while there is no row. */
    @Nullable
    RowVersion current() {
        return current;
    }

    void moveTo(@Nullable RowVersion next) {
        current = next;
    }

    StateRow toStored(RowVersion version) {
        return new StateRow(id, version.number(), key(), version.json(), start, version.due());
    }
}
