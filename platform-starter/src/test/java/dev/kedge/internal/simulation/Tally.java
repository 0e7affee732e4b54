package dev.kedge.internal.simulation;

import dev.kedge.Expired;
import dev.kedge.Pane;
import dev.kedge.internal.state.Parts;
import java.util.Arrays;
import java.util.List;

/**
 * One value of a stateful bolt.
 *
 * @param start that of its window or session, or 0
 * @param due the end of its window, the time of its timer if that has fired, or {@code Row.NEVER}
 * @param attempts the numbers of the attempts that went into it, in order
 */
record Tally(Long key, long start, long due, List<Integer> attempts) {

    static Tally of(Object key, long start, long due, Object value) {
        return new Tally((Long) key, start, due, attemptsIn(value));
    }

    /** Of a closed pane or an expired value. */
    static Tally of(Object due) {
        if (due instanceof Expired<?, ?> expired) {
            return of(expired.key(), 0, expired.time().toEpochMilli(), expired.value());
        }
        Pane<?, ?> pane = (Pane<?, ?>) due;
        return of(pane.key(), pane.start().toEpochMilli(), pane.end().toEpochMilli(), pane.value());
    }

    /** @param value a text, or the slices of a window */
    static List<Integer> attemptsIn(Object value) {
        if (value instanceof Parts slices) {
            return ((List<?>) slices.legible())
                    .stream().flatMap(slice -> attemptsIn(slice).stream()).toList();
        }
        return Arrays.stream(((String) value).stripTrailing().split(" "))
                .map(Integer::valueOf)
                .toList();
    }

    /** The text of a value with more attempts. */
    static String append(String value, Object more) {
        return value.isEmpty() ? more.toString() : value.stripTrailing() + ' ' + more;
    }

    int last() {
        return attempts.get(attempts.size() - 1);
    }
}
