package dev.kedge.internal.codec.json;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.kedge.internal.spi.Warnings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.PropertyNamingStrategy;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.DeserializationProblemHandler;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.ClassIntrospector;
import tools.jackson.databind.util.NameTransformer;
import tools.jackson.databind.util.TokenBuffer;

/**
 * Reads a stored property under its name in Java, and under the name that any of Jackson's naming strategies gives it.
 * Aliases would not do, since a value may hold a property under two names.
 */
final class AnySpelling extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;

    private static final List<PropertyNamingStrategy> STRATEGIES = List.of(
            PropertyNamingStrategies.LOWER_CAMEL_CASE,
            PropertyNamingStrategies.UPPER_CAMEL_CASE,
            PropertyNamingStrategies.SNAKE_CASE,
            PropertyNamingStrategies.UPPER_SNAKE_CASE,
            PropertyNamingStrategies.KEBAB_CASE,
            PropertyNamingStrategies.LOWER_DOT_CASE,
            PropertyNamingStrategies.LOWER_CASE);

    private final transient Warnings warnings;

    AnySpelling(Warnings warnings) {
        this.warnings = warnings;
    }

    /** The name by which a property is read, and the one that it has in Java. */
    private record Names(String own, String plain) {}

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
        // The names in what a delegating creator takes may be data.
        if (!(deserializer instanceof BeanDeserializerBase base)
                || base.getValueInstantiator().canCreateUsingDelegate()) {
            return deserializer;
        }
        List<BeanPropertyDefinition> properties = bean.get().findProperties();
        boolean takesAny = bean.get().findAnySetterAccessor() != null;
        Map<String, Names> names = new HashMap<>();
        addNames(config, properties, NameTransformer.NOP, takesAny, names);
        JsonIgnoreProperties.Value ignorals =
                config.getDefaultPropertyIgnorals(bean.getBeanClass(), bean.getClassInfo());
        boolean sharesObject = takesAny || properties.stream().anyMatch(AnySpelling::isUnwrapped);
        boolean hidesUnknown = sharesObject
                || (ignorals != null && ignorals.getIgnoreUnknown())
                || config.getProblemHandlers().next() != null;
        String root = bean.getBeanClass().getSimpleName();
        return new Renaming(
                deserializer, names, FieldNames.ignoredBy(bean.get(), config), root, hidesUnknown, !sharesObject);
    }

    private static void addNames(
            DeserializationConfig config,
            List<BeanPropertyDefinition> properties,
            NameTransformer prefix,
            boolean takesAny,
            Map<String, Names> names) {
        for (BeanPropertyDefinition property : properties) {
            if (isUnwrapped(property)) {
                NameTransformer inner = config.getAnnotationIntrospector()
                        .findUnwrappingNameTransformer(config, property.getPrimaryMember());
                if (inner != null) {
                    addNames(
                            config,
                            propertiesOf(property.getPrimaryType(), config),
                            NameTransformer.chainedTransformer(prefix, inner),
                            takesAny,
                            names);
                }
            }
            String own = prefix.transform(property.getName());
            Names both = new Names(own, prefix.transform(property.getInternalName()));
            names.put(own, both);
            names.putIfAbsent(both.plain(), both);
            for (PropertyName alias : property.findAliases()) {
                names.putIfAbsent(alias.getSimpleName(), new Names(own, alias.getSimpleName()));
            }
            for (PropertyNamingStrategy strategy : STRATEGIES) {
                String spelling = prefix.transform(strategy.nameForField(config, null, property.getInternalName()));
                if (!takesAny || !spelling.equalsIgnoreCase(own)) {
                    names.putIfAbsent(spelling, both);
                }
            }
        }
    }

    private static List<BeanPropertyDefinition> propertiesOf(JavaType type, DeserializationConfig config) {
        ClassIntrospector introspector = config.classIntrospectorInstance().forOperation(config);
        return introspector
                .introspectForDeserialization(type, introspector.introspectClassAnnotations(type))
                .findProperties();
    }

    private static boolean isUnwrapped(BeanPropertyDefinition property) {
        AnnotatedMember member = property.getPrimaryMember();
        return member != null && member.hasAnnotation(JsonUnwrapped.class);
    }

    /** Buffers each object, so it stands aside where the reader will fail on an unknown name. */
    private final class Renaming extends DelegatingDeserializer {

        private final Map<String, Names> names;
        private final Set<String> ignored;
        private final String root;
        private final boolean hidesUnknown;

        /** Whether all members of the object are meant for this class's own properties. */
        private final boolean exclusive;

        Renaming(
                ValueDeserializer<?> bean,
                Map<String, Names> names,
                Set<String> ignored,
                String root,
                boolean hidesUnknown,
                boolean exclusive) {
            super(bean);
            this.names = names;
            this.ignored = ignored;
            this.root = root;
            this.hidesUnknown = hidesUnknown;
            this.exclusive = exclusive;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> bean) {
            return new Renaming(bean, names, ignored, root, hidesUnknown, exclusive);
        }

        /** The enclosing object has renamed its members. */
        @Override
        public ValueDeserializer<Object> unwrappingDeserializer(DeserializationContext context, NameTransformer by) {
            ValueDeserializer<Object> unwrapping = uncheckedDelegate().unwrappingDeserializer(context, by);
            return unwrapping == _delegatee ? this : unwrapping;
        }

        @SuppressWarnings("unchecked")
        private ValueDeserializer<Object> uncheckedDelegate() {
            return (ValueDeserializer<Object>) _delegatee;
        }

        @Override
        public Object deserialize(JsonParser in, DeserializationContext context) {
            boolean inObject = in.hasToken(JsonToken.START_OBJECT) || in.hasToken(JsonToken.PROPERTY_NAME);
            if (!inObject || (!hidesUnknown && context.isEnabled(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES))) {
                return super.deserialize(in, context);
            }
            Set<String> present = new HashSet<>();
            TokenBuffer stored = context.bufferForInputBuffering(in);
            String name = in.hasToken(JsonToken.START_OBJECT) ? in.nextName() : in.currentName();
            stored.writeStartObject();
            for (; name != null; name = in.nextName()) {
                present.add(name);
                stored.copyCurrentStructure(in);
            }
            stored.writeEndObject();
            JsonParser members = stored.asParserOnFirstToken(context);
            if (present.equals(Set.of(root)) && !names.containsKey(root)) {
                // It was stored under WRAP_ROOT_VALUE.
                members.nextName();
                members.nextToken();
                return deserialize(members, context);
            }
            if (context.getAttribute(UnreadFields.class) instanceof UnreadFields unread) {
                present.stream()
                        .filter(each -> isUnread(each, present))
                        .forEach(each -> unread.add(handledType(), each));
            } else if (exclusive
                    && !present.isEmpty()
                    && !names.isEmpty()
                    && present.stream().noneMatch(names::containsKey)) {
                warnings.add(("A stored %s has none of the properties of that class, so they were read as null or zero."
                                + " If a naming strategy of the application's own was dropped, put it back.")
                        .formatted(handledType().getName()));
            }
            return super.deserialize(renamed(members, present, context), context);
        }

        /** Under a naming strategy a value holds a property twice, and one of its names is enough. */
        private boolean isUnread(String name, Set<String> present) {
            return !names.containsKey(name)
                    && ignored.stream().noneMatch(other -> LostFields.isSameName(other, name))
                    && present.stream()
                            .noneMatch(other -> names.containsKey(other) && LostFields.isSameName(other, name));
        }

        private JsonParser renamed(JsonParser members, Set<String> stored, DeserializationContext context) {
            Set<String> present = new HashSet<>(stored);
            TokenBuffer renamed = context.bufferForInputBuffering(members);
            renamed.writeStartObject();
            for (String name = members.nextName(); name != null; name = members.nextName()) {
                Names known = names.getOrDefault(name, new Names(name, name));
                String own = known.own();
                members.nextToken();
                if (own.equals(name) || present.add(own)) {
                    if (!own.equals(name) && !stored.contains(known.plain())) {
                        warnOfFormerStrategy();
                    }
                    renamed.writeName(own);
                    renamed.copyCurrentStructure(members);
                } else {
                    members.skipChildren();
                }
            }
            renamed.writeEndObject();
            return renamed.asParserOnFirstToken(context);
        }

        private void warnOfFormerStrategy() {
            warnings.add(
                    ("A %s was stored under a naming strategy that is no longer set. It was read whole, but a replica"
                                    + " of Kedge's first release that still has that strategy would zero it, so stop any.")
                            .formatted(handledType().getName()));
        }
    }

    /** The same for the constants of an enum, which the mapper may write by name or by text, in any case and style. */
    static final class OfEnums extends DeserializationProblemHandler {

        @Override
        public Object handleWeirdStringValue(DeserializationContext context, Class<?> type, String text, String why) {
            if (!type.isEnum()) {
                return NOT_HANDLED;
            }
            List<?> alike = Arrays.stream(type.getEnumConstants())
                    .filter(constant -> letters(((Enum<?>) constant).name()).equals(letters(text))
                            || letters(constant.toString()).equals(letters(text)))
                    .toList();
            return alike.size() == 1 ? alike.get(0) : NOT_HANDLED;
        }

        @Override
        public Object handleWeirdKey(DeserializationContext context, Class<?> type, String text, String why) {
            return handleWeirdStringValue(context, type, text, why);
        }

        private static String letters(String name) {
            return name.replaceAll("(?<=.)[-_.](?=.)", "").toLowerCase(Locale.ROOT);
        }
    }
}
