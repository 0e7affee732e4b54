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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The named parts of a stream's type, and how to read them. */
public final class Fields {

    private static final MethodType READER = MethodType.methodType(Object.class, Object.class);

    private static final ClassValue<Fields> BY_TYPE = new ClassValue<>() {
        @Override
        protected Fields computeValue(Class<?> type) {
            return new Fields(discover(type));
        }
    };

    private final List<Field> fields;
    private final List<String> names;

    /** One part. Its type is {@code Object} when the stream does not declare one. */
    public record Field(String name, Class<?> type, Type genericType, Reader reader) {

        public @Nullable Object read(Object payload) {
            return reader.read(payload);
        }
    }

    public interface Reader {
        @Nullable
        Object read(Object payload);
    }

    private Fields(List<Field> fields) {
        this.fields = List.copyOf(fields);
        this.names = fields.stream().map(Field::name).toList();
    }

    /** A record's components, a JavaBean's properties, or the one field {@code value} of a plain value. */
    public static Fields of(Class<?> type) {
        return BY_TYPE.get(type);
    }

    public static Fields ofValues(List<String> names) {
        return new Fields(IntStream.range(0, names.size())
                .mapToObj(
                        i -> new Field(names.get(i), Object.class, Object.class, payload -> ((Values) payload).get(i)))
                .toList());
    }

    public List<String> names() {
        return names;
    }

    public List<Field> all() {
        return fields;
    }

    public Optional<Field> find(String name) {
        int index = names.indexOf(name);
        return index < 0 ? Optional.empty() : Optional.of(fields.get(index));
    }

    public Field get(String name) {
        int index = names.indexOf(name);
        if (index < 0) {
            throw new IllegalArgumentException("There is no field '" + name + "'." + Problems.suggest(name, names));
        }
        return fields.get(index);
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
        Fields parts = new Fields(keyFields.stream().map(this::get).toList());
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

    private static Field accessor(String name, Method getter) {
        MethodHandle handle;
        try {
            getter.trySetAccessible();
            handle = MethodHandles.lookup().unreflect(getter).asType(READER);
        } catch (IllegalAccessException e) {
            throw new IllegalArgumentException("Cannot call " + getter + "; open its package to Kedge", e);
        }
        return new Field(name, getter.getReturnType(), getter.getGenericReturnType(), payload -> {
            try {
                return (Object) handle.invokeExact(payload);
            } catch (RuntimeException | Error e) {
                throw e;
            } catch (Throwable e) {
                throw new IllegalStateException("Cannot read the field '" + name + "'", e);
            }
        });
    }
}
