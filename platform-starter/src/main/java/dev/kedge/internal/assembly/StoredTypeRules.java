package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.binding.Signature;
import dev.kedge.internal.binding.Signature.Shape;
import dev.kedge.internal.binding.Signature.Takes;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.codec.json.StoredJson;
import dev.kedge.internal.graph.Problems;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refuses a stateful bolt whose calls would all fail to be stored, after they had taken effect. */
record StoredTypeRules(JsonCodec json, Problems problems) {

    private static final Logger LOG = LoggerFactory.getLogger(StoredTypeRules.class);

    void check(Declaration bolt) {
        List<Operation> guarded = StatefulBolts.guarded(bolt);
        guarded.stream()
                .filter(handler -> handler.signature().takes(Takes.STATE))
                .findFirst()
                .ifPresent(handler -> checkState(bolt, handler));
        Stream.concat(guarded.stream(), StatefulBolts.closer(bolt).stream())
                .forEach(method -> checkEmits(bolt, method));
    }

    private void checkState(Declaration bolt, Operation handler) {
        StoredJson<Object> state = json.stored(StatefulBolts.stateType(bolt).orElseThrow());
        Optional<String> fault = state.whyUnwritable().or(state::whyUnreadable);
        fault.ifPresent(reason -> problems.add(
                handler.where(),
                "its State is a %s, which cannot be stored. %s"
                        .formatted(handler.signature().typeOf(Takes.STATE).orElseThrow(), advice(reason))));
        if (fault.isEmpty()) {
            state.unstorableParts()
                    .forEach((path, reason) -> LOG.warn(
                            "The State of '{}' cannot be stored while {} has a value. {}",
                            bolt.name(),
                            path,
                            advice(reason)));
        }
    }

    /** An emit that can be written but not read does harm only if its record comes again, and is warned of when stored. */
    private void checkEmits(Declaration bolt, Operation method) {
        streamsOf(method.signature())
                .flatMap(name -> bolt.component().stream(name).stream())
                .forEach(stream -> json.stored(stream.genericType())
                        .whyUnwritable()
                        .ifPresent(reason -> problems.add(
                                method.where(),
                                "what it emits is stored, and the %s of stream '%s' cannot be. %s"
                                        .formatted(stream.type().getName(), stream.name(), advice(reason)))));
    }

    private static Stream<String> streamsOf(Signature signature) {
        return Stream.concat(
                signature.result().shape() == Shape.NOTHING ? Stream.empty() : Stream.of(signature.result().stream()),
                signature.arguments().stream()
                        .filter(argument -> argument.takes() == Takes.EMITTER)
                        .map(Signature.Argument::stream));
    }

    private static String advice(String reason) {
        return reason + ". If the type cannot change, give it a ValueCodec.";
    }
}
