package dev.kedge.internal.assembly;

import dev.kedge.Grouping;
import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.KafkaInput;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.KeyFormat;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows Kafka keys through a sound topology, so that one which is published is written as it was read. */
public final class PublishedKeys {

    private static final Logger LOG = LoggerFactory.getLogger(PublishedKeys.class);

    private final Topology topology;

    /** Those of the keys that each component's emits inherit. */
    private final Map<String, Set<KeyFormat>> formats = new HashMap<>();

    public PublishedKeys(Declarations declarations, Function<KafkaInput, Clients> reading) {
        this.topology = declarations.topology();
        for (Component component : topology.upstreamFirst()) {
            Set<KeyFormat> own = new HashSet<>();
            if (component.isSpout()) {
                KafkaInput input = declarations.get(component.name()).kafka();
                own.add(input == null ? KeyFormat.PLAIN : KeyFormat.of(reading.apply(input), input.keyDeserializer()));
            }
            topology.inputsOf(component.name()).forEach(edge -> own.addAll(formatsOn(edge)));
            formats.put(component.name(), own);
        }
    }

    /** As the engine's partitioner gives a tuple its key. */
    private Set<KeyFormat> formatsOn(Edge edge) {
        Grouping grouping = edge.grouping();
        if (grouping == Grouping.SHUFFLE
                || grouping == Grouping.LOCAL_OR_SHUFFLE
                || (grouping == Grouping.GLOBAL && edge.stateful())) {
            return Set.of();
        }
        String spoutKey = topology.component(edge.source()).keyField();
        boolean fromField = !edge.groupBy().isEmpty()
                || (spoutKey != null
                        && topology.streamOf(edge).fields().find(spoutKey).isPresent());
        return fromField ? Set.of(KeyFormat.PLAIN) : formats.getOrDefault(edge.source(), Set.of());
    }

    /** It warns if the keys will not have the bytes that they were read with. */
    public KeyFormat formatOf(Publication publication, Clients writing) {
        Set<KeyFormat> read = formatsOn(publication.edge());
        if (publication.keyField() != null || read.isEmpty() || KeyFormat.isOverriddenBy(writing)) {
            return KeyFormat.PLAIN;
        }
        KeyFormat first = read.iterator().next();
        if (read.size() == 1 && first.isWritable()) {
            return first;
        }
        LOG.warn(
                "{}: keys that were read by {} are written to '{}' as text or JSON, since {}. To keep their bytes, give the"
                        + " producer a key serializer",
                publication.edge().where(),
                read.stream()
                        .map(KeyFormat::deserializer)
                        .filter(Objects::nonNull)
                        .map(Class::getSimpleName)
                        .sorted()
                        .toList(),
                publication.topic(),
                read.size() == 1 ? "Kedge knows no serializer for them" : "they are mixed with others");
        return KeyFormat.PLAIN;
    }
}
