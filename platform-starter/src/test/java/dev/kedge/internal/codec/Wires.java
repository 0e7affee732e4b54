package dev.kedge.internal.codec;

import com.esotericsoftware.kryo.Kryo;
import dev.kedge.Grouping;
import dev.kedge.internal.codec.wire.Frame;
import dev.kedge.internal.codec.wire.FrameCodec;
import dev.kedge.internal.codec.wire.WireFormat;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Codecs for a topology of one edge, and the types that the tests send along it. The golden sample holds an id that comes
 * from the full name of {@link Card}, so this class must not move.
 */
public final class Wires {

    public static final Edge EDGE = Edge.internal("etl", "default", "gmv", Grouping.FIELDS, "GmvBolt.add");

    public record Line(String sku, int quantity, BigDecimal price) {}

    public sealed interface Payment {}

    public record Card(String last4) implements Payment {}

    public record Cash() implements Payment {}

    public record Order(
            UUID id,
            long amount,
            Instant time,
            DayOfWeek day,
            List<Line> lines,
            Map<String, Set<Long>> tags,
            Optional<String> note,
            Payment payment,
            @Nullable Object anything) {}

    private Wires() {}

    public static WireFormat format(Stream stream, Consumer<Kryo> customizer) {
        Component source = new Component("etl", Component.Kind.BOLT, "EtlBolt", 1, 1, List.of(stream), null, null);
        return new WireFormat(new Topology(List.of(source), List.of(EDGE)), customizer);
    }

    public static FrameCodec codec(Class<?> type) {
        return codec(type, kryo -> {});
    }

    public static FrameCodec codec(Class<?> type, Consumer<Kryo> customizer) {
        return format(Stream.of("default", type), customizer).open(List.of(EDGE));
    }

    public static FrameCodec codecOfValues(String... fields) {
        return format(Stream.ofValues("default", List.of(fields)), kryo -> {}).open(List.of(EDGE));
    }

    public static Frame frame(Object payload) {
        return new Frame(0, "id", 0, 0, List.of(), Map.of(), null, payload);
    }

    public static Object send(FrameCodec from, FrameCodec to, Object payload) {
        return to.read(from.write(frame(payload))).payload();
    }
}
