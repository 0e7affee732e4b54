package dev.kedge.cookbook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.when;

import dev.kedge.test.TopologyTest;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@TopologyTest({OrderSpout.class, RateLimitedClient.class})
class RateLimitedClientTest extends RecipeTest {

    @MockitoBean
    RateLimitedClient.Invoicing invoicing;

    @Test
    void aBacklogIsWorkedOffAtTheRate() {
        IntStream.range(0, 100).forEach(i -> order("o" + i, "shop", 5));
        topology.advance(Duration.ofSeconds(1));
        assertThat(topology.pending()).isBetween(50L, 52L);

        topology.advance(Duration.ofMillis(1100));
        assertThat(topology.pending()).isZero();
    }

    @Test
    void nothingIsSentWhileTheServiceHasAskedForAPause() {
        when(invoicing.send("first"))
                .thenReturn(Optional.of(Duration.ofMinutes(1)))
                .thenReturn(Optional.empty());
        order("first", "shop", 5);
        order("second", "shop", 5);
        topology.advance(Duration.ofSeconds(59));
        assertThat(topology.pending()).isEqualTo(2);

        topology.advance(Duration.ofSeconds(2));
        assertThat(topology.pending()).isZero();
    }
}
