package dev.kedge.internal.codec.json;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.type.ArrayType;

/**
 * Refuses the changes of value that Jackson's own deserializers make and have no switch for, such as 200 to the byte
 * -56, 2 to true, or 1e999 to infinity. A deserializer of the application's is left alone.
 */
final class ExactScalars extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;

    private static final Set<Class<?>> WHOLE =
            Set.of(Byte.class, Short.class, Integer.class, Long.class, BigInteger.class);
    private static final Set<Class<?>> OTHER_PLAIN =
            Set.of(Float.class, Double.class, BigDecimal.class, Boolean.class, Character.class);
    private static final int MAX_DIGITS = 1000;

    private final boolean stored;
    private final boolean readsPoints;

    /**
     * @param stored whether it reads stored values, for which what is read and what is refused must never change
     * @param readsPoints whether it reads 10.0 as 10, and refuses 10.5. Jackson's switch takes both or neither
     */
    ExactScalars(boolean stored, boolean readsPoints) {
        this.stored = stored;
        this.readsPoints = readsPoints;
    }

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(bean.getBeanClass());
        boolean checked = WHOLE.contains(type) || OTHER_PLAIN.contains(type);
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

    static boolean isJacksons(ValueDeserializer<?> deserializer) {
        return deserializer.getClass().getName().startsWith("tools.jackson.");
    }

    private void check(JsonParser in, Class<?> type, DeserializationContext context) {
        String change = in.hasToken(JsonToken.VALUE_STRING) ? changeToText(in, type) : changeToNumber(in, type);
        if (change != null) {
            throw context.weirdStringException(in.getString(), type, change);
        }
    }

    private @Nullable String changeToText(JsonParser in, Class<?> type) {
        String text = in.getString().trim();
        if (stored && text.equals("null")) {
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

    private @Nullable String changeToNumber(JsonParser in, Class<?> type) {
        if (in.hasToken(JsonToken.VALUE_NUMBER_INT)) {
            // Jackson reads a number as a character's code, which a single digit is hardly meant to be.
            if (type == Character.class && (stored || in.getString().length() == 1)) {
                return "a number is not a character";
            }
            if (type == Boolean.class) {
                return in.getString().equals("0") || in.getString().equals("1")
                        ? null
                        : "only 0 and 1 stand for a boolean";
            }
            return type == Byte.class || type == Double.class || type == Float.class
                    ? changeToNumber(in.getString(), type)
                    : null;
        }
        if (!in.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
            return null;
        }
        if (type == Double.class) {
            double value = in.getDoubleValue();
            return value != 0 && Double.isFinite(value) ? null : changeToNumber(in.getString(), type);
        }
        return type == Float.class || type == Byte.class ? changeToNumber(in.getString(), type) : null;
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

    private static long wholeOf(JsonParser in, Class<?> type, DeserializationContext context) {
        BigDecimal number = in.getDecimalValue().stripTrailingZeros();
        if (number.scale() > 0) {
            throw context.weirdNumberException(number, type, "it has a fraction");
        }
        // Past this a writer that holds numbers as doubles may already have rounded it.
        if (Math.abs(number.doubleValue()) >= 0x1p53) {
            throw context.weirdNumberException(number, type, "it is out of range for a floating-point notation");
        }
        return number.longValue();
    }

    private final class Scalar extends DelegatingDeserializer {

        private final Class<?> type;
        private final boolean whole;

        Scalar(ValueDeserializer<?> delegate, Class<?> type) {
            super(delegate);
            this.type = type;
            this.whole = readsPoints && WHOLE.contains(type);
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> delegate) {
            return new Scalar(delegate, type);
        }

        @Override
        public Object deserialize(JsonParser in, DeserializationContext context) {
            if (whole && in.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
                return wholeNumber(in, context);
            }
            check(in, type, context);
            return _delegatee.deserialize(in, context);
        }

        private Object wholeNumber(JsonParser in, DeserializationContext context) {
            try (JsonParser digits =
                    context.treeAsTokens(context.getNodeFactory().numberNode(wholeOf(in, type, context)))) {
                if (!digits.hasCurrentToken()) {
                    digits.nextToken();
                }
                return deserialize(digits, context);
            }
        }
    }

    private final class PrimitiveArray extends DelegatingDeserializer {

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
                    if (token == JsonToken.VALUE_NUMBER_FLOAT
                            && readsPoints
                            && !stored
                            && (element == Long.class || element == Integer.class)) {
                        wholeOf(in, element, context);
                        // The array's deserializer then asks the parser for a long or an int, which it converts.
                        return JsonToken.VALUE_NUMBER_INT;
                    }
                    if (token == JsonToken.VALUE_NUMBER_FLOAT
                            && WHOLE.contains(element)
                            && !context.isEnabled(DeserializationFeature.ACCEPT_FLOAT_AS_INT)) {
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
