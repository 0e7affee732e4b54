package dev.kedge.internal.assembly;

import dev.kedge.Grouping;
import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.KafkaInput;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.state.BoltState;
import dev.kedge.internal.state.IntervalJoin;
import dev.kedge.internal.state.Sessions;
import dev.kedge.internal.state.Storage;
import dev.kedge.internal.state.TimeRules;
import dev.kedge.internal.state.Times;
import dev.kedge.internal.state.Windows;
import dev.kedge.internal.state.change.BoltShape;
import java.lang.reflect.RecordComponent;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Reads the shapes of stateful bolts from their declarations. The words that describe keys are a stored format. */
final class BoltShapes {

    private static final List<String> NO_KEY = List.of("nothing");
    private static final Set<Class<?>> WHOLE =
            Set.of(Long.class, Integer.class, Short.class, Byte.class, BigInteger.class);

    private final Declarations declarations;
    private final Topology topology;
    private final Duration retention;
    private final Storage storage;

    /** The keys of what each bolt emits. */
    private final Map<String, List<String>> passedOn = new HashMap<>();

    BoltShapes(Declarations declarations, Duration retention, Storage storage) {
        this.storage = storage;
        this.declarations = declarations;
        this.topology = declarations.topology();
        this.retention = retention;
        for (Component bolt : topology.upstreamFirst()) {
            List<String> keys = topology.inputsOf(bolt.name()).stream()
                    .flatMap(edge -> keysOn(edge).stream())
                    .distinct()
                    .sorted()
                    .toList();
            passedOn.put(bolt.name(), keys.isEmpty() ? NO_KEY : keys);
        }
    }

    BoltShape of(Declaration bolt, BoltState state) {
        SortedMap<String, BoltShape.Input> inputs = new TreeMap<>();
        long longest = 0;
        for (Operation handler : StatefulBolts.guarded(bolt)) {
            Operation.Idempotency idempotency = handler.idempotency();
            List<String> businessKey = idempotency == null ? List.of() : idempotency.fields();
            longest = Math.max(
                    longest,
                    Times.millis(Objects.requireNonNullElse(
                            idempotency == null ? null : idempotency.retention(), retention)));
            for (Edge edge : handler.edges()) {
                inputs.put(
                        topology.storedNameOf(edge.source()) + ':' + edge.stream(),
                        new BoltShape.Input(
                                edge.stateful() ? keysOn(edge) : List.of(),
                                businessKey.isEmpty() ? null : StatefulBolts.storedName(bolt, handler, topology),
                                businessKey.isEmpty() ? null : describe(topology.streamOf(edge), businessKey)));
            }
        }
        TimeRules time = state.time();
        // A late tuple's mark does not name the stream.
        SortedSet<String> streams = topology.outputsOf(bolt.name()).stream()
                .map(Edge::stream)
                .filter(name -> time == null
                        || topology.inputsOf(bolt.name()).stream()
                                .noneMatch(input -> name.equals(time.lateStream(input.source(), input.stream()))))
                .collect(Collectors.toCollection(TreeSet::new));
        BoltState.MapTypes map = state.map();
        return new BoltShape(
                time instanceof Windows windows ? BoltShape.Window.of(windows) : null,
                inputs,
                streams,
                state.fields(),
                longest,
                time instanceof Sessions sessions ? sessions.gap() : null,
                time instanceof IntervalJoin join ? shapeOf(join) : null,
                map == null ? null : describe(ResolvableType.forType(map.key()).toClass(), 0),
                (time instanceof Windows windows && windows.sliced()) ? true : null);
    }

    private BoltShape.Join shapeOf(IntervalJoin join) {
        return new BoltShape.Join(
                join.within(),
                join.sides().stream()
                        .map(side -> new BoltShape.Side(
                                topology.storedNameOf(side.source())
                                        + ':'
                                        + side.stream().name(),
                                side.stream().type().getSimpleName(),
                                side.outer(),
                                side.unique()))
                        .toList());
    }

    /** As the engine's partitioner gives a tuple its key. */
    private List<String> keysOn(Edge edge) {
        Grouping grouping = edge.grouping();
        if (grouping == Grouping.SHUFFLE
                || grouping == Grouping.LOCAL_OR_SHUFFLE
                || (grouping == Grouping.GLOBAL && edge.stateful())) {
            return NO_KEY;
        }
        Stream stream = topology.streamOf(edge);
        if (!edge.groupBy().isEmpty()) {
            return List.of(describe(stream, edge.groupBy()));
        }
        String spoutKey = topology.component(edge.source()).keyField();
        if (spoutKey != null && stream.fields().find(spoutKey).isPresent()) {
            return List.of(describe(stream, List.of(spoutKey)));
        }
        KafkaInput kafka = declarations.get(edge.source()).kafka();
        if (kafka == null) {
            return passedOn.getOrDefault(edge.source(), NO_KEY);
        }
        Class<?> deserializer = kafka.keyDeserializer();
        return List.of(
                deserializer == null || deserializer == StringDeserializer.class
                        ? "the Kafka key"
                        : "the Kafka key (" + deserializer.getSimpleName() + ")");
    }

    private String describe(Stream stream, List<String> fields) {
        return fields.stream()
                .map(name -> name + " (" + describe(stream.fields().get(name).type(), 0) + ")")
                .collect(Collectors.joining(" and "));
    }

    /** Types whose values give the same rows have the same description. */
    private String describe(Class<?> declared, int depth) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(declared);
        if (CharSequence.class.isAssignableFrom(type)) {
            return "text";
        }
        if (WHOLE.contains(type)) {
            return "whole number";
        }
        if (type.isRecord() && depth < 3) {
            return Arrays.stream(type.getRecordComponents())
                    .map(RecordComponent::getType)
                    .map(part -> describe(part, depth + 1))
                    .collect(Collectors.joining(", ", "record of [", "]"));
        }
        return type.isEnum() ? "enum" : storage.describeKey(type).orElseGet(type::getSimpleName);
    }
}
