package dev.kedge.internal.binding;

import dev.kedge.Emitter;
import dev.kedge.Output;
import dev.kedge.Read;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.TaskContext;
import dev.kedge.Tuple;
import dev.kedge.internal.binding.Signature.Argument;
import dev.kedge.internal.binding.Signature.Shape;
import dev.kedge.internal.binding.Signature.Takes;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.kafka.listener.adapter.ConsumerRecordMetadata;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;

/** Reads what a method takes and returns, and declares the streams that it emits on. */
final class SignatureReader {

    /** Results that would be emitted as values, unfinished, and acked. */
    private static final Set<String> UNAWAITED = Set.of(
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Future",
            "java.util.concurrent.Flow$Publisher",
            "java.util.stream.BaseStream",
            "org.reactivestreams.Publisher");

    private final Class<?> type;
    private final Outputs outputs;

    SignatureReader(Class<?> type, Outputs outputs) {
        this.type = type;
        this.outputs = outputs;
    }

    /** What a merge returns is no emit. */
    Signature readMerge(Method method, Attributes at) {
        return new Signature(
                method,
                at.where(),
                paired(arguments(method, false, at)),
                new Signature.Result(Shape.NOTHING, false, ""));
    }

    Signature readJoin(Method method, Attributes at) {
        return checked(method, paired(arguments(method, false, at)), false, at);
    }

    Signature read(Method method, boolean batch, Attributes at) {
        return checked(method, arguments(method, batch, at), batch, at);
    }

    /** With the first two payloads as left and right. */
    private static List<Argument> paired(List<Argument> arguments) {
        Iterator<Takes> sides = List.of(Takes.LEFT, Takes.RIGHT).iterator();
        List<Argument> paired = new ArrayList<>(arguments);
        paired.replaceAll(each ->
                each.takes() == Takes.PAYLOAD && sides.hasNext() ? new Argument(sides.next(), each.type(), "") : each);
        return List.copyOf(paired);
    }

    private List<Argument> arguments(Method method, boolean batch, Attributes at) {
        boolean suspends = Arrays.stream(method.getParameterTypes())
                .anyMatch(parameter -> parameter.getName().equals("kotlin.coroutines.Continuation"));
        at.require(
                !suspends,
                "it is a Kotlin suspend function, which Kedge cannot wait for. Drop 'suspend', and return a"
                        + " CompletableFuture, as a CoroutineScope's future { } does.");
        return IntStream.range(0, method.getParameterCount() - (suspends ? 1 : 0))
                .mapToObj(index -> argument(new MethodParameter(method, index).withContainingClass(type), batch, at))
                .toList();
    }

    private Signature checked(Method method, List<Argument> arguments, boolean batch, Attributes at) {
        for (Takes takes : Takes.values()) {
            at.require(
                    takes == Takes.EMITTER
                            || takes == Takes.RECORD_PART
                            || arguments.stream()
                                            .filter(each -> each.takes() == takes)
                                            .count()
                                    <= 1,
                    takes == Takes.PAYLOAD
                            ? "it takes more than one payload. Besides the payload, a method can take a Tuple, Emitters, a State, a StateMap and a TaskContext; inject beans through the constructor."
                            : "it takes the same kind of argument twice.");
        }
        return new Signature(method, at.where(), arguments, result(method, batch, at));
    }

