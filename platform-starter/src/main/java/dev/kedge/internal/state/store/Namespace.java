package dev.kedge.internal.state.store;

import java.util.Locale;

/**
 * The rows of one kind that belong to one bolt. Kinds are kept apart so that a bolt that gains or loses its windows
 * never takes a timer for a pane.
 *
 * @param bolt the bolt's stored name, which starts with the application's
 */
public record Namespace(String bolt, Kind kind) {

    public enum Kind {
        VALUE,
        PANE,
        /** Values whose timers have passed, on their way to {@code @OnExpire}. */
        EXPIRED,
        /** Panes and expired values that were dead-lettered, until they are replayed. */
        DEAD,
        /** Panes and expired values that were delivered into a hop, until a checkpoint covers them. */
        SENT,
        PARKED,
        /** The rows of {@code StateMap}s. */
        MAP,
        /** The rows of maps that hold open sessions. */
        SESSIONS,
        /** The rows of maps that hold the slices of sliding windows. */
        SLICES,
        /** The rows of maps that hold a join's tuples. */
        JOIN;

        /** Whether its rows may have {@linkplain MapEntry entries}, which are deleted with them. */
        public boolean isMap() {
            return compareTo(MAP) >= 0;
        }

        String column() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
