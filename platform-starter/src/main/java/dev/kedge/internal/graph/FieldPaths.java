package dev.kedge.internal.graph;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.graph.Fields.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields that a type does not list: accessors, public fields, the entries of maps and of Avro's generic
 * records, and paths through any of them, such as {@code after.orderId}.
 */
final class FieldPaths {

    private FieldPaths() {}

    /** A path whose way leads through a null or an empty {@code Optional} has the value null. */
    static Optional<Field> find(Type root, List<Field> listed, String path) {
        Map<Type, Type> variables = new HashMap<>();
        List<Fields.Reader> steps = new ArrayList<>();
        Type type = bind(root, variables);
        for (String name : path.split("\\.", -1)) {
            if (!steps.isEmpty() && rawOf(type) == Optional.class) {
                steps.add(optional -> ((Optional<?>) optional).orElse(null));
                type = bind(Optional.class.getTypeParameters()[0], variables);
            }
            Optional<Field> step = steps.isEmpty() ? member(rawOf(type), listed, name) : inner(rawOf(type), name);
            if (name.isEmpty() || step.isEmpty()) {
                return Optional.empty();
            }
            steps.add(step.get().reader());
            type = bind(step.get().genericType(), variables);
        }
        Fields.Reader[] way = steps.toArray(Fields.Reader[]::new);
        Type plain = GeneratedTypes.hasPlainForm(rawOf(type)) ? Object.class : type;
        return Optional.of(new Field(path, rawOf(plain), plain, payload -> follow(way, payload)));
    }

    private static @Nullable Object follow(Fields.Reader[] way, Object payload) {
        Object value = payload;
        for (int i = 0; i < way.length && value != null; i++) {
            value = way[i].read(value);
        }
        return value == null ? null : GeneratedTypes.plain(value);
    }

    private static Optional<Field> inner(Class<?> type, String name) {
        return type == Object.class
                ? Optional.of(byClassOfValue(name, Object.class))
                : member(type, Fields.of(type).all(), name);
    }

    private static Optional<Field> member(Class<?> type, List<Field> listed, String name) {
        if (Map.class.isAssignableFrom(type)) {
            return Optional.of(
                    new Field(name, Object.class, Map.class.getTypeParameters()[1], map -> entry(map, name)));
        }
        if (GeneratedTypes.isGenericRecord(type)) {
            return Optional.of(new Field(name, Object.class, Object.class, GeneratedTypes.genericField(type, name)));
        }
        String getter = "get" + name.replace("_", "");
        return listed.stream()
                .filter(field -> field.name().equals(name))
                .findFirst()
                .or(() -> method(type, name, name::equals))
                .or(() -> publicField(type, name))
                .or(() -> method(type, name, each -> isGetter(each, name)))
                .or(() -> GeneratedTypes.isGenerated(type)
                        ? method(type, name, getter::equalsIgnoreCase)
                        : Optional.empty())
                .or(() -> ofEverySubtype(type, name));
    }

    private static boolean isGetter(String method, String name) {
        String capitalized = name.isEmpty() ? name : Character.toUpperCase(name.charAt(0)) + name.substring(1);
        return method.equals("get" + capitalized) || method.equals("is" + capitalized);
    }

    private static Optional<Field> method(Class<?> type, String name, Predicate<String> named) {
        return Arrays.stream(type.getMethods())
                .filter(method -> named.test(method.getName()) && isAccessor(method))
                .findFirst()
                .map(method -> Fields.accessor(name, method));
    }

    private static boolean isAccessor(Method method) {
        return method.getParameterCount() == 0
                && method.getReturnType() != void.class
                && method.getDeclaringClass() != Object.class
                && !method.isBridge()
                && !Modifier.isStatic(method.getModifiers());
    }

    private static Optional<Field> publicField(Class<?> type, String name) {
        return Arrays.stream(type.getFields())
                .filter(field -> field.getName().equals(name) && !Modifier.isStatic(field.getModifiers()))
                .findFirst()
                .map(Fields::publicField);
    }

    private static Optional<Field> ofEverySubtype(Class<?> type, String name) {
        if (!type.isSealed() || !Modifier.isAbstract(type.getModifiers())) {
            return Optional.empty();
        }
        List<Optional<Class<?>>> types = Arrays.stream(type.getPermittedSubclasses())
                .map(subtype -> inner(subtype, name).<Class<?>>map(Field::type))
                .distinct()
                .toList();
        return types.contains(Optional.empty())
                ? Optional.empty()
                : Optional.of(
                        byClassOfValue(name, types.size() == 1 ? types.get(0).orElseThrow() : Object.class));
    }

    private static Field byClassOfValue(String name, Class<?> type) {
        return new Field(
                name,
                type,
                type,
                value -> value instanceof Map<?, ?>
                        ? entry(value, name)
                        : Fields.of(value.getClass())
                                .find(name)
                                .orElseThrow(() ->
                                        absent(name, "A " + value.getClass().getName()))
                                .read(value));
    }

    /** An absent entry is not null, or a misspelt name would give every tuple the same key. */
    private static @Nullable Object entry(Object holder, String name) {
        Map<?, ?> map = (Map<?, ?>) holder;
        Object value = map.get(name);
        if (value != null || map.containsKey(name)) {
            return value;
        }
        // The keys of an Avro map are not Strings.
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            if (entry.getKey() instanceof CharSequence text && name.contentEquals(text)) {
                return entry.getValue();
            }
        }
        throw absent(name, "The map");
    }

    static NonRetryableException absent(String name, String holder) {
        return new NonRetryableException(holder + " has no field '" + name + "'");
    }

    /** Gives what a type stands for, and notes what its own variables and those of its supertypes do. */
    private static Type bind(Type declared, Map<Type, Type> variables) {
        Type type = variables.getOrDefault(declared, declared);
        Class<?> raw = rawOf(type);
        TypeVariable<?>[] own = raw.getTypeParameters();
        List<Type> arguments = type instanceof ParameterizedType generic
                ? Arrays.stream(generic.getActualTypeArguments())
                        .map(argument -> variables.getOrDefault(argument, argument))
                        .toList()
                : List.of(own);
        for (int i = 0; i < own.length; i++) {
            variables.put(own[i], arguments.get(i));
        }
        Arrays.stream(raw.getGenericInterfaces()).forEach(parent -> bind(parent, variables));
        Optional.ofNullable(raw.getGenericSuperclass()).ifPresent(parent -> bind(parent, variables));
        return type instanceof ParameterizedType ? type : raw;
    }

    private static Class<?> rawOf(Type type) {
        if (type instanceof ParameterizedType generic) {
            return rawOf(generic.getRawType());
        }
        if (type instanceof TypeVariable<?> variable) {
            return rawOf(variable.getBounds()[0]);
        }
        if (type instanceof WildcardType wildcard) {
            return rawOf(wildcard.getUpperBounds()[0]);
        }
        return type instanceof Class<?> plain ? plain : Object[].class;
    }
}
