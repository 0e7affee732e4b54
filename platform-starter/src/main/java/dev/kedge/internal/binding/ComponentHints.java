package dev.kedge.internal.binding;

import static org.springframework.aot.hint.MemberCategory.ACCESS_DECLARED_FIELDS;
import static org.springframework.aot.hint.MemberCategory.INVOKE_DECLARED_CONSTRUCTORS;
import static org.springframework.aot.hint.MemberCategory.INVOKE_PUBLIC_METHODS;

import dev.kedge.CustomGrouping;
import dev.kedge.Emitter;
import dev.kedge.Input;
import dev.kedge.Merge;
import dev.kedge.OnExpire;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Source;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.TaskContext;
import dev.kedge.Tick;
import dev.kedge.Tuple;
import dev.kedge.WindowEnd;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.messaging.Message;
import org.springframework.util.ReflectionUtils;

/**
 * Registers what Kedge reaches by reflection from one spout or bolt: its methods, the classes that its annotations name,
 * and every type that its streams and state can hold. It reads no attribute that may be a placeholder, since those are
 * not set at build time.
 */
public final class ComponentHints {

    /** Only their type arguments are data. */
    private static final Set<Class<?>> CARRIERS = Set.of(
            Emitter.class,
            State.class,
            StateMap.class,
            Tuple.class,
            TaskContext.class,
            Source.class,
            ConsumerRecord.class,
            Message.class);

    private final ReflectionHints hints;
    private final Set<Class<?>> seen = new HashSet<>();

    private ComponentHints(ReflectionHints hints) {
        this.hints = hints;
    }

    public static void register(Class<?> component, ReflectionHints hints) {
        new ComponentHints(hints).component(component);
    }

    private void component(Class<?> type) {
        hints.registerType(type);
        for (Method method : MethodIntrospector.selectMethods(type, ComponentHints::isOperation)) {
            operation(method, type);
        }
        data(ResolvableType.forClass(type).as(Source.class));
        Spout spout = AnnotatedElementUtils.findMergedAnnotation(type, Spout.class);
        if (spout != null) {
            created(spout.keyDeserializer());
            created(spout.valueDeserializer());
        }
        AnnotatedElementUtils.findMergedRepeatableAnnotations(type, Publish.class)
                .forEach(publish -> created(publish.serializer()));
    }

    private static boolean isOperation(Method method) {
        return Stream.of(
                        Input.class,
                        Input.List.class,
                        Read.class,
                        Tick.class,
                        WindowEnd.class,
                        OnExpire.class,
                        Merge.class)
                .anyMatch(annotation -> AnnotatedElementUtils.hasAnnotation(method, annotation));
    }

    private void operation(Method method, Class<?> component) {
        hints.registerMethod(method, ExecutableMode.INVOKE);
        data(ResolvableType.forMethodReturnType(method, component));
        for (int i = 0; i < method.getParameterCount(); i++) {
            data(ResolvableType.forMethodParameter(method, i, component));
        }
        AnnotatedElementUtils.findMergedRepeatableAnnotations(method, Input.class)
                .forEach(input -> created(input.custom()));
    }

    private void created(Class<?> type) {
        if (type != void.class && type != CustomGrouping.class) {
            hints.registerType(type, INVOKE_DECLARED_CONSTRUCTORS);
        }
    }

    private void data(ResolvableType type) {
        data(type, new HashSet<>());
    }

    /** @param entered ends the descent into a bound such as {@code T extends Comparable<T>} */
    private void data(ResolvableType type, Set<Type> entered) {
        if (!entered.add(type.getType())) {
            return;
        }
        if (type.isArray()) {
            hints.registerType(type.toClass());
            data(type.getComponentType(), entered);
        } else {
            data(type.toClass());
        }
        for (ResolvableType argument : type.getGenerics()) {
            data(argument, new HashSet<>(entered));
        }
    }

    /** Spring's registrar follows properties, as JSON does. Between replicas, fields and sealed subclasses count too. */
    private void data(Class<?> type) {
        if (type.isPrimitive() || type.getName().startsWith("java.") || CARRIERS.contains(type) || !seen.add(type)) {
            return;
        }
        new BindingReflectionHintsRegistrar().registerReflectionHints(hints, type);
        ReflectionUtils.doWithFields(
                type,
                field -> {
                    hints.registerType(field.getDeclaringClass(), ACCESS_DECLARED_FIELDS);
                    data(ResolvableType.forField(field, type));
                },
                field -> !Modifier.isStatic(field.getModifiers()) && !Modifier.isTransient(field.getModifiers()));
        // A key may be read by any of an interface's accessors.
        if (type.isInterface()) {
            hints.registerType(type, INVOKE_PUBLIC_METHODS);
        }
        if (type.isSealed()) {
            for (Class<?> permitted : type.getPermittedSubclasses()) {
                data(permitted);
            }
        }
    }
}
