package dev.kedge.internal.codec.json;

import com.fasterxml.jackson.annotation.JacksonAnnotation;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.kedge.Values;
import dev.kedge.internal.codec.SpringMessages;
import dev.kedge.internal.codec.schema.ExtendedCodec;
import java.io.Serializable;
import java.lang.annotation.Annotation;
import java.lang.reflect.AccessibleObject;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.messaging.Message;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.ClassIntrospector;

/** Finds what JSON loses of the values of one type, though their text stays the same: classes and orders. Thread-safe. */
final class RoundTrip {

    private static final Set<Class<?>> UNTYPED =
            Set.of(Object.class, Number.class, Serializable.class, Comparable.class);

    private static final Set<Class<?>> IMMUTABLE = Set.of(
            Boolean.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            String.class,
            BigInteger.class,
            BigDecimal.class,
            UUID.class,
            Instant.class,
            LocalDate.class,
            Duration.class);

    private static final int DEEPEST_RECORD = 4;

    /** A generic type can hold ever longer types of itself. */
    private static final int LONGEST_PATH = 300;

    private final SerializationConfig config;
    private final EncodedJson encoded;
    private final String root;
    private final Map<JavaType, List<Part>> parts = new ConcurrentHashMap<>();
    private final List<String> untyped = new ArrayList<>();
    private final Map<String, JavaType> declaredParts = new LinkedHashMap<>();
    private final boolean lossless;

    private record Part(String name, AnnotatedMember member) {}

    RoundTrip(SerializationConfig config, EncodedJson encoded, JavaType type) {
        this.config = config;
        this.encoded = encoded;
        this.root = type.getRawClass().getSimpleName();
        if (type.getContentType() != null) {
            declaredParts.put(root + "[]", type);
        }
        // A value that is itself an Object is stored with its type.
        this.lossless = !type.isJavaLangObject() && inspect(type, root, new HashSet<>());
    }

    /** The paths of the parts whose declared type does not say what to read them as. */
    List<String> untypedParts() {
        return List.copyOf(untyped);
    }

    /** The types of the parts, by their paths. An annotation may give a part another form, so those with one are left out. */
    Map<String, JavaType> declaredParts() {
        return Collections.unmodifiableMap(declaredParts);
    }

    /** Whether the declared type shows that every value comes back as it was. */
    boolean isLossless() {
        return lossless;
    }

    /** A scalar, or a record of such. An annotation may change what is stored, so a record with Jackson's is not. */
    boolean isImmutable(JavaType type, int depth) {
        Class<?> raw = ClassUtils.resolvePrimitiveIfNecessary(type.getRawClass());
        ExtendedCodec<Object> codec = encoded.codecOf(raw);
        if (codec != null) {
            return codec.isImmutable();
        }
        if (!raw.isRecord()) {
            return raw.isEnum() || IMMUTABLE.contains(raw);
        }
        List<Part> stored = partsOf(type);
        return depth < DEEPEST_RECORD
                && stored.size() == raw.getRecordComponents().length
                && !hasJacksonAnnotation(Arrays.stream(raw.getAnnotations()))
                && stored.stream()
                        .map(Part::member)
                        .allMatch(member -> !hasJacksonAnnotation(member) && isImmutable(member.getType(), depth + 1));
    }

    private static boolean hasJacksonAnnotation(AnnotatedMember member) {
        try {
            return hasJacksonAnnotation(member.annotations());
        } catch (NullPointerException none) {
            // Jackson 3.0 throws for a member without annotations, and has no way to ask first that is not deprecated.
            return false;
        }
    }

    private static boolean hasJacksonAnnotation(Stream<Annotation> annotations) {
        return annotations.anyMatch(each -> each.annotationType().isAnnotationPresent(JacksonAnnotation.class));
    }

