package dev.kedge.internal.binding;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.SynthesizingMethodParameter;

/**
 * What a method takes and returns.
 *
 * @param where its class and name, for messages
 */
public record Signature(Method method, String where, List<Argument> arguments, Result result) {

    public enum Takes {
        PAYLOAD,
        /** A batch's list of payloads. */
        PAYLOADS,
        TUPLE,
        /** A batch's list of tuples. */
        TUPLES,
        EMITTER,
        STATE,
        STATE_MAP,
        /** The first and second value of a join's handler or a merge. */
        LEFT,
        RIGHT,
        CONTEXT,
        /** A record's headers or metadata. */
        RECORD_PART
    }

    /**
     * One parameter.
     *
     * @param type the payload's type, or the type argument of a list, an emitter, a state, or the {@code Optional} or
     *     {@code Message} that holds a record's value; or the whole type of a {@code StateMap}
     * @param stream for an emitter
     */
    public record Argument(Takes takes, ResolvableType type, String stream) {}

    public enum Shape {
        NOTHING,
        VALUE,
        OPTIONAL,
        COLLECTION,
        /** A batch's list, with an element for each input. */
        PER_INPUT
    }

    /**
     * The return value.
     *
     * @param staged whether it comes in a {@code CompletionStage}
     */
    public record Result(Shape shape, boolean staged, String stream) {}

    public Optional<ResolvableType> typeOf(Takes takes) {
        return arguments.stream()
                .filter(argument -> argument.takes() == takes)
                .map(Argument::type)
                .findFirst();
    }

    public List<MethodParameter> parameters(Takes takes) {
        return IntStream.range(0, arguments.size())
                .filter(index -> arguments.get(index).takes() == takes)
                .<MethodParameter>mapToObj(index -> {
                    MethodParameter parameter = new SynthesizingMethodParameter(method, index);
                    parameter.initParameterNameDiscovery(new DefaultParameterNameDiscoverer());
                    return parameter;
                })
                .toList();
    }

    public boolean takes(Takes takes) {
        return typeOf(takes).isPresent();
    }

    /** Whether it is given something that is stored under its tuple's key. */
    public boolean keepsState() {
        return takes(Takes.STATE) || takes(Takes.STATE_MAP) || takes(Takes.LEFT);
    }

    /** The names of the streams that it returns on or has an emitter for. */
    public List<String> streams() {
        return Stream.concat(
                        result.shape() == Shape.NOTHING ? Stream.empty() : Stream.of(result.stream()),
                        arguments.stream()
                                .filter(argument -> argument.takes() == Takes.EMITTER)
                                .map(Argument::stream))
                .toList();
    }

    public boolean emitsOn(String stream) {
        return streams().contains(stream);
    }

    public boolean emits() {
        return result.shape() != Shape.NOTHING || takes(Takes.EMITTER);
    }
}
