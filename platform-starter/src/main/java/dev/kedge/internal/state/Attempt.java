package dev.kedge.internal.state;

import dev.kedge.internal.engine.Call;
import dev.kedge.internal.state.store.Cell;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the ledger knows of one call, from its load to its commit. */
final class Attempt {

    final Round round;
    final Once rules;
    final Identity identity;

    /** The id of the mark that it writes. */
    UUID mark;

    /** When its handler was called, among the bolt's calls. */
    long order;

    final Object key;
    final List<Place> places;

    /** Whether another call has the same mark in hand, so that this one must come back later. */
    boolean contested;

    /** Set when the call has succeeded and has something left to write. */
    volatile @Nullable Effect unwritten;

    /**
     * A cell that the call may use.
     *
     * @param end the end of its window, or {@link Cell#NEVER} if it has none
     */
    record Place(UUID cell, long start, long end) {

        boolean isPane() {
            return end != Cell.NEVER;
        }
    }

    Attempt(Round round, Once rules, Identity identity, Object key, List<Place> places) {
        this.round = round;
        this.rules = rules;
        this.identity = identity;
        this.mark = identity.mark();
        this.key = key;
        this.places = places;
    }

    static Attempt of(Call call) {
        return (Attempt) Objects.requireNonNull(call.attachment(), "The call was not loaded");
    }
}
