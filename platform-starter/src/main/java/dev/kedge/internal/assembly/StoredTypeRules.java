package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.binding.Signature.Takes;
import dev.kedge.internal.binding.Types;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.codec.json.StoredJson;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Topology;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.ResolvableType;

/** Refuses a stateful bolt whose calls would all fail to be stored, after they had taken effect. */
record StoredTypeRules(JsonCodec json, Topology topology, Problems problems) {

    private static final Logger LOG = LoggerFactory.getLogger(StoredTypeRules.class);

    void check(Declaration bolt) {
        List<Operation> guarded = StatefulBolts.guarded(bolt);
        guarded.stream()
                .filter(handler -> handler.signature().takes(Takes.STATE))
                .findFirst()
                .ifPresent(handler -> checkState(bolt, handler));
        bolt.operations().stream()
                .filter(method -> method.signature().takes(Takes.STATE_MAP))
                .findFirst()
                .ifPresent(this::checkMap);
        bolt.join().ifPresent(join -> join.edges().forEach(this::checkJoined));
        Stream.concat(guarded.stream(), StatefulBolts.closer(bolt).stream())
                .distinct()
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

    private void checkMap(Operation method) {
        for (ResolvableType part :
                method.signature().typeOf(Takes.STATE_MAP).orElseThrow().getGenerics()) {
            StoredJson<Object> stored = json.stored(Types.resolved(part));
            stored.whyUnwritable()
                    .or(stored::whyUnreadable)
                    .ifPresent(reason -> problems.add(
                            method.where(),
                            "its StateMap holds a %s, which cannot be stored. %s".formatted(part, advice(reason))));
        }
    }

    /** A payload of an abstract type is stored under its own class, which is checked when it comes. */
    private void checkJoined(Edge input) {
        topology.find(input.source())
                .flatMap(source -> source.stream(input.stream()))
                .ifPresent(stream -> {
                    StoredJson<Object> stored = json.stored(stream.genericType());
                    stored.whyUnwritable()
                            .or(() -> Modifier.isAbstract(stream.type().getModifiers())
                                    ? Optional.empty()
                                    : stored.whyUnreadable())
                            .ifPresent(reason -> problems.add(
                                    input.where(),
                                    "a join stores its tuples, and the %s from '%s' cannot be. %s"
                                            .formatted(stream.type().getName(), input.source(), advice(reason))));
                });
    }

    /** An emit that can be written but not read does harm only if its record comes again, and is warned of when stored. */
    private void checkEmits(Declaration bolt, Operation method) {
        method.signature().streams().stream()
                .flatMap(name -> bolt.component().stream(name).stream())
                .forEach(stream -> json.stored(stream.genericType())
                        .whyUnwritable()
                        .ifPresent(reason -> problems.add(
                                method.where(),
                                "what it emits is stored, and the %s of stream '%s' cannot be. %s"
                                        .formatted(stream.type().getName(), stream.name(), advice(reason)))));
    }

    private static String advice(String reason) {
        return reason + ". If the type cannot change, give it a ValueCodec.";
    }
}
