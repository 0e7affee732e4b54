package dev.kedge.internal.state;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A bolt's windows or join in words. */
public final class TimeLabels {

    private TimeLabels() {}

    static String kindOf(@Nullable TimeRules rules) {
        if (rules instanceof Windows windows) {
            return windows.scale() instanceof TimeScale.Calendar ? "calendar" : "window";
        }
        return rules == null ? "state" : rules instanceof Sessions ? "sessions" : "join";
    }

    public static String of(TimeRules rules) {
        if (rules instanceof Windows windows) {
            return windows(windows.size(), windows.slide(), windows.scale());
        }
        return rules instanceof Sessions sessions ? sessions(sessions.gap()) : join(((IntervalJoin) rules).within());
    }

    /** Takes ticks of the scale. */
    public static String windows(long size, long slide, TimeScale scale) {
        return "windows of " + length(size, scale) + (slide == size ? "" : " every " + length(slide, scale))
                + (scale instanceof TimeScale.Calendar calendar ? " in " + calendar.zone() : "");
    }

    public static String sessions(long gap) {
        return "sessions with a gap of " + length(gap, TimeScale.MILLIS);
    }

    public static String join(long within) {
        return "a join within " + length(within, TimeScale.MILLIS);
    }

    private static String length(long ticks, TimeScale scale) {
        if (scale instanceof TimeScale.Calendar calendar) {
            return ticks
                    + (calendar.unit() == ChronoUnit.DAYS ? "d" : calendar.unit() == ChronoUnit.WEEKS ? "w" : "mo");
        }
        return Duration.ofMillis(ticks).toString().substring("PT".length()).toLowerCase(Locale.ROOT);
    }
}