    private boolean inspect(JavaType type, String path, Set<JavaType> seen) {
        if (UNTYPED.contains(type.getRawClass())) {
            untyped.add(path);
            return false;
        }
        if (path.length() > LONGEST_PATH) {
            return false;
        }
        ExtendedCodec<Object> codec = encoded.codecOf(type.getRawClass());
        if (codec != null || SpringMessages.isPlain(type.getRawClass())) {
            return codec != null && codec.isBuiltIn();
        }
        if (BeanUtils.isSimpleValueType(type.getRawClass()) || !seen.add(type)) {
            return true;
        }
        if (type.isContainerType() || type.isReferenceType()) {
            // Any other collection, and any map, may turn out to be a sorted one.
            return inspect(type.getContentType(), path + "[]", seen)
                    && (type.isArrayType() || type.isReferenceType() || type.hasRawClass(List.class));
        }
        if (isOfTheJdk(type.getRawClass()) || type.hasRawClass(Values.class)) {
            return false;
        }
        boolean all = type.isFinal();
        for (Part part : partsOf(type)) {
            if (!hasJacksonAnnotation(part.member())) {
                declaredParts.put(path + '.' + part.name(), part.member().getType());
            }
            all &= !part.member().hasAnnotation(JsonTypeInfo.class)
                    && inspect(part.member().getType(), path + '.' + part.name(), seen)
                    && !part.member().hasAnnotation(JsonFormat.class);
        }
        return all;
    }

    /** The stored fields. A getter without one holds nothing. */
    private List<Part> partsOf(JavaType type) {
        return parts.computeIfAbsent(type, key -> {
            try {
                return introspect(type);
            } catch (IllegalArgumentException | JacksonException notABean) {
                // It has a serializer of its own, or fails when it is written.
                return List.of();
            }
        });
    }

    private List<Part> introspect(JavaType type) {
        ClassIntrospector introspector = config.classIntrospectorInstance().forOperation(config);
        AnnotatedClass annotated = introspector.introspectClassAnnotations(type);
        Set<String> ignored = Optional.ofNullable(config.getDefaultPropertyIgnorals(type.getRawClass(), annotated))
                .map(ignorals -> ignorals.getIgnored())
                .orElse(Set.of());
        List<Part> found = new ArrayList<>();
        for (BeanPropertyDefinition property :
                introspector.introspectForSerialization(type, annotated).findProperties()) {
            AnnotatedMember member = type.isRecordType() && property.hasConstructorParameter()
                    ? property.getAccessor()
                    : property.getField();
            if (member != null
                    && !ignored.contains(property.getName())
                    && ((AccessibleObject) member.getMember()).trySetAccessible()) {
                found.add(new Part(property.getInternalName(), member));
            }
        }
        return found;
    }

    /** The first difference between a value and its copy, named by classes and fields, never by content. */
    Optional<String> difference(Object value, Object copy) {
        return Optional.ofNullable(new Comparison().of(value, copy, root));
    }

    private final class Comparison {

        private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

        @Nullable
        String of(@Nullable Object value, @Nullable Object copy, String path) {
            if (value == null || copy == null || (isOfTheJdk(value.getClass()) && isEqualScalar(value, copy))) {
                return null;
            }
            if (value instanceof CharSequence text && copy instanceof String other && other.contentEquals(text)) {
                return null;
            }
            if (value instanceof Enum || !seen.add(value)) {
                return null;
            }
            ExtendedCodec<Object> codec = encoded.codecOf(value.getClass());
            if (codec != null && codec.handles(copy.getClass())) {
                return codec.isBuiltIn() || !hasEquals(value) || value.equals(copy)
                        ? null
                        : path + " is not equal to what its ValueCodec gives back";
            }
            if (value instanceof Message<?> message && SpringMessages.isPlain(copy.getClass())) {
                String found = of(message.getPayload(), ((Message<?>) copy).getPayload(), path + ".payload");
                return found != null
                        ? found
                        : ofMaps(message.getHeaders(), ((Message<?>) copy).getHeaders(), path + ".headers");
            }
            Comparator<?> order = orderOf(value);
            if (order != null && !order.getClass().isInstance(orderOf(copy))) {
                return path + " loses the order that it is sorted in";
            }
            if (value instanceof Map<?, ?> map && copy instanceof Map<?, ?> other) {
                return ofMaps(map, other, path);
            }
            if (value instanceof Set<?> set && copy instanceof Set<?> other) {
                return ofClasses(set, other, "a member of " + path);
            }
            if (value instanceof Collection<?> all && !(value instanceof Set) && copy instanceof Collection<?> other) {
                return inOrder(all, other, path);
            }
            if (value instanceof Object[] array && copy instanceof Object[] other) {
                return inOrder(Arrays.asList(array), Arrays.asList(other), path);
            }
            if (value instanceof Optional<?> optional && copy instanceof Optional<?> other) {
                return of(optional.orElse(null), other.orElse(null), path);
            }
            if (value.getClass() != copy.getClass()) {
                return changed(path, value.getClass(), copy.getClass());
            }
            if (isOfTheJdk(value.getClass())) {
                return value instanceof Temporal ? path + " comes back as another time" : null;
            }
            return value instanceof Values values
                    ? inOrder(listOf(values), listOf((Values) copy), path)
                    : ofFields(value, copy, path);
        }

