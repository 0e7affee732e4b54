package dev.kedge.internal.simulation;

import dev.kedge.Expired;
import dev.kedge.Pane;
import java.util.Arrays;
import java.util.List;

/**
 * One value of a stateful bolt.
 *
 * @param due the end of its window, the time of its timer if that has fired, or {@code Row.NEVER}
 * @param attempts the numbers of the attempts that went into it, in order
 */
record Tally(Long key, long due, List<Integer> attempts) {

    static Tally of(Object key, long due, Object value) {
        return new Tally(
                (Long) key,
                due,
                Arrays.stream(((String) value).split(" ")).map(Integer::valueOf).toList());
    }

    /** Of a closed pane or an expired value. */
    static Tally of(Object due) {
        if (due instanceof Expired<?, ?> expired) {
            return of(expired.key(), expired.time().toEpochMilli(), expired.value());
        }
        Pane<?, ?> pane = (Pane<?, ?>) due;
        return of(pane.key(), pane.end().toEpochMilli(), pane.value());
    }
}
