package dev.kedge.cookbook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.cookbook.SalesRuns.Run;
import dev.kedge.test.TopologyTest;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

@TopologyTest({OrderSpout.class, SalesRuns.class})
class SalesRunsTest extends RecipeTest {

    @Test
    void aRunGoesOnWhileOrdersKeepComing() {
        Instant first = order("a", "shop", 1).time();
        topology.advance(Duration.ofMinutes(29));
        order("b", "shop", 2);
        topology.advance(Duration.ofMinutes(30));
        Instant second = order("c", "shop", 4).time();
        topology.advance(Duration.ofMinutes(32));

        assertThat(topology.emitted("runs", "default", Run.class))
                .containsExactly(new Run("shop", first, 3), new Run("shop", second, 4));
    }
}
