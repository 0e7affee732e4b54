package dev.kedge.internal.codec.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Grouping;
import dev.kedge.Origin;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SpoutNamesTest {

    private static FrameCodec codecOf(String spout) {
        Component source = new Component(
                spout,
                "orders",
                Component.Kind.SPOUT,
                "Orders",
                1,
                1,
                List.of(Stream.of(Stream.DEFAULT, String.class)),
                null,
                null);
        Edge edge = Edge.internal(spout, Stream.DEFAULT, "far", Grouping.GLOBAL, "Far");
        return new WireFormat(new Topology(List.of(source), List.of(edge)), kryo -> {}).open(List.of(edge));
    }

    private static Frame frameOf(String spout) {
        return new Frame(0, "id", 0, 5, List.of(new Origin(spout, "topic", 1, 42)), Map.of(), null, "text");
    }

    @Test
    void aRenamedSpoutsFramesAreThoseOfItsFormerNameAndAreReadUnderItsNewOne() {
        byte[] before = codecOf("orders").write(frameOf("orders"));

        assertThat(codecOf("sales").write(frameOf("sales"))).isEqualTo(before);
        assertThat(codecOf("sales").read(before)).isEqualTo(frameOf("sales"));
    }

    @Test
    void soAreThoseOfACompactParcel() {
        Frame sent = numbered("sales");
        SplitFrame split = codecOf("sales").split(sent, (FrameId.Numbered) sent.frameId());

        assertThat(FrameCodec.join(split)).isEqualTo(codecOf("orders").write(numbered("orders")));
        assertThat(codecOf("orders").read(split)).isEqualTo(numbered("orders"));
        assertThat(codecOf("sales").read(split)).isEqualTo(sent);
    }

    private static Frame numbered(String spout) {
        return new Frame(
                0,
                new FrameId.Numbered(new FrameId.Stem(spout, "topic", 1, "/s"), 42, 7),
                0,
                5,
                Map.of(),
                null,
                "text");
    }
}
