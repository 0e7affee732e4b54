package dev.kedge.internal.codec.wire;

import com.esotericsoftware.kryo.Kryo;
import dev.kedge.internal.codec.schema.ValueCodecs;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.spi.ChangedInputs;
import dev.kedge.internal.spi.Warnings;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.springframework.core.ResolvableType;

/** The Kryo registrations of one topology: all that its streams declare, and what the application adds. Thread-safe. */
public final class WireFormat {

    private final Topology topology;
    private final SpoutNames spouts;
    private final Context context;

    /** What the application adds to the format, and where it hears of a tuple that may have lost a value. */
    public record Context(Consumer<Kryo> customizer, ValueCodecs codecs, Warnings warnings) {}

    /** @param topology as the application declared it */
    public WireFormat(Topology topology, Consumer<Kryo> customizer) {
        this(topology, topology, new Context(customizer, ValueCodecs.BUILT_IN, new Warnings()));
    }

    /** @param extended has Kedge's own spouts too, since a tuple's origin may be one of them */
    public WireFormat(Topology topology, Topology extended, Context context) {
        this.spouts = SpoutNames.of(extended);
        this.topology = topology;
        this.context = context;
    }

    /** Notes each part of an edge's payload that cannot cross. */
    public void check(Edge edge, Problems problems) {
        WireValues values;
        try {
            values = new WireValues(context);
        } catch (IllegalArgumentException e) {
            problems.add("KryoCustomizer", e.getMessage() + ".");
            return;
        }
        ResolvableType type = ResolvableType.forType(topology.streamOf(edge).genericType());
        for (String problem : WireTypes.register(values, List.of(type))) {
            problems.add(
                    edge.where(),
                    ("stream '%s' of '%s' cannot cross replicas. %s. Change the type, register it with a"
                                    + " KryoCustomizer, give it a ValueCodec, or set local = true.")
                            .formatted(edge.stream(), edge.source(), problem));
        }
    }

    /** A codec for the edges of one hop, for one thread. */
    public FrameCodec open(List<Edge> edges) {
        return open(edges, ChangedInputs.NONE);
    }

    /** One that also reads what another release sent on an edge that one of these has replaced. */
    public FrameCodec open(List<Edge> edges, ChangedInputs changed) {
        WireValues values = new WireValues(context);
        // Other streams' types may turn up in Values and keys. That some of those cannot cross is no fault.
        WireTypes.register(
                values,
                topology.components().stream()
                        .flatMap(component -> component.streams().stream())
                        .map(stream -> ResolvableType.forType(stream.genericType()))
                        .toList());
        return new FrameCodec(
                values,
                spouts,
                edges.stream()
                        .map(edge -> new WireInput(topology.storedNameOf(edge.source()), topology.streamOf(edge)))
                        .toList(),
                (edgeId, tupleId) -> streamWith(edgeId)
                        .flatMap(sent -> changed.inputFor(edges.get(0).target(), tupleId.get())
                                .filter(edge -> carryTheSame(sent, topology.streamOf(edge))))
                        .map(edges::indexOf)
                        .orElse(-1));
    }

    /** A frame does not name its payload's type, so only a stream that this release has can tell it. */
    private Optional<Stream> streamWith(int edgeId) {
        return topology.components().stream()
                .flatMap(component -> component.streams().stream()
                        .filter(stream -> WireInput.idOf(component.storedName(), stream) == edgeId))
                .findFirst();
    }

    private static boolean carryTheSame(Stream one, Stream other) {
        return ResolvableType.forType(one.genericType())
                        .toString()
                        .equals(ResolvableType.forType(other.genericType()).toString())
                && one.fields().names().equals(other.fields().names());
    }
}