    private Argument argument(MethodParameter parameter, boolean batch, Attributes at) {
        ResolvableType declared = ResolvableType.forMethodParameter(parameter);
        Class<?> raw = declared.toClass();
        Output output = parameter.getParameterAnnotation(Output.class);
        if (raw == Emitter.class) {
            return new Argument(
                    Takes.EMITTER, declared.getGeneric(0), outputs.declare(output, typeArgument(declared, at), at));
        }
        at.require(output == null, "@Output is on a parameter that is no Emitter.");
        if (raw == State.class) {
            return new Argument(Takes.STATE, typeArgument(declared, at), "");
        }
        if (raw == StateMap.class) {
            at.require(
                    declared.getGeneric(0).resolve() != null
                            && declared.getGeneric(1).resolve() != null,
                    "give StateMap its type arguments.");
            return new Argument(Takes.STATE_MAP, declared, "");
        }
        if (raw == TaskContext.class) {
            return new Argument(Takes.CONTEXT, declared, "");
        }
        if (AnnotatedElementUtils.hasAnnotation(parameter.getExecutable(), Read.class)) {
            return ofRead(parameter, declared, at);
        }
        if (batch && raw == List.class) {
            ResolvableType element = typeArgument(declared, at);
            return new Argument(element.toClass() == Tuple.class ? Takes.TUPLES : Takes.PAYLOADS, element, "");
        }
        at.require(
                !batch,
                "a @Batch handler takes a List of payloads or a List<Tuple>, not one " + raw.getSimpleName() + ".");
        return new Argument(raw == Tuple.class ? Takes.TUPLE : Takes.PAYLOAD, declared, "");
    }

    private static Argument ofRead(MethodParameter parameter, ResolvableType declared, Attributes at) {
        Class<?> raw = declared.toClass();
        boolean ofContainer = raw == Acknowledgment.class || raw == Consumer.class;
        at.require(
                !ofContainer,
                "a @Read method cannot take a listener's " + raw.getSimpleName()
                        + ". Kedge commits a record once its tuples are acked; to ack by hand, use a bolt with manualAck.");
        if (ofContainer
                || parameter.hasParameterAnnotation(Header.class)
                || parameter.hasParameterAnnotation(Headers.class)
                || raw == MessageHeaders.class
                || raw == ConsumerRecordMetadata.class) {
            return new Argument(Takes.RECORD_PART, declared, "");
        }
        boolean holds = raw == Optional.class || raw == Message.class;
        return new Argument(
                raw == Tuple.class ? Takes.TUPLE : Takes.PAYLOAD, holds ? declared.getGeneric(0) : declared, "");
    }

    private Signature.Result result(Method method, boolean batch, Attributes at) {
        Output output = AnnotatedElementUtils.findMergedAnnotation(method, Output.class);
        ResolvableType value = ResolvableType.forMethodReturnType(method, type);
        boolean staged = CompletionStage.class.isAssignableFrom(value.toClass());
        if (staged) {
            value = value.as(CompletionStage.class).getGeneric(0);
        }
        Class<?> raw = value.toClass();
        if (raw == void.class || raw == Void.class || (staged && value.resolve() == null)) {
            at.require(
                    output == null,
                    "it has @Output but returns nothing. To name an Emitter's stream, put @Output on that parameter.");
            return new Signature.Result(Shape.NOTHING, staged, "");
        }
        at.require(
                !isUnawaited(raw),
                "it returns " + raw.getSimpleName()
                        + ", which Kedge does not wait for; return a Collection or a CompletionStage.");
        Shape shape = Shape.VALUE;
        if (raw == Optional.class) {
            shape = Shape.OPTIONAL;
            value = typeArgument(value, at);
        } else if (Collection.class.isAssignableFrom(raw)) {
            shape = batch && List.class.isAssignableFrom(raw) ? Shape.PER_INPUT : Shape.COLLECTION;
            value = typeArgument(value.asCollection(), at);
        }
        at.require(
                shape == Shape.VALUE || !isUnawaited(value.toClass()),
                "it returns %s inside %s, which Kedge does not wait for; return one CompletionStage of the whole result."
                        .formatted(value.toClass().getSimpleName(), raw.getSimpleName()));
        return new Signature.Result(shape, staged, outputs.declare(output, value, at));
    }

    private static boolean isUnawaited(Class<?> type) {
        return UNAWAITED.contains(type.getName())
                || Arrays.stream(type.getInterfaces()).anyMatch(SignatureReader::isUnawaited)
                || (type.getSuperclass() != null && isUnawaited(type.getSuperclass()));
    }

    static ResolvableType typeArgument(ResolvableType generic, Attributes at) {
        ResolvableType argument = generic.getGeneric(0);
        at.require(argument.resolve() != null, "give " + generic.toClass().getSimpleName() + " its type argument.");
        return argument;
    }
}
