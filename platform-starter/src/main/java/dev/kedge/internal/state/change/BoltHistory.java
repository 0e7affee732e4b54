package dev.kedge.internal.state.change;

import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What the store remembers of one bolt. This is a stored format.
 *
 * @param uses the shapes that it has run in and that still matter, the last to start last
 * @param lostFields {@code <class>.<name>} for each field that held data and that some release did not read
 */
record BoltHistory(List<Use> uses, SortedSet<String> lostFields) {

    BoltHistory {
        uses = List.copyOf(uses);
        lostFields = new TreeSet<>(lostFields);
    }

    static final BoltHistory NONE = new BoltHistory(List.of(), new TreeSet<>());

    /** @param left null while this is the bolt's only shape, which then owns all that is stored */
    record Use(BoltShape shape, @Nullable Remains left) {}

    /**
     * What a shape had left in the store when it was last known to run.
     *
     * @param at the time of day then
     * @param values whether it may have left values or panes
     * @param marks whether it may have left marks
     * @param counted the event time before which its windows counted tuples, or {@link Long#MIN_VALUE}
     */
    record Remains(long at, boolean values, boolean marks, long counted) {

        boolean isAny() {
            return values || marks;
        }
    }
}
