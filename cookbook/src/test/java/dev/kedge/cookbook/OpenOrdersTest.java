package dev.kedge.cookbook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.cookbook.OpenOrders.Reminder;
import dev.kedge.test.TopologyTest;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@TopologyTest({OrderSpout.class, OpenOrders.class})
class OpenOrdersTest extends RecipeTest {

    @Test
    void remindersRepeatUntilNoOrderIsOpen() {
        order("a", "shop", 5);
        order("b", "shop", 7);
        topology.advance(Duration.ofMinutes(61));
        order("a", "shop", 0);
        topology.advance(Duration.ofHours(1));
        order("b", "shop", 0);
        topology.advance(Duration.ofHours(2));

        assertThat(topology.emitted("open-orders", "default", Reminder.class))
                .containsExactly(new Reminder("shop", 12), new Reminder("shop", 7));
    }
}
