package dev.kedge.internal.graph;

import dev.kedge.Values;
import java.beans.IntrospectionException;
import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The named parts of a stream's type, and how to read them. It lists a record's components or a bean's properties, and
 * also finds {@linkplain FieldPaths others} that are asked for by name.
 */
public final class Fields {

    private static final MethodType READER = MethodType.methodType(Object.class, Object.class);

    private static final int MOST_REMEMBERED = 256;

    private static final ClassValue<Fields> BY_TYPE = new ClassValue<>() {
        @Override
        protected Fields computeValue(Class<?> type) {
            return new Fields(type, discover(type), Set.of());
        }
    };

    private final Type type;
    private final List<Field> fields;
    private final List<String> names;
    private final Set<String> hidden;
    private final Map<String, Field> unlisted = new ConcurrentHashMap<>();

    /** Null unless a spout takes its event time from one of them. */
    private final @Nullable Field time;

    /**
     * One part. Its type is {@code Object} when the stream does not declare one.
     *
     * @param times how its values are read as event times
     */
    public record Field(String name, Class<?> type, Type genericType, Reader reader, EventTimes times) {

        Field(String name, Class<?> type, Type genericType, Reader reader) {
            this(name, type, genericType, reader, EventTimes.MILLIS);
        }

        public @Nullable Object read(Object payload) {
            return reader.read(payload);
        }
    }

    public interface Reader {
        @Nullable
        Object read(Object payload);
    }

    private Fields(Type type, List<Field> fields, Set<String> hidden) {
        this(type, fields, hidden, null);
    }

    private Fields(Type type, List<Field> fields, Set<String> hidden, @Nullable Field time) {
        this.type = type;
        this.hidden = hidden;
        this.time = time;
        this.fields = List.copyOf(fields);
        this.names = fields.stream().map(Field::name).toList();
    }

    /** A record's components, a JavaBean's properties, or the one field {@code value} of a plain value. */
    public static Fields of(Class<?> type) {
        return BY_TYPE.get(type);
    }

    public static Fields ofValues(List<String> names) {
        return new Fields(
                Values.class,
                IntStream.range(0, names.size())
                        .mapToObj(i -> new Field(
                                names.get(i), Object.class, Object.class, payload -> ((Values) payload).get(i)))
                        .toList(),
                Set.of());
    }

    /** With the type arguments that a path may lead through. */
    Fields declaredAs(Type generic) {
        return generic instanceof Class<?> || generic.equals(type) ? this : new Fields(generic, fields, hidden, time);
    }

    /** Without a field that it finds but does not list. */
    Fields without(String name) {
        Set<String> more = new HashSet<>(hidden);
        return more.add(name) ? new Fields(type, fields, Set.copyOf(more), time) : this;
    }

    /** With that field, if there is one, read as an event time in this way. */
    Fields withTime(String name, EventTimes times) {
        return find(name)
                .map(field -> new Field(name, field.type(), field.genericType(), field.reader(), times))
                .map(timed -> new Fields(type, fields, hidden, timed))
                .orElse(this);
    }

    public List<String> names() {
        return names;
    }

    public List<Field> all() {
        return fields;
    }

    public Optional<Field> find(String name) {
        return Optional.ofNullable(lookUp(name));
    }

    public Field get(String name) {
        Field field = lookUp(name);
        if (field == null) {
            throw new IllegalArgumentException(
                    "There is no field '" + name + "'." + Problems.suggest(name, namesBeside(name)));
        }
        return field;
    }

    private @Nullable Field lookUp(String name) {
        if (time != null && time.name().equals(name)) {
            return time;
        }
        int index = names.indexOf(name);
        if (index >= 0) {
            return fields.get(index);
        }
        Field field = unlisted.get(name);
        if (field == null && !hidden.contains(name)) {
            field = FieldPaths.find(type, fields, name).orElse(null);
            if (field != null && unlisted.size() < MOST_REMEMBERED) {
                unlisted.put(name, field);
            }
        }
        return field;
    }

