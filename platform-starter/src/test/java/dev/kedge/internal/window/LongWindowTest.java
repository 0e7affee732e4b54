package dev.kedge.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.FakeTopic;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.Shop.Refunds;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class LongWindowTest {

    @RegisterExtension
    final Cluster cluster = new Cluster().with("gmv.size=5m", "kedge.state.retention=10s");

    @Test
    void aFiveMinuteWindowOfAMillionTuplesThatIsKilledMidwayHoldsNoRecordAndGivesOneRightResult() {
        Cluster.Replica shop = cluster.start(Orders.class, Refunds.class, Gmv.PerMinute.class);
        FakeTopic orders = cluster.topic("orders");

        for (int second = 0; second < 250; second++) {
            for (int i = 0; i < 4_000; i++) {
                orders.send(new Order(second + "-" + i, "m", 1, cluster.now()));
            }
            if (second == 125) {
                for (int step = 0; step < 1_000; step++) {
                    cluster.clock.step();
                }
                shop.restart();
            }
            cluster.runFor(1);
            assertThat(orders.lag()).isZero();
        }
        cluster.runFor(70);

        assertThat(cluster.published("gmv", Gmv.class)).containsExactly(new Gmv("m", Cluster.START, 1_000_000));
    }
}
