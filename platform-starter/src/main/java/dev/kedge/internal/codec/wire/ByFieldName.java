package dev.kedge.internal.codec.wire;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.kedge.internal.codec.schema.ExtendedCodec.FieldLayout;
import dev.kedge.internal.codec.schema.ValueCodecs;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ReflectionUtils;

/**
 * Writes a record or a bean as {@link WireFields}. A field that the writer did not have is null, zero or false in a
 * record, and keeps what the constructor gave it in a bean. In a generated Avro class it has its schema's default.
 */
final class ByFieldName extends Serializer<Object> {

    private static final MethodType GETTER = MethodType.methodType(Object.class, Object.class);
    private static final MethodType SETTER = MethodType.methodType(void.class, Object.class, Object.class);
    private static final SpringObjenesis WITHOUT_CONSTRUCTOR = new SpringObjenesis();

    final Map<String, ResolvableType> declaredTypes = new LinkedHashMap<>();

    /** The classes that a schema says its fields may hold. */
    final List<Class<?>> schemaTypes;

    private final @Nullable AbsentFields absent;
    private final WireFields fields;
    private final WireValues values;
    private final Class<?> type;
    private final boolean isRecord;
    private final MethodHandle[] getters;
    private final MethodHandle[] setters;
    private final @Nullable Object[] defaults;

    /** Takes a record's components, or nothing, as an array. Null for a class with no such constructor. */
    private final @Nullable MethodHandle constructor;

    /** @throws IllegalArgumentException with the reason, if the type's fields cannot be reached */
    ByFieldName(WireValues values, Class<?> type) {
        this.values = values;
        this.type = type;
        this.isRecord = type.isRecord();
        try {
            List<Field> members = fieldsOf(type);
            this.fields = new WireFields(
                    members.stream().map(Field::getName).toList(),
                    members.stream()
                            .map(field -> Slot.of(ResolvableType.forField(field, type)))
                            .toList());
            this.getters = new MethodHandle[members.size()];
            this.setters = new MethodHandle[members.size()];
            this.defaults = new Object[members.size()];
            for (int i = 0; i < getters.length; i++) {
                Field field = members.get(i);
                field.setAccessible(true);
                declaredTypes.put(field.getName(), ResolvableType.forField(field, type));
                getters[i] = MethodHandles.lookup().unreflectGetter(field).asType(GETTER);
                defaults[i] = Array.get(Array.newInstance(field.getType(), 1), 0);
                if (!isRecord) {
                    setters[i] = MethodHandles.lookup().unreflectSetter(field).asType(SETTER);
                }
            }
            this.constructor = constructorOf(type, isRecord ? members : List.of());
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            throw new IllegalArgumentException("the fields of " + type.getName() + " are not accessible", e);
        }
        FieldLayout layout = Optional.ofNullable(ValueCodecs.BUILT_IN.find(type))
                .flatMap(codec -> codec.layout(type))
                .orElse(null);
        this.schemaTypes = layout == null ? List.of() : layout.classes();
        this.absent = layout == null
                ? null
                : new AbsentFields(type, List.copyOf(declaredTypes.keySet()), layout, values.context.warnings());
        if (layout != null) {
            layout.byJavaName().forEach((name, field) -> field.aliases().forEach(former -> fields.alias(name, former)));
        }
    }

    private static List<Field> fieldsOf(Class<?> type) throws NoSuchFieldException {
        List<Field> fields = new ArrayList<>();
        if (type.isRecord()) {
            for (RecordComponent component : type.getRecordComponents()) {
                fields.add(type.getDeclaredField(component.getName()));
            }
        } else {
            ReflectionUtils.doWithFields(
                    type, fields::add, field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0);
        }
        return fields;
    }

    private static @Nullable MethodHandle constructorOf(Class<?> type, List<Field> parameters)
            throws IllegalAccessException {
        Class<?>[] types = parameters.stream().map(Field::getType).toArray(Class<?>[]::new);
        for (Constructor<?> candidate : type.getDeclaredConstructors()) {
            if (Arrays.equals(candidate.getParameterTypes(), types)) {
                candidate.setAccessible(true);
                return MethodHandles.lookup()
                        .unreflectConstructor(candidate)
                        .asFixedArity()
                        .asSpreader(Object[].class, types.length)
                        .asType(MethodType.methodType(Object.class, Object[].class));
            }
        }
        return null;
    }

    /** Without a constructor, nothing would set a transient field. A synthetic one holds what an inner class has captured. */
    boolean canBeCreated() {
        List<Field> unset = new ArrayList<>();
        ReflectionUtils.doWithFields(
                type,
                unset::add,
                field -> !Modifier.isStatic(field.getModifiers())
                        && (Modifier.isTransient(field.getModifiers()) || field.isSynthetic()));
        return constructor != null || unset.isEmpty();
    }

    @Override
    public void write(Kryo kryo, Output out, Object object) {
        fields.writeCount(out);
        try {
            for (int i = 0; i < getters.length; i++) {
                fields.write(values, out, i, (Object) getters[i].invokeExact(object));
            }
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    @Override
    public Object read(Kryo kryo, Input in, Class<?> ignored) {
        int start = in.position();
        @Nullable Object[] read = fields.read(values, in);
        if (absent != null) {
            int end = in.position();
            in.setPosition(start);
            absent.fill(read, in.readVarInt(true));
            in.setPosition(end);
        }
        if (type == KafkaNull.class) {
            return KafkaNull.INSTANCE;
        }
        try {
            return isRecord ? newRecord(read) : newBean(read);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    private Object newRecord(@Nullable Object[] components) throws Throwable {
        for (int i = 0; i < components.length; i++) {
            if (components[i] == WireFields.ABSENT) {
                components[i] = defaults[i];
            }
        }
        return construct(components);
    }

    private Object newBean(@Nullable Object[] properties) throws Throwable {
        Object bean = construct(new Object[0]);
        for (int i = 0; i < properties.length; i++) {
            if (properties[i] != WireFields.ABSENT) {
                setters[i].invokeExact(bean, properties[i]);
            }
        }
        return bean;
    }

    private Object construct(@Nullable Object[] arguments) throws Throwable {
        return constructor == null
                ? WITHOUT_CONSTRUCTOR.newInstance(type)
                : (Object) constructor.invokeExact(arguments);
    }

    private static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof VirtualMachineError error) {
            throw error;
        }
        return failure instanceof RuntimeException runtime ? runtime : new KryoException(failure);
    }
}
