package dev.kedge.internal.binding;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.binding.Signature.Shape;
import dev.kedge.internal.binding.Signature.Takes;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.Step;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.spi.Warnings;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ReflectionUtils;

/** Calls one method of one task's instance, and emits what it returns. A plain call looks up and allocates nothing. */
public final class Invoker implements Step {

    private static final int MOST_UNSPREAD = 3;

    private final MethodHandle method;
    private final Takes[] takes;
    private final int[] streams;
    private final boolean takesPayload;
    private final Shape shape;
    private final boolean staged;
    private final int resultStream;
    private final String where;
    private final Signature signature;
    private final Warnings warnings;

    /** Whether an advice may call it again after it has changed its {@code State} or emitted. */
    private final boolean needsSavepoints;

    public Invoker(Signature signature, Component component, Object instance, Warnings warnings) {
        List<Signature.Argument> arguments = signature.arguments();
        boolean changes =
                signature.takes(Takes.STATE) || signature.takes(Takes.STATE_MAP) || signature.takes(Takes.EMITTER);
        if (changes && SavepointAdvice.isFrozenOut(instance)) {
            warnings.add(signature.where() + ": its proxy is frozen, so if an advice calls it again after a throw, the"
                    + " State changes and emits of both calls count. Do not freeze the proxy.");
        }
        this.signature = signature;
        this.warnings = warnings;
        this.needsSavepoints = SavepointAdvice.addTo(instance) && changes;
        this.method = bind(signature.method(), instance, needsSavepoints || arguments.size() > MOST_UNSPREAD);
        boolean inParts = signature.takes(Takes.RECORD_PART);
        this.takes = arguments.stream()
                .map(argument -> inParts && argument.takes() == Takes.PAYLOAD ? Takes.RECORD_PART : argument.takes())
                .toArray(Takes[]::new);
        this.streams = arguments.stream()
                .mapToInt(argument -> component.indexOf(argument.stream()))
                .toArray();
        this.takesPayload = signature.takes(Takes.PAYLOAD);
        this.shape = signature.result().shape();
        this.staged = signature.result().staged();
        this.resultStream = component.indexOf(signature.result().stream());
        this.where = signature.where();
    }

    private static MethodHandle bind(Method declared, Object instance, boolean spread) {
        Method reachable = AopUtils.selectInvocableMethod(declared, instance.getClass());
        ReflectionUtils.makeAccessible(reachable);
        int arity = reachable.getParameterCount();
        try {
            MethodHandle handle = MethodHandles.lookup()
                    .unreflect(reachable)
                    .asFixedArity()
                    .bindTo(instance)
                    .asType(MethodType.genericMethodType(arity));
            return spread ? handle.asSpreader(Object[].class, arity) : handle;
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("Cannot call " + reachable, e);
        }
    }

    @Override
    public @Nullable CompletionStage<?> run(Call call) throws Throwable {
        Call.Given given = call.given();
        if (given != null && given.payload() != null) {
            return invoke(call, given.payload());
        }
        return invoke(call, takesPayload ? call.payload() : null);
    }

    /** A {@code @Merge} method of one task's instance. */
    public static BinaryOperator<Object> merging(Signature signature, Object instance) {
        MethodHandle method = bind(signature.method(), instance, false);
        return (earlier, later) -> {
            Object merged;
            try {
                merged = (Object) method.invokeExact(earlier, later);
            } catch (Throwable e) {
                ReflectionUtils.rethrowRuntimeException(e);
                throw new AssertionError(e);
            }
            if (merged == null) {
                throw new NonRetryableException(signature.where() + " returned null, which would lose both values");
            }
            return merged;
        };
    }

    /**
     * As {@link #run}, with another argument in place of the call's payload. If the method takes parts of a record, that
     * is an array with a place for each parameter.
     */
    public @Nullable CompletionStage<?> invoke(Call call, @Nullable Object payload) throws Throwable {
        Object result = switch (needsSavepoints ? MOST_UNSPREAD + 1 : takes.length) {
            case 0 -> (Object) method.invokeExact();
            case 1 -> (Object) method.invokeExact(argument(0, call, payload));
            case 2 -> (Object) method.invokeExact(argument(0, call, payload), argument(1, call, payload));
            case MOST_UNSPREAD ->
                (Object) method.invokeExact(
                        argument(0, call, payload), argument(1, call, payload), argument(2, call, payload));
            default -> (Object) method.invokeExact(arguments(call, payload));
        };
        if (result == null) {
            return null;
        }
        if (staged) {
            return ((CompletionStage<?>) result).thenAccept(value -> emit(call, value));
        }
        emit(call, result);
        return null;
    }

    private @Nullable Object[] arguments(Call call, @Nullable Object payload) {
        @Nullable Object[] arguments = new Object[takes.length];
        Arrays.setAll(arguments, i -> argument(i, call, payload));
        if (needsSavepoints) {
            Savepoint.begin(call, signature, warnings, arguments);
        }
        return arguments;
    }

    private @Nullable Object argument(int index, Call call, @Nullable Object payload) {
        // The usual case, which is spared the switch's lookup table.
        if (takes[index] == Takes.PAYLOAD) {
            return payload;
        }
        return switch (takes[index]) {
            case PAYLOAD -> payload;
            case RECORD_PART -> ((Object[]) Objects.requireNonNull(payload))[index];
            case EMITTER -> call.emitter(streams[index]);
            case TUPLE -> call.input();
            case STATE -> call.state();
            case STATE_MAP -> Objects.requireNonNull(call.given()).map();
            case LEFT -> Objects.requireNonNull(call.given()).payload();
            case RIGHT -> Objects.requireNonNull(call.given()).second();
            case CONTEXT -> call.context();
            case TUPLES -> List.copyOf(call.inputs());
            case PAYLOADS -> call.inputs().stream().map(Delivery::payload).toList();
        };
    }

    private void emit(Call call, @Nullable Object result) {
        if (result == null) {
            return;
        }
        if (shape == Shape.VALUE) {
            call.emit(resultStream, result);
        } else if (shape == Shape.OPTIONAL) {
            ((Optional<?>) result).ifPresent(value -> call.emit(resultStream, value));
        } else if (shape == Shape.COLLECTION) {
            for (Object value : (Collection<?>) result) {
                if (value != null) {
                    call.emit(resultStream, value);
                }
            }
        } else if (shape == Shape.PER_INPUT) {
            emitPerInput(call, (List<?>) result);
        }
    }

    private void emitPerInput(Call call, List<?> results) {
        List<Delivery> inputs = call.inputs();
        if (results.size() != inputs.size()) {
            throw new IllegalStateException(
                    "%s returned %d elements for a batch of %d. Return one for each input, and null where there is none"
                            .formatted(where, results.size(), inputs.size()));
        }
        Iterator<Delivery> input = inputs.iterator();
        for (Object value : results) {
            Delivery anchor = input.next();
            if (value != null) {
                call.emitFor(anchor, resultStream, value);
            }
        }
    }
}
