package dev.kedge.internal.state;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/** Counts time in ticks, which are milliseconds, or the days, weeks or months of a time zone. */
public interface TimeScale {

    TimeScale MILLIS = new Millis();

    /** The tick that holds a time. */
    long tickOf(long time);

    long startOf(long tick);

    record Millis() implements TimeScale {

        @Override
        public long tickOf(long time) {
            return time;
        }

        @Override
        public long startOf(long tick) {
            return tick;
        }
    }

    /** Tick 0 is the first of its unit that starts in 1970. */
    record Calendar(ZoneId zone, ChronoUnit unit) implements TimeScale {
        private static final LocalDate FIRST_MONDAY = LocalDate.of(1970, 1, 5);

        @Override
        public long tickOf(long time) {
            // The count is rounded toward the origin, and where clocks go back past midnight the date does too.
            long tick = unit.between(origin(), LocalDate.ofInstant(Instant.ofEpochMilli(time), zone)) - 1;
            while (startOf(tick + 1) <= time) {
                tick++;
            }
            return tick;
        }

        @Override
        public long startOf(long tick) {
            return origin().plus(tick, unit).atStartOfDay(zone).toInstant().toEpochMilli();
        }

        private LocalDate origin() {
            return unit == ChronoUnit.WEEKS ? FIRST_MONDAY : LocalDate.EPOCH;
        }
    }
}
