package dev.kedge.internal.engine;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The event times of a partition's {@linkplain Progress#isFutureDated future-dated} records, which count once the clock
 * has passed them. Only a few are kept, most densely near the present, so that a clock that is a day ahead does not hide
 * one that is seconds ahead. A time that is left out is covered by a later one: its credit comes late, never early.
 *
 * @param times distinct, in ascending order
 */
public record FutureTimes(List<Long> times) {

    public static final FutureTimes EMPTY = new FutureTimes(List.of());

    private static final int MOST = 8;

    public FutureTimes {
        times = List.copyOf(times);
    }

    /** With a record's event time, if that is future-dated. */
    public FutureTimes with(long eventTime, long now) {
        return Progress.isFutureDated(eventTime, now) ? add(eventTime, now) : this;
    }

    public FutureTimes withAll(FutureTimes others, long now) {
        FutureTimes all = this;
        for (long time : others.times) {
            all = all.add(time, now);
        }
        return all;
    }

    private FutureTimes add(long eventTime, long now) {
        int place = Collections.binarySearch(times, eventTime);
        if (place >= 0) {
            return this;
        }
        List<Long> more = new ArrayList<>(times);
        more.add(-place - 1, eventTime);
        if (more.size() > MOST) {
            more.remove(bestCovered(more, now));
        }
        return new FutureTimes(more);
    }

    /** The index of the time whose successor is nearest to it, for their distance from the present. */
    private static int bestCovered(List<Long> times, long now) {
        int best = 0;
        double leastGap = Double.MAX_VALUE;
        for (int i = 0; i + 1 < times.size(); i++) {
            double from = (double) times.get(i) - (double) now;
            double to = (double) times.get(i + 1) - (double) now;
            double gap = (to - from) / Math.max(Math.abs(from), Math.abs(to));
            if (gap < leastGap) {
                best = i;
                leastGap = gap;
            }
        }
        return best;
    }

    /** Without the times that the partition's event time has reached anyway. */
    public FutureTimes after(long eventTime) {
        return times.isEmpty() || times.get(0) > eventTime
                ? this
                : new FutureTimes(
                        times.stream().filter(time -> time > eventTime).toList());
    }

    /** The newest that the clock has passed, or {@link Progress#NONE}. */
    public long newestBy(long clock) {
        return times.stream().filter(time -> time <= clock).reduce(Progress.NONE, Math::max);
    }
}