    /** What could stand in place of a name or a path that is not found. */
    List<String> namesBeside(String wrong) {
        int dot = wrong.lastIndexOf('.');
        if (dot < 0) {
            return names;
        }
        String way = wrong.substring(0, dot);
        Field holder = FieldPaths.find(type, fields, way).orElse(null);
        return holder == null
                ? namesBeside(way)
                : of(holder.type()).names.stream().map(name -> way + '.' + name).toList();
    }

    public List<@Nullable Object> valuesOf(Object payload) {
        List<@Nullable Object> values = new ArrayList<>(fields.size());
        for (Field field : fields) {
            values.add(field.read(payload));
        }
        return Collections.unmodifiableList(values);
    }

    /** Reads the {@linkplain Keys canonical key} that these fields make. */
    public Function<Object, Object> keyReader(List<String> keyFields) {
        if (keyFields.size() == 1) {
            Reader only = get(keyFields.get(0)).reader();
            return payload -> Keys.canonical(only.read(payload));
        }
        Fields parts = new Fields(type, keyFields.stream().map(this::get).toList(), hidden);
        return payload -> Keys.canonical(parts.valuesOf(payload));
    }

    private static List<Field> discover(Class<?> type) {
        if (type.isArray() || type.isEnum() || type.getName().startsWith("java.")) {
            return List.of(new Field("value", type, type, payload -> payload));
        }
        List<Field> found = new ArrayList<>();
        if (type.isRecord()) {
            for (RecordComponent component : type.getRecordComponents()) {
                found.add(accessor(component.getName(), component.getAccessor()));
            }
            return found;
        }
        for (PropertyDescriptor property : properties(type).values()) {
            Method getter = property.getReadMethod();
            if (getter != null && getter.getDeclaringClass() != Object.class) {
                found.add(accessor(property.getName(), getter));
            }
        }
        return found;
    }

    private static Map<String, PropertyDescriptor> properties(Class<?> type) {
        Map<String, PropertyDescriptor> byName = new TreeMap<>();
        if (type.isInterface()) {
            // The introspector follows superclasses, but not the interfaces that an interface extends.
            Arrays.stream(type.getInterfaces()).map(Fields::properties).forEach(byName::putAll);
        }
        try {
            for (PropertyDescriptor property : Introspector.getBeanInfo(type).getPropertyDescriptors()) {
                byName.put(property.getName(), property);
            }
            return byName;
        } catch (IntrospectionException e) {
            throw new IllegalArgumentException("Cannot list the properties of " + type.getName(), e);
        }
    }

    static Field publicField(java.lang.reflect.Field field) {
        try {
            field.trySetAccessible();
            Reader reader = readerOf(field.getName(), MethodHandles.lookup().unreflectGetter(field));
            return new Field(field.getName(), field.getType(), field.getGenericType(), reader);
        } catch (IllegalAccessException e) {
            throw new IllegalArgumentException("Cannot read " + field + "; open its package to Kedge", e);
        }
    }

    static Field accessor(String name, Method getter) {
        try {
            getter.trySetAccessible();
            Reader reader = readerOf(name, MethodHandles.lookup().unreflect(getter));
            return new Field(name, getter.getReturnType(), getter.getGenericReturnType(), reader);
        } catch (IllegalAccessException e) {
            throw new IllegalArgumentException("Cannot call " + getter + "; open its package to Kedge", e);
        }
    }

    private static Reader readerOf(String name, MethodHandle getter) {
        MethodHandle handle = getter.asType(READER);
        return payload -> {
            try {
                return (Object) handle.invokeExact(payload);
            } catch (RuntimeException | Error e) {
                throw e;
            } catch (Throwable e) {
                throw new IllegalStateException("Cannot read the field '" + name + "'", e);
            }
        };
    }
}
