package dev.kedge.cookbook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.test.TopologyTest;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@TopologyTest({OrderSpout.class, OwnFormat.Days.class, OwnFormat.BitSetCodec.class})
class OwnFormatTest extends RecipeTest {

    @Test
    void theCodecKeepsTheState() {
        order("a", "shop", 1);
        order("b", "shop", 1);
        topology.send("orders", "c", new Order("c", "shop", 1, topology.now().minus(Duration.ofDays(1))));

        assertThat(topology.emitted("days", "default", Integer.class)).containsExactly(1, 1, 2);
    }
}
