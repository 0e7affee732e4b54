package dev.kedge.internal.codec.wire;

import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.Serializer;
import dev.kedge.Values;
import dev.kedge.internal.codec.SpringMessages;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import org.springframework.core.ResolvableType;

/** Registers every class that a declared type can hold, and finds those that cannot cross. */
final class WireTypes {

    private final WireValues values;
    private final StableKryo kryo;
    private final Set<Class<?>> chosenByApplication;
    private final Set<Class<?>> seen = new HashSet<>();
    private final Map<Class<?>, String> openTypes = new LinkedHashMap<>();
    private final List<String> problems = new ArrayList<>();

    /** Registers the classes that only may turn up, and whose problems are nobody's fault. */
    private final WireTypes lenient;

    private WireTypes(WireValues values, boolean isLenient) {
        this.values = values;
        this.kryo = values.kryo;
        this.chosenByApplication = Set.copyOf(kryo.registeredTypes());
        this.lenient = isLenient ? this : new WireTypes(values, true);
    }

    /** Returns a phrase for each place, within these types or those that the application registered, that cannot cross. */
    static List<String> register(WireValues values, List<ResolvableType> declared) {
        WireTypes types = new WireTypes(values, false);
        Collection<Class<?>> registered = values.kryo.registeredTypes();
        declared.forEach(type -> types.visit(type, type.toClass().getSimpleName(), 0));
        registered.forEach(type -> types.visit(type, type.getSimpleName()));
        types.openTypes.forEach((open, path) -> {
            if (types.chosenByApplication.stream().noneMatch(open::isAssignableFrom)) {
                types.problem(
                        path, open, "is neither concrete nor sealed, and none of its implementations is registered");
            }
        });
        return types.problems;
    }

    private void visit(ResolvableType generic, String path, int depth) {
        Class<?> type = generic.toClass();
        if (depth > Slot.MAX_GENERIC_DEPTH) {
            return;
        }
        boolean container = Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
        if (type.isArray()) {
            visit(generic.getComponentType(), path, depth + 1);
        } else if (container && !chosenByApplication.contains(type) && values.codecs.encoderOf(type) == null) {
            checkContainer(Slot.of(generic), path);
        } else if (type != Optional.class
                && type != Iterable.class
                && type != Values.class
                && (!SpringMessages.isPlain(type) || chosenByApplication.contains(type))) {
            visit(type, path);
        }
        for (ResolvableType argument : generic.getGenerics()) {
            visit(argument, path, depth + 1);
        }
    }

    private void checkContainer(Slot slot, String path) {
        if (!isJdk(slot.type) || slot.type == PriorityQueue.class) {
            problem(path, slot.type, "is a collection that is more than its elements");
            return;
        }
        try {
            if (Map.class.isAssignableFrom(slot.type)) {
                WireContainers.newMap(slot);
            } else {
                WireContainers.newCollection(slot, false);
            }
        } catch (IllegalArgumentException e) {
            problem(path, slot.type, "is a collection that cannot be created");
        }
    }

    private void visit(Class<?> type, String path) {
        if (type == Object.class || type.isPrimitive() || WireScalars.TYPES.contains(type) || !seen.add(type)) {
            return;
        }
        if (type.isSealed() && !type.isEnum() && !isJdk(type)) {
            for (Class<?> permitted : type.getPermittedSubclasses()) {
                visit(permitted, permitted.getSimpleName());
            }
        }
        WireCodecs.Encoder encoder = values.codecs.encoderOf(type);
        if (encoder != null && encoder.codec().canDecodeAs(type)) {
            values.codecs.declare(type);
            if (!encoder.codec().isBuiltIn()) {
                // Its tuples may have crossed before it had a codec.
                lenient.visitByFields(type, path);
            }
        } else if (encoder != null && !Modifier.isAbstract(type.getModifiers())) {
            problem(path, type, "is not a generated class");
        } else {
            visitByFields(type, path);
        }
    }

    private void visitByFields(Class<?> type, String path) {
        if (chosenByApplication.contains(type) || type.isEnum()) {
            registerWithFields(type, path);
        } else if (Modifier.isAbstract(type.getModifiers())) {
            if (!type.isSealed() || isJdk(type)) {
                openTypes.put(type, path);
            }
        } else if (isJdk(type)) {
            problem(path, type, "is not one of the JDK's types that cross");
        } else {
            registerWithFields(type, path);
        }
    }

    private void registerWithFields(Class<?> type, String path) {
        Registration registration;
        try {
            registration = kryo.register(type);
        } catch (IllegalArgumentException e) {
            problem(path, type, "cannot be registered: " + e.getMessage());
            return;
        }
        Serializer<?> serializer = registration.getSerializer();
        if (serializer instanceof ByFieldName byName) {
            if (!byName.canBeCreated() && !chosenByApplication.contains(type)) {
                problem(
                        path,
                        type,
                        "has no constructor without parameters, and is an inner class or has a transient field");
                return;
            }
            byName.declaredTypes.forEach((field, declared) -> visit(declared, path + "." + field, 0));
            byName.schemaTypes.forEach(held -> lenient.visit(held, path));
        }
    }

    private static boolean isJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    private void problem(String path, Class<?> type, String reason) {
        problems.add(path + ": " + type.getName() + " " + reason);
    }
}
