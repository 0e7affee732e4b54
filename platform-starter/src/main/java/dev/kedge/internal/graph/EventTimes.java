package dev.kedge.internal.graph;

import dev.kedge.NonRetryableException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * How a field's values are read as event times.
 *
 * @param unit that of a number
 * @param implausible hears the epoch milliseconds of each time that is not {@linkplain #isPlausible plausible}
 */
public record EventTimes(TimeUnit unit, LongConsumer implausible) {

    static final EventTimes MILLIS = new EventTimes(TimeUnit.MILLISECONDS, millis -> {});

    static final String TYPES =
            "an Instant, OffsetDateTime, ZonedDateTime, Date or long (epoch milliseconds), or another"
                    + " number whose eventTimeUnit is given";

    private static final long EARLIEST = Instant.parse("1971-01-01T00:00:00Z").toEpochMilli();
    private static final long LATEST = Instant.parse("2200-01-01T00:00:00Z").toEpochMilli();

    private static final List<Class<?>> MOMENTS =
            List.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class, Date.class);
    private static final List<Class<?>> NUMBERS =
            List.of(Object.class, Long.class, long.class, Double.class, double.class, BigDecimal.class);

    static boolean isMoment(Class<?> type) {
        return MOMENTS.stream().anyMatch(moment -> moment.isAssignableFrom(type));
    }

    static boolean canHold(Class<?> type, TimeUnit unit) {
        return isMoment(type)
                || NUMBERS.contains(type)
                || ((type == int.class || type == Integer.class) && fitsInt(unit));
    }

    private static boolean fitsInt(TimeUnit unit) {
        return unit.compareTo(TimeUnit.SECONDS) >= 0;
    }

    /** A time of the present that is read in a unit a thousand times too small or too large is not. */
    public static boolean isPlausible(long millis) {
        return millis >= EARLIEST && millis < LATEST;
    }

    /** Epoch milliseconds. A record whose field holds no time can never be processed, so that is fatal. */
    public static long toMillis(Fields.Field field, @Nullable Object time) {
        long millis;
        try {
            millis = field.times().millisOf(field.name(), time);
        } catch (ArithmeticException e) {
            throw new NonRetryableException("The event time '" + field.name() + "' is out of range", e);
        }
        if (!isPlausible(millis)) {
            field.times().implausible().accept(millis);
        }
        return millis;
    }

    @SuppressWarnings("JavaUtilDate") // Applications' own types may use it.
    private long millisOf(String field, @Nullable Object time) {
        if (time instanceof Instant instant) {
            return instant.toEpochMilli();
        }
        if (time instanceof Long || (time instanceof Integer && fitsInt(unit))) {
            long count = ((Number) time).longValue();
            long millisEach = unit.toMillis(1);
            return millisEach == 0 ? unit.toMillis(count) : Math.multiplyExact(count, millisEach);
        }
        if (time instanceof OffsetDateTime offset) {
            return offset.toInstant().toEpochMilli();
        }
        if (time instanceof ZonedDateTime zoned) {
            return zoned.toInstant().toEpochMilli();
        }
        if (time instanceof Date date) {
            return date.getTime();
        }
        if (time instanceof Double || time instanceof BigDecimal) {
            return millisOfFraction((Number) time);
        }
        throw new NonRetryableException("The event time '%s' is %s"
                .formatted(
                        field, time == null ? "missing" : "a " + time.getClass().getName() + ", not " + TYPES));
    }

    /** By its decimal digits, since as a double 1.001 seconds is a little less than 1,001 milliseconds. */
    private long millisOfFraction(Number time) {
        double size = Math.abs(time.doubleValue());
        if (!(size < Long.MAX_VALUE)) {
            throw new ArithmeticException(time.toString());
        }
        return size < Float.MIN_NORMAL
                ? 0
                : new BigDecimal(time.toString())
                        .multiply(BigDecimal.valueOf(unit.toNanos(1), 6))
                        .toBigInteger()
                        .longValueExact();
    }
}