        private @Nullable String ofFields(Object value, Object copy, String path) {
            for (Part part : partsOf(config.constructType(value.getClass()))) {
                String found =
                        of(part.member().getValue(value), part.member().getValue(copy), path + '.' + part.name());
                if (found != null) {
                    return found;
                }
            }
            return null;
        }

        private @Nullable String ofMaps(Map<?, ?> map, Map<?, ?> copy, String path) {
            Map<?, ?> byKey = new HashMap<>(copy);
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                String found = of(entry.getValue(), byKey.get(entry.getKey()), path + "[]");
                if (found != null) {
                    return found;
                }
            }
            return ofClasses(map.keySet(), copy.keySet(), "a key of " + path);
        }

        private @Nullable String inOrder(Collection<?> elements, Collection<?> copy, String path) {
            Iterator<?> others = copy.iterator();
            for (Object element : elements) {
                String found = of(element, others.hasNext() ? others.next() : null, path + "[]");
                if (found != null) {
                    return found;
                }
            }
            return null;
        }
    }

    private static @Nullable String ofClasses(Set<?> members, Set<?> copy, String what) {
        Set<Class<?>> lost = classesOf(members);
        lost.removeAll(classesOf(copy));
        return lost.isEmpty() || new HashSet<>(copy).containsAll(members)
                ? null
                : "%s is a %s, and comes back as something else"
                        .formatted(what, lost.iterator().next().getSimpleName());
    }

    private static Set<Class<?>> classesOf(Set<?> members) {
        return members.stream()
                .filter(Objects::nonNull)
                .map(Object::getClass)
                .collect(Collectors.toCollection(HashSet::new));
    }

    private static boolean hasEquals(Object value) {
        return ClassUtils.getMethod(value.getClass(), "equals", Object.class).getDeclaringClass() != Object.class;
    }

    private static boolean isEqualScalar(Object value, Object copy) {
        if (value instanceof Collection || value instanceof Map || value instanceof Optional) {
            return false;
        }
        if (value instanceof ZonedDateTime time && copy instanceof ZonedDateTime other) {
            return time.isEqual(other);
        }
        return value instanceof CharSequence text ? copy.toString().contentEquals(text) : value.equals(copy);
    }

    private static String changed(String path, Class<?> from, Class<?> to) {
        return "%s is a %s, and comes back as a %s".formatted(path, from.getSimpleName(), to.getSimpleName());
    }

    private static List<@Nullable Object> listOf(Values values) {
        List<@Nullable Object> list = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            list.add(values.get(i));
        }
        return list;
    }

    /** Null if it is not sorted. */
    private static @Nullable Comparator<?> orderOf(Object value) {
        Comparator<?> given;
        if (value instanceof SortedMap<?, ?> map) {
            given = map.comparator();
        } else if (value instanceof SortedSet<?> set) {
            given = set.comparator();
        } else if (value instanceof PriorityQueue<?> queue) {
            given = queue.comparator();
        } else {
            return null;
        }
        return given == null ? Comparator.<String>naturalOrder() : given;
    }

    private static boolean isOfTheJdk(Class<?> type) {
        return type.getName().startsWith("java.");
    }
}
