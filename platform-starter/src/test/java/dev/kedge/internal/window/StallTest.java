package dev.kedge.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.RetryLaterException;
import dev.kedge.internal.assembly.StateFeature;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.FakeTopic;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.Shop.Refunds;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Health says when a watermark has stopped, and why. */
class StallTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final FakeTopic orders = cluster.topic("orders");
    private Troubles troubles = List::of;
    private int sent;

    private void start() {
        troubles = cluster.start(Orders.class, Refunds.class, Gmv.PerMinute.class, Gmv.PerFiveMinutes.class)
                .bean(StateFeature.class);
    }

    private void order(Instant time) {
        orders.send(new Order("o" + sent++, "m", 1, time));
    }

    private void assertStalled(String bolt, String why) {
        assertThat(troubles.troubles())
                .anySatisfy(trouble -> assertThat(trouble).contains("watermark of '" + bolt + "' has stopped", why));
    }

    @Test
    void quietIsNoStallWithOrWithoutAnEvent() {
        start();
        cluster.runFor(200);
        assertThat(troubles.troubles()).isEmpty();

        order(cluster.now());
        cluster.runFor(200);
        assertThat(troubles.troubles()).isEmpty();
    }

    @Test
    void aPartitionWithABacklogIsNamedUntilItIsRead() {
        start();
        orders.pause(0, true);
        order(cluster.now());
        cluster.runFor(30);
        assertThat(troubles.troubles()).isEmpty();

        cluster.runFor(100);
        assertStalled("gmv", "partition p0 of 'orders' has unfinished records");

        orders.pause(0, false);
        cluster.runFor(30);
        assertThat(troubles.troubles()).isEmpty();
    }

    @Test
    void aPartitionThatKeepsGettingOldRecordsIsNamed() {
        start();
        for (int i = 0; i < 40; i++) {
            order(Cluster.START);
            cluster.runFor(3);
        }

        assertStalled("gmv", "partition p0 of 'orders' keeps getting records");
    }

    @Test
    void aSpoutWhoseProgressIsNotKnownIsNamed() {
        start();
        orders.setDown(true);
        cluster.runFor(130);

        assertStalled("gmv", "the progress of 'orders' is not known");
    }

    @Test
    void aHopThatDoesNotClearIsNamedAndSoIsTheWaitDownstream() {
        cluster.with(
                InTransit.class, bolt -> bolt.equals("gmv") ? new CompletableFuture<>() : CompletableFuture.allOf());
        start();
        order(cluster.now());
        cluster.runFor(130);

        assertStalled("gmv", "a hop above it");
        assertStalled("rollup", "upstream");
    }

    @Test
    void aStoreThatGivesNoAnswerIsNamed() {
        start();
        cluster.fault = (replica, call) -> {
            throw new RetryLaterException("No connection");
        };
        cluster.runFor(130);

        assertStalled("gmv", "the state store");
    }
}
