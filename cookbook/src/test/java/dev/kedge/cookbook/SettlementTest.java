package dev.kedge.cookbook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.cookbook.Settlement.Settled;
import dev.kedge.test.TopologyTest;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@TopologyTest({OrderSpout.class, PaymentSpout.class, Settlement.class})
class SettlementTest extends RecipeTest {

    @Test
    void aPairIsSettledAtOnceAndAnOrderWithNoPaymentWhenItsTimeIsUp() {
        pay("paid-first");
        pay("never-ordered");
        order("paid-first", "shop", 5);
        order("unpaid", "shop", 5);
        topology.advance(Duration.ofMinutes(30));
        assertThat(topology.emitted("settlement", "default", Settled.class))
                .containsExactly(new Settled("paid-first", true));

        topology.advance(Duration.ofMinutes(2));
        assertThat(topology.emitted("settlement", "default", Settled.class))
                .containsExactly(new Settled("paid-first", true), new Settled("unpaid", false));
    }
}
