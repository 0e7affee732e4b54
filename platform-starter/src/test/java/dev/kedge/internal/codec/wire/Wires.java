package dev.kedge.internal.codec.wire;

import com.esotericsoftware.kryo.Kryo;
import dev.kedge.Grouping;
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

/** Codecs for a topology of one edge, and the types that the tests send along it. */
final class Wires {

    static final Edge EDGE = Edge.internal("etl", "default", "gmv", Grouping.FIELDS, "GmvBolt.add");

    record Line(String sku, int quantity, BigDecimal price) {}

    sealed interface Payment {}

    record Card(String last4) implements Payment {}

    record Cash() implements Payment {}

    record Order(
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

    static WireFormat format(Stream stream, Consumer<Kryo> customizer) {
        Component source = new Component("etl", Component.Kind.BOLT, "EtlBolt", 1, 1, List.of(stream), null, null);
        return new WireFormat(new Topology(List.of(source), List.of(EDGE)), customizer);
    }

    static FrameCodec codec(Class<?> type) {
        return codec(type, kryo -> {});
    }

    static FrameCodec codec(Class<?> type, Consumer<Kryo> customizer) {
        return format(Stream.of("default", type), customizer).open(List.of(EDGE));
    }

    static FrameCodec codecOfValues(String... fields) {
        return format(Stream.ofValues("default", List.of(fields)), kryo -> {}).open(List.of(EDGE));
    }

    static Frame frame(Object payload) {
        return new Frame(0, "id", 0, 0, List.of(), Map.of(), null, payload);
    }

    static Object send(FrameCodec from, FrameCodec to, Object payload) {
        return to.read(from.write(frame(payload))).payload();
    }
}
