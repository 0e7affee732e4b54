package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import java.time.Duration;
import java.time.Instant;

/** Times as they are stored. One that is millions of years away is cut short, so that sums cannot overflow. */
public final class Times {

    static final long FARTHEST = Long.MAX_VALUE / 4;

    private static final Instant LAST = Instant.ofEpochMilli(FARTHEST);
    private static final Instant FIRST = Instant.ofEpochMilli(-FARTHEST);
    private static final Duration LONGEST = Duration.ofMillis(FARTHEST);

    private Times() {}

    static long millis(Instant time) {
        if (time.isAfter(LAST)) {
            return FARTHEST;
        }
        return time.isBefore(FIRST) ? -FARTHEST : time.toEpochMilli();
    }

    public static long millis(Duration length) {
        return length.compareTo(LONGEST) > 0 ? FARTHEST : length.toMillis();
    }

    /** Refuses an event time that would have to be cut short. */
    static long near(long time) {
        if (time > FARTHEST || time < -FARTHEST) {
            throw new NonRetryableException("The event time " + time + " ms is too far from the epoch for a window");
        }
        return time;
    }
}
