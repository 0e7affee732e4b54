package dev.kedge.internal.codec.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.deser.BeanDeserializerBuilder;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.ValueDeserializerModifier;

/** Notes the names that Jackson reads for each class, as it makes their deserializers. It changes none. Thread-safe. */
final class KnownFields extends ValueDeserializerModifier {

    private static final long serialVersionUID = 1L;

    private final transient Map<Class<?>, Names> byClass = new ConcurrentHashMap<>();

    /** @param hasTypeId whether its JSON has one more name, which says its class */
    record Names(SortedSet<String> all, boolean hasTypeId) {}

    /** Empty for a class that is not read by a fixed set of names. */
    Optional<Names> of(Class<?> type) {
        return Optional.ofNullable(byClass.get(type));
    }

    @Override
    public BeanDeserializerBuilder updateBuilder(
            DeserializationConfig config, BeanDescription.Supplier bean, BeanDeserializerBuilder builder) {
        AnnotationIntrospector annotations = config.getAnnotationIntrospector();
        boolean anyCase = config.isEnabled(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
                || ignoresCase(annotations.findFormat(config, bean.getClassInfo()))
                || ignoresCase(config.getDefaultPropertyFormat(bean.getBeanClass()));
        SortedSet<String> names = anyCase ? new TreeSet<>(String.CASE_INSENSITIVE_ORDER) : new TreeSet<>();
        boolean open = builder.getAnySetter() != null
                || builder.getValueInstantiator().canCreateUsingDelegate()
                || config.isEnabled(DeserializationFeature.UNWRAP_ROOT_VALUE);
        for (SettableBeanProperty property : (Iterable<SettableBeanProperty>) builder::getProperties) {
            names.add(property.getName());
            property.findAliases(config).forEach(alias -> names.add(alias.getSimpleName()));
            open |= property.getMember() != null
                    && annotations.findUnwrappingNameTransformer(config, property.getMember()) != null;
        }
        if (!open && !names.isEmpty()) {
            byClass.put(
                    builder.getBuildMethod() == null
                            ? bean.getBeanClass()
                            : builder.getBuildMethod().getRawReturnType(),
                    new Names(names, annotations.findPolymorphicTypeInfo(config, bean.getClassInfo()) != null));
        }
        return builder;
    }

    private static boolean ignoresCase(JsonFormat.@Nullable Value format) {
        return format != null
                && Boolean.TRUE.equals(format.getFeature(JsonFormat.Feature.ACCEPT_CASE_INSENSITIVE_PROPERTIES));
    }
}
