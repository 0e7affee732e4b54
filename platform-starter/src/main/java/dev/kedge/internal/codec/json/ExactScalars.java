package dev.kedge.internal.codec.json;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.type.ArrayType;

/**
 * Refuses the changes of value that Jackson's own deserializers make and have no switch for, such as 200 to the byte
 * -56, or 1e999 to infinity. A deserializer or date pattern of the application's is left alone.
 */
final class ExactScalars extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;

    private static final Set<Class<?>> WHOLE =
            Set.of(Byte.class, Short.class, Integer.class, Long.class, BigInteger.class);
    private static final Set<Class<?>> OTHER_PLAIN =
            Set.of(Float.class, Double.class, BigDecimal.class, Boolean.class, Character.class);
    private static final Set<Class<?>> TIMES = Set.of(
            LocalDate.class,
            LocalDateTime.class,
            Instant.class,
            Duration.class,
            OffsetDateTime.class,
            ZonedDateTime.class);
    private static final int MAX_DIGITS = 1000;

    /** In epoch seconds. As milliseconds it is in 1973. */
    private static final long YEAR_5138 = 100_000_000_000L;

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(bean.getBeanClass());
        boolean checked = WHOLE.contains(type) || OTHER_PLAIN.contains(type) || TIMES.contains(type);
        return checked && isJacksons(deserializer) ? new Scalar(deserializer, type) : deserializer;
    }

    @Override
    public ValueDeserializer<?> modifyArrayDeserializer(
            DeserializationConfig config,
            ArrayType type,
            BeanDescription.Supplier bean,
            ValueDeserializer<?> deserializer) {
        Class<?> element = type.getContentType().getRawClass();
        return element.isPrimitive() && isJacksons(deserializer)
                ? new PrimitiveArray(deserializer, ClassUtils.resolvePrimitiveIfNecessary(element))
                : deserializer;
    }

    private static boolean isJacksons(ValueDeserializer<?> deserializer) {
        return deserializer.getClass().getName().startsWith("tools.jackson.");
    }

    private static void check(JsonParser in, Class<?> type, DeserializationContext context) {
        String change = in.hasToken(JsonToken.VALUE_STRING) ? changeToText(in, type) : changeToNumber(in, type);
        if (change != null) {
            throw context.weirdStringException(in.getString(), type, change);
        }
    }

    private static @Nullable String changeToText(JsonParser in, Class<?> type) {
        if (type == LocalDate.class) {
            return in.getString().indexOf('T') >= 0 ? "its time of day would be lost" : null;
        }
        if (type == LocalDateTime.class) {
            return in.getString().endsWith("Z") ? "its time zone would be lost" : null;
        }
        if (TIMES.contains(type)) {
            return null;
        }
        String text = in.getString().trim();
        if (text.equals("null")) {
            return "it would become null";
        }
        boolean numeric =
                !text.isEmpty() && text.length() <= MAX_DIGITS && Character.isDigit(text.charAt(text.length() - 1));
        try {
            return numeric ? changeToNumber(text, type) : null;
        } catch (NumberFormatException e) {
            return "it is not a number";
        }
    }

    private static @Nullable String changeToNumber(JsonParser in, Class<?> type) {
        if (in.hasToken(JsonToken.VALUE_NUMBER_INT)) {
            if (type == Character.class) {
                return "a number is not a character";
            }
            return type == Byte.class || type == Double.class || type == Float.class
                    ? changeToNumber(in.getString(), type)
                    : null;
        }
        if (!in.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
            return null;
        }
        if (TIMES.contains(type)) {
            return Math.abs(Double.parseDouble(in.getString())) > Long.MAX_VALUE ? "it is out of range" : null;
        }
        if (type == Double.class) {
            double value = in.getDoubleValue();
            return value != 0 && Double.isFinite(value) ? null : changeToNumber(in.getString(), type);
        }
        return type == Float.class ? changeToNumber(in.getString(), type) : null;
    }

    /** A fraction is rounded to the nearest binary one, as its writer expects. A whole number must be held exactly. */
    private static @Nullable String changeToNumber(String text, Class<?> type) {
        if (type == Byte.class) {
            return Double.parseDouble(text) > Byte.MAX_VALUE ? "it is out of range" : null;
        }
        if (type != Double.class && type != Float.class) {
            return null;
        }
        double held = type == Float.class ? Float.parseFloat(text) : Double.parseDouble(text);
        if (Double.isInfinite(held) || (held == 0 && !text.matches("[-+]?[0.]*([eE].*)?"))) {
            return "it is out of range";
        }
        boolean rounded = Math.abs(held) >= (type == Float.class ? 0x1p24 : 0x1p53)
                && text.matches("[-+]?\\d+")
                && new BigDecimal(held).compareTo(new BigDecimal(text)) != 0;
        return rounded ? "it would be rounded" : null;
    }

    private static final class Scalar extends DelegatingDeserializer {

        private final Class<?> type;
        private final boolean whole;

        Scalar(ValueDeserializer<?> delegate, Class<?> type) {
            super(delegate);
            this.type = type;
            this.whole = WHOLE.contains(type);
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> delegate) {
            return new Scalar(delegate, type);
        }

        @Override
        public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
            Scalar contextual = (Scalar) super.createContextual(context, property);
            return findFormatOverrides(context, property, type).hasPattern() ? contextual.getDelegatee() : contextual;
        }

        @Override
        public Object deserialize(JsonParser in, DeserializationContext context) {
            if (whole && in.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
                return wholeNumber(in, context);
            }
            check(in, type, context);
            Object value = _delegatee.deserialize(in, context);
            if (isMillisTakenForSeconds(value, in)) {
                throw context.weirdStringException(
                        in.getString(),
                        type,
                        "it looks like epoch milliseconds, and would be read as seconds. Write ISO 8601, or disable"
                                + " Jackson's READ_DATE_TIMESTAMPS_AS_NANOSECONDS");
            }
            return value;
        }

        /** Such an event would wait in a window that never closes. */
        private static boolean isMillisTakenForSeconds(@Nullable Object value, JsonParser in) {
            return value instanceof TemporalAccessor time
                    && time.isSupported(ChronoField.INSTANT_SECONDS)
                    && time.getLong(ChronoField.INSTANT_SECONDS) >= YEAR_5138
                    && in.getString().matches("\\d+");
        }

        /** Some writers give every number a point, and 10.0 is 10. */
        private Object wholeNumber(JsonParser in, DeserializationContext context) {
            BigDecimal number = in.getDecimalValue().stripTrailingZeros();
            if (number.scale() > 0) {
                throw context.weirdNumberException(number, type, "it has a fraction");
            }
            // Past this a writer that holds numbers as doubles may already have rounded it.
            if (Math.abs(number.doubleValue()) >= 0x1p53) {
                throw context.weirdNumberException(number, type, "it is out of range for a floating-point notation");
            }
            try (JsonParser digits =
                    context.treeAsTokens(context.getNodeFactory().numberNode(number.longValue()))) {
                if (!digits.hasCurrentToken()) {
                    digits.nextToken();
                }
                return deserialize(digits, context);
            }
        }
    }

    private static final class PrimitiveArray extends DelegatingDeserializer {

        private final Class<?> element;

        PrimitiveArray(ValueDeserializer<?> delegate, Class<?> element) {
            super(delegate);
            this.element = element;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> delegate) {
            return new PrimitiveArray(delegate, element);
        }

        @Override
        public Object deserialize(JsonParser in, DeserializationContext context) {
            JsonParser checking = new JsonParserDelegate(in) {
                @Override
                public JsonToken nextToken() {
                    JsonToken token = in.nextToken();
                    if (token == JsonToken.VALUE_NUMBER_FLOAT && WHOLE.contains(element)) {
                        throw context.weirdStringException(in.getString(), element, "it is not a whole number");
                    }
                    check(in, element, context);
                    return token;
                }
            };
            return _delegatee.deserialize(checking, context);
        }
    }
}
