package dev.kedge.internal.state.change;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import dev.kedge.internal.state.TimeLabels;
import dev.kedge.internal.state.TimeScale;
import dev.kedge.internal.state.Windows;
import dev.kedge.internal.state.store.Namespace.Kind;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * All of a stateful bolt's declaration that decides what its stored data means. It has stored names only, and is part of
 * a stored format. So are its descriptions of keys, which are compared as text.
 *
 * @param window null for sessions, which have a {@code gap} in milliseconds
 * @param inputs those that take effect once, by {@code <source>:<stream>}
 * @param streams those that have readers, and whose emits are stored
 * @param fields {@code <class>.<name>} for each name that the classes of what it keeps read or ignore
 * @param retention the longest among its handlers, in milliseconds
 * @param mapKey what the entries of its {@code StateMap} are keyed by
 */
public record BoltShape(
        @Nullable Window window,
        SortedMap<String, Input> inputs,
        SortedSet<String> streams,
        SortedSet<String> fields,
        long retention,
        @JsonInclude(Include.NON_NULL) @Nullable Long gap,
        @JsonInclude(Include.NON_NULL) @Nullable Join join,
        @JsonInclude(Include.NON_NULL) @Nullable String mapKey,
        @JsonInclude(Include.NON_NULL) @Nullable Boolean sliced) {

    /** In milliseconds, or in the calendar's unit. The slide is 0 if it is not known. */
    public record Window(
            long size,
            long slide,
            @JsonInclude(Include.NON_NULL) @Nullable Calendar calendar) {

        public static Window of(Windows windows) {
            return new Window(
                    windows.size(),
                    windows.slide(),
                    windows.scale() instanceof TimeScale.Calendar days
                            ? new Calendar(days.zone(), days.unit().name())
                            : null);
        }

        TimeScale scale() {
            return calendar == null
                    ? TimeScale.MILLIS
                    : new TimeScale.Calendar(calendar.zone(), ChronoUnit.valueOf(calendar.unit()));
        }

        boolean has(long start, long end) {
            long tick = scale().tickOf(start);
            return scale().startOf(tick) == start
                    && scale().startOf(tick + size) == end
                    && (slide == 0 || tick % slide == 0);
        }

        /** The end of the latest window that holds a time. */
        long lastEnd(long time) {
            return scale().startOf(Math.floorDiv(scale().tickOf(time), slide) * slide + size);
        }
    }

    /** The unit is the name of a {@link ChronoUnit}. */
    public record Calendar(ZoneId zone, String unit) {}

    /** The interval is in milliseconds. */
    public record Join(long within, List<Side> sides) {}

    /**
     * One of a join's inputs.
     *
     * @param outer whether its tuples that find no partner get a call
     * @param unique whether it has at most one tuple for a key
     */
    public record Side(String input, String type, boolean outer, boolean unique) {}

    /**
     * How one input's tuples are stored.
     *
     * @param keys what its {@code State} is keyed by, which may differ between the ways that lead to it; empty if it
     *     takes none
     * @param handler the name that its business keys are stored under; null if it has none, as is {@code businessKey}
     */
    public record Input(
            List<String> keys,
            @Nullable String handler,
            @Nullable String businessKey) {}

    /** With fixed windows that have a pane each. */
    BoltShape with(Window other) {
        return new BoltShape(other, inputs, streams, fields, retention, null, null, null, null);
    }

    boolean hasPanes() {
        return window != null || gap != null || join != null;
    }

    /** That of the rows which its handlers' tuples change, a {@code StateMap} aside. */
    Kind kind() {
        if (window != null) {
            return sliced == null ? Kind.PANE : Kind.SLICES;
        }
        return gap != null ? Kind.SESSIONS : join != null ? Kind.JOIN : Kind.VALUE;
    }

    /** The event time by which all that it makes of a tuple with this time has closed, if no later tuple adds to it. */
    long closedBy(long time) {
        if (window != null) {
            return window.lastEnd(time);
        }
        return time + (gap != null ? gap : join != null ? join.within() + 1 : 0);
    }

    /** Its windows or its join in words. */
    String timing() {
        if (window != null) {
            return TimeLabels.windows(
                    window.size(), window.slide() == 0 ? window.size() : window.slide(), window.scale());
        }
        return gap != null ? TimeLabels.sessions(gap) : join != null ? TimeLabels.join(join.within()) : "";
    }
}
