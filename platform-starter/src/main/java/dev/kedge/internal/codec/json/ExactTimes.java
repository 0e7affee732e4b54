package dev.kedge.internal.codec.json;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Date;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.node.StringNode;

/**
 * Refuses a time that Jackson would cut short or read in the wrong unit, and in a record reads SQL's space for ISO
 * 8601's {@code T}. A deserializer or date pattern of the application's is left alone.
 */
final class ExactTimes extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;

    private static final Set<Class<?>> TYPES = Set.of(
            LocalDate.class,
            LocalDateTime.class,
            Instant.class,
            Duration.class,
            OffsetDateTime.class,
            ZonedDateTime.class);

    private static final int DATE_LENGTH = "2030-01-31".length();
    private static final Pattern MIDNIGHT = Pattern.compile("[^T]*T00:00(:00(\\.0*)?)?Z?\\s*");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d*)?");

    /** In epoch seconds. As milliseconds it is in 1973. */
    private static final long YEAR_5138 = 100_000_000_000L;

    /** From here on, a number counts nanoseconds if it is a time of our age at all. */
    private static final double NANOS = 1e17;

    private static final int LAST_YEAR = 9999;

    private final boolean stored;

    /** @param stored whether it reads stored values, for which what is read and what is refused must never change */
    ExactTimes(boolean stored) {
        this.stored = stored;
    }

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
        Class<?> type = bean.getBeanClass();
        boolean checked = TYPES.contains(type) || (!stored && Date.class.isAssignableFrom(type));
        return checked && ExactScalars.isJacksons(deserializer) ? new Time(deserializer, type, stored) : deserializer;
    }

    private static final class Time extends DelegatingDeserializer {

        private final Class<?> type;
        private final boolean stored;
        private final boolean takesSpace;

        Time(ValueDeserializer<?> delegate, Class<?> type, boolean stored) {
            super(delegate);
            this.type = type;
            this.stored = stored;
            this.takesSpace = !stored && TemporalAccessor.class.isAssignableFrom(type);
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> delegate) {
            return new Time(delegate, type, stored);
        }

        @Override
        public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
            Time contextual = (Time) super.createContextual(context, property);
            return findFormatOverrides(context, property, type).hasPattern() ? contextual.getDelegatee() : contextual;
        }

        @Override
        public Object deserialize(JsonParser in, DeserializationContext context) {
            if (in.hasToken(JsonToken.VALUE_STRING)) {
                String text = in.getString();
                if (takesSpace && hasSpaceForT(text)) {
                    return withT(text, context);
                }
                refuse(lossIn(text), in, context);
                if (text.indexOf('-', 1) > 0 || !NUMBER.matcher(text).matches()) {
                    return _delegatee.deserialize(in, context);
                }
            } else if (!in.currentToken().isNumeric()) {
                return _delegatee.deserialize(in, context);
            }
            return fromNumber(in, context);
        }

        private static boolean hasSpaceForT(String text) {
            return text.length() > DATE_LENGTH + 1
                    && text.charAt(DATE_LENGTH) == ' '
                    && Character.isDigit(text.charAt(DATE_LENGTH + 1));
        }

        /** Unlike an Instant, an OffsetDateTime takes PostgreSQL's offsets of hours alone. */
        private Object withT(String text, DeserializationContext context) {
            StringNode iso = StringNode.valueOf(text.substring(0, DATE_LENGTH) + 'T' + text.substring(DATE_LENGTH + 1));
            return type == Instant.class
                    ? context.readTreeAsValue(iso, OffsetDateTime.class).toInstant()
                    : context.readTreeAsValue(iso, type);
        }

        private @Nullable String lossIn(String text) {
            if (type == LocalDate.class && text.indexOf('T') >= 0) {
                return stored || !MIDNIGHT.matcher(text).matches() ? "its time of day would be lost" : null;
            }
            return type == LocalDateTime.class && text.endsWith("Z")
                    ? "its time zone would be lost. Take an Instant or an OffsetDateTime"
                    : null;
        }

        private Object fromNumber(JsonParser in, DeserializationContext context) {
            boolean pointed = in.hasToken(JsonToken.VALUE_NUMBER_FLOAT);
            double size = Math.abs(
                    in.hasToken(JsonToken.VALUE_NUMBER_INT)
                            ? in.getValueAsDouble()
                            : Double.parseDouble(in.getString()));
            if (pointed && size > Long.MAX_VALUE) {
                refuse("it is out of range", in, context);
            }
            if (!stored && size >= NANOS && !isExtreme(size) && type != Duration.class) {
                refuse(wrongUnit(size), in, context);
            }
            Object value = _delegatee.deserialize(in, context);
            long seconds = secondsOf(value);
            boolean wrong = stored
                    ? seconds >= YEAR_5138 && in.getString().matches("\\d+")
                    : Math.abs(seconds) >= YEAR_5138 && !isExtreme(size) && !isInLastYear(seconds);
            if (wrong) {
                refuse(wrongUnit(size), in, context);
            }
            if (!stored
                    && value instanceof LocalDate date
                    && date.getYear() > LAST_YEAR
                    && !date.equals(LocalDate.MAX)) {
                refuse("it would be read as days since 1970, in the year " + date.getYear(), in, context);
            }
            return value;
        }

        @SuppressWarnings("JavaUtilDate") // Applications' own types may use it.
        private static long secondsOf(@Nullable Object value) {
            if (value instanceof TemporalAccessor time && time.isSupported(ChronoField.INSTANT_SECONDS)) {
                return time.getLong(ChronoField.INSTANT_SECONDS);
            }
            return value instanceof Date date ? date.getTime() / 1000 : 0;
        }

        /** Writers say "never" with the ends of an Instant's or a long's range, or with the year 9999. */
        private static boolean isExtreme(double size) {
            return size >= Long.MAX_VALUE || Math.abs(size / (double) Instant.MAX.getEpochSecond() - 1) < 1e-5;
        }

        private static boolean isInLastYear(long seconds) {
            long days = seconds / Duration.ofDays(1).toSeconds();
            return days >= LocalDate.of(LAST_YEAR, 1, 1).toEpochDay()
                    && days <= LocalDate.of(LAST_YEAR + 1, 1, 1).toEpochDay();
        }

        private static String wrongUnit(double size) {
            if (size < 1000.0 * YEAR_5138) {
                return "it looks like epoch milliseconds, and would be read as seconds. Write ISO 8601, or write it"
                        + " without a point and set spring.jackson.datatype.datetime.read-date-timestamps-as-nanoseconds=false";
            }
            return "it looks like epoch %s, which Jackson does not read. Write ISO 8601, or take a long"
                    .formatted(size < NANOS ? "microseconds" : "nanoseconds");
        }

        private void refuse(@Nullable String change, JsonParser in, DeserializationContext context) {
            if (change != null) {
                throw context.weirdStringException(in.getString(), type, change);
            }
        }
    }
}
