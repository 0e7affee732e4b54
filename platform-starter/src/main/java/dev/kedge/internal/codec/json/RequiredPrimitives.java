package dev.kedge.internal.codec.json;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.BeanDeserializerBuilder;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.bean.BeanDeserializer;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.BeanPropertyDefinition;

/**
 * Refuses a JavaBean in which an absent primitive would pass for zero or false. Jackson checks this only for a
 * constructor's parameters. A property that the bean itself initializes to something else is optional.
 */
final class RequiredPrimitives extends ValueDeserializerModifier {

    static final String ABSENT = "a primitive is absent or null; use a wrapper type if it is optional";

    private static final long serialVersionUID = 1L;

    /** Names the context attribute that holds which primitives of the innermost bean have been set. */
    private static final Object SEEN = new Object();

    @Override
    public BeanDeserializerBuilder updateBuilder(
            DeserializationConfig config, BeanDescription.Supplier bean, BeanDeserializerBuilder builder) {
        if (builder.getBuildMethod() != null
                || !builder.getValueInstantiator().canCreateUsingDefault()
                || builder.getValueInstantiator().canCreateFromObjectWith()) {
            return builder;
        }
        int index = 0;
        for (BeanPropertyDefinition definition : bean.get().findProperties()) {
            SettableBeanProperty property = builder.findProperty(definition.getFullName());
            AnnotatedMember accessor = definition.getAccessor();
            if (property != null && accessor != null && accessor.getRawType().isPrimitive()) {
                accessor.fixAccess(true);
                builder.addOrReplaceProperty(new Noted(property, index++, accessor), true);
            }
        }
        return builder;
    }

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
        List<Noted> primitives = new ArrayList<>();
        if (deserializer instanceof BeanDeserializer properties) {
            properties.properties().forEachRemaining(property -> {
                if (property instanceof Noted noted) {
                    primitives.add(noted);
                }
            });
        }
        return primitives.isEmpty() ? deserializer : new Checked(deserializer, primitives);
    }

    private static final class Noted extends SettableBeanProperty.Delegating {

        private final int index;
        private final AnnotatedMember accessor;

        Noted(SettableBeanProperty property, int index, AnnotatedMember accessor) {
            super(property);
            this.index = index;
            this.accessor = accessor;
        }

        @Override
        protected SettableBeanProperty withDelegate(SettableBeanProperty property) {
            return new Noted(property, index, accessor);
        }

        @Override
        public void deserializeAndSet(JsonParser in, DeserializationContext context, Object bean) {
            super.deserializeAndSet(in, context, bean);
            if (context.getAttribute(SEEN) instanceof BitSet seen) {
                seen.set(index);
            }
        }

        boolean isZeroIn(Object bean) {
            return Array.get(Array.newInstance(accessor.getRawType(), 1), 0).equals(accessor.getValue(bean));
        }
    }

    private static final class Checked extends DelegatingDeserializer {

        private final List<Noted> primitives;

        Checked(ValueDeserializer<?> delegate, List<Noted> primitives) {
            super(delegate);
            this.primitives = primitives;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> delegate) {
            return new Checked(delegate, primitives);
        }

        @Override
        public Object deserialize(JsonParser in, DeserializationContext context) {
            if (in.currentToken().isScalarValue()) {
                return _delegatee.deserialize(in, context);
            }
            Object outer = context.getAttribute(SEEN);
            BitSet seen = new BitSet();
            context.setAttribute(SEEN, seen);
            Object bean = _delegatee.deserialize(in, context);
            context.setAttribute(SEEN, outer);
            for (Noted primitive : primitives) {
                if (bean != null && !seen.get(primitive.index) && primitive.isZeroIn(bean)) {
                    throw MismatchedInputException.from(in, bean.getClass(), ABSENT)
                            .prependPath(bean, primitive.getName());
                }
            }
            return bean;
        }
    }
}
