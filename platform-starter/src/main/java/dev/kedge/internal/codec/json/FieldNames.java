package dev.kedge.internal.codec.json;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.kedge.internal.codec.schema.ExtendedCodec;
import java.util.HashSet;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.ClassIntrospector;

/** Lists the names that a stored type's classes read or ignore, each as {@code <class>.<name>}. */
final class FieldNames {

    /** A generic class may hold an ever deeper type of itself. */
    private static final int MOST_TYPES = 200;

    private final DeserializationConfig config;
    private final EncodedJson encoded;
    private final Set<JavaType> visited = new HashSet<>();
    private final SortedSet<String> names = new TreeSet<>();

    private FieldNames(DeserializationConfig config, EncodedJson encoded) {
        this.config = config;
        this.encoded = encoded;
    }

    static SortedSet<String> of(JavaType type, DeserializationConfig config, EncodedJson encoded) {
        FieldNames found = new FieldNames(config, encoded);
        found.visit(type);
        return found.names;
    }

    /** Those that the class says to ignore. */
    static Set<String> ignoredBy(BeanDescription bean, DeserializationConfig config) {
        Set<String> ignored = new HashSet<>(bean.getIgnoredPropertyNames());
        JsonIgnoreProperties.Value named = config.getDefaultPropertyIgnorals(bean.getBeanClass(), bean.getClassInfo());
        if (named != null) {
            ignored.addAll(named.getIgnored());
        }
        return ignored;
    }

    private void visit(JavaType type) {
        if (visited.size() >= MOST_TYPES || !visited.add(type)) {
            return;
        }
        ExtendedCodec<Object> codec = encoded.codecOf(type.getRawClass());
        if (codec != null) {
            names.addAll(codec.fields(type.getRawClass()));
            return;
        }
        if (type.getContentType() != null) {
            visit(type.getContentType());
            return;
        }
        Class<?> raw = type.getRawClass();
        if (raw.isPrimitive() || raw.isEnum() || raw.getName().startsWith("java.")) {
            return;
        }
        ClassIntrospector introspector = config.classIntrospectorInstance().forOperation(config);
        BeanDescription bean =
                introspector.introspectForDeserialization(type, introspector.introspectClassAnnotations(type));
        String owner = raw.getSimpleName() + '.';
        for (BeanPropertyDefinition property : bean.findProperties()) {
            if (property.couldDeserialize()) {
                names.add(owner + property.getName());
                names.add(owner + property.getInternalName());
                property.findAliases().forEach(alias -> names.add(owner + alias.getSimpleName()));
                visit(property.getPrimaryType());
            }
        }
        ignoredBy(bean, config).forEach(name -> names.add(owner + name));
        config.getSubtypeResolver()
                .collectAndResolveSubtypesByTypeId(config, bean.getClassInfo())
                .forEach(subtype -> visit(config.constructType(subtype.getType())));
    }
}
