package dev.kedge.internal.codec.json;

import java.util.function.Consumer;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.jdk.EnumDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;

/** Warns when Jackson reads a number as the constant at that position, since its writer may count otherwise. */
final class EnumPositions extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;

    /** An attribute of the reader, under this class. */
    record Listener(Consumer<String> warnings) {}

    @Override
    public ValueDeserializer<?> modifyEnumDeserializer(
            DeserializationConfig config,
            JavaType type,
            BeanDescription.Supplier bean,
            ValueDeserializer<?> deserializer) {
        return deserializer instanceof EnumDeserializer && bean.get().findJsonValueAccessor() == null
                ? new Watched(deserializer)
                : deserializer;
    }

    private static final class Watched extends DelegatingDeserializer {

        Watched(ValueDeserializer<?> delegate) {
            super(delegate);
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> delegate) {
            return new Watched(delegate);
        }

        @Override
        @SuppressWarnings("EnumOrdinal") // That Jackson went by it is what is looked for.
        public Object deserialize(JsonParser in, DeserializationContext context) {
            Object value = _delegatee.deserialize(in, context);
            String text = in.getString();
            if (value instanceof Enum<?> constant
                    && text != null
                    && !text.isEmpty()
                    && text.charAt(0) <= '9'
                    && text.equals(String.valueOf(constant.ordinal()))
                    && context.getAttribute(Listener.class) instanceof Listener listener) {
                listener.warnings()
                        .accept("a record has a number for the enum "
                                + constant.getDeclaringClass().getSimpleName()
                                + ", which is read as a position from 0. Set"
                                + " spring.jackson.datatype.enum.fail-on-numbers-for-enums to false if its producer counts"
                                + " alike, or to true to refuse such records.");
            }
            return value;
        }
    }
}
