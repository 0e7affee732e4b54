package dev.kedge.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.OnExpire;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.FakeTopic;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.Shop.Refunds;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TimersTest {

    private static final Duration WAIT = Duration.ofMinutes(15);

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final FakeTopic orders = cluster.topic("orders");
    private final FakeTopic refunds = cluster.topic("refunds");

    @Bolt(name = "unanswered", parallelism = 2)
    @Publish(topic = "alerts")
    static class Unanswered {
        @Input(from = "orders")
        void open(Order order, State<Long> amount) {
            amount.expireAt(order.amount() < 0 ? Instant.MAX : order.time().plus(WAIT));
            amount.set(amount.orElse(0L) + order.amount());
        }

        @Input(from = "refunds")
        void answer(Order refund, State<Long> amount) {
            amount.clear();
        }

        @OnExpire
        Expired<String, Long> alert(Expired<String, Long> expired) {
            return expired;
        }
    }

    private Order now(String id, long amount) {
        return new Order(id, "m", amount, cluster.now());
    }

    private List<Object> alerts() {
        return cluster.published("alerts", Object.class);
    }

    @Test
    void aTimerThatIsNotClearedHandsOverItsValueWhenEventTimePassesIt() {
        Cluster.Replica shop = cluster.start(Orders.class, Refunds.class, Unanswered.class);
        orders.send(now("answered", 1), now("ignored", 2), now("never", -1));
        cluster.runFor(60);
        refunds.send(now("answered", 0));

        cluster.runFor(839);
        assertThat(alerts()).isEmpty();
        cluster.runFor(2);

        assertThat(alerts()).containsExactly(new Expired<>("ignored", Cluster.START.plus(WAIT), 2L));
        assertThat(cluster.published("alerts").get(0).key()).isEqualTo("ignored");
        assertThat(shop.bean(StateStore.class).get("unanswered", "ignored", Long.class))
                .isEmpty();
    }

    @Test
    void aKeyHasOneTimerAndStartsAfreshOnceItHasFired() {
        cluster.start(Orders.class, Refunds.class, Unanswered.class);
        orders.send(now("A", 1));
        cluster.runFor(600);
        orders.send(now("A", 10));
        cluster.runFor(1_000);
        orders.send(now("A", 100));
        cluster.runFor(1_000);

        assertThat(alerts())
                .containsExactly(
                        new Expired<>("A", Cluster.START.plusSeconds(1_500), 11L),
                        new Expired<>("A", Cluster.START.plusSeconds(2_500), 100L));
    }

    @Test
    void aTimerOutlivesRestartsWithNoFurtherInput() {
        Cluster.Replica shop = cluster.start(Orders.class, Refunds.class, Unanswered.class);
        orders.send(now("A", 1));

        for (int i = 0; i < 3; i++) {
            cluster.runFor(305);
            shop.restart();
        }

        assertThat(alerts()).hasSize(1);
    }

    @Test
    void anAnswerThatIsStillInABacklogRaisesNoAlert() {
        refunds.pause(0, true);
        cluster.start(Orders.class, Refunds.class, Unanswered.class);
        orders.send(now("A", 1));
        refunds.send(now("A", 0));
        cluster.runFor(2_000);

        refunds.pause(0, false);
        cluster.runFor(2_000);

        assertThat(alerts()).isEmpty();
    }

    @Test
    void moreTimersThanOneStepTakesAllFireOnce() {
        cluster.start(Orders.class, Refunds.class, Unanswered.class);

        IntStream.range(0, 2_500).forEach(i -> orders.send(now("o" + i, 1)));
        cluster.runFor(905);

        assertThat(alerts()).hasSize(2_500).doesNotHaveDuplicates();
    }

    @Bolt("seen")
    static class Seen {
        @Input(from = "orders")
        void note(Order order, State<Boolean> seen) {
            seen.set(true);
            seen.expireAt(order.time().plusSeconds(60));
        }
    }

    @Test
    void withNoMethodToTakeItATimerIsATimeToLive() {
        StateStore store = cluster.start(Orders.class, Seen.class).bean(StateStore.class);
        orders.send(now("A", 1));

        cluster.runFor(59);
        assertThat(store.get("seen", "A", boolean.class)).contains(true);
        cluster.runFor(2);
        assertThat(store.get("seen", "A", boolean.class)).isEmpty();
    }

    @Bolt("tally")
    @Windowed(size = "1m")
    @Publish(topic = "tally")
    @Publish(stream = "late", topic = "tally-late")
    static class Tally {
        @Input(from = "unanswered", grouping = Grouping.GLOBAL)
        void count(Expired<String, Long> alert, State<Long> count) {
            count.set(count.orElse(0L) + 1);
        }

        @WindowEnd
        Gmv close(Pane<Object, Long> pane) {
            return new Gmv("all", pane.start(), pane.value());
        }
    }

    @Test
    void aTimerThatIsSetBehindTheWatermarkKeepsItsTimeAndCountsInTheEarliestWindowThatIsOpen() {
        cluster.start(Orders.class, Refunds.class, Unanswered.class, Tally.class);
        orders.send(now("punctual", 1));
        cluster.runFor(150);

        Instant anHourAgo = Cluster.START.minusSeconds(3_600);
        orders.send(new Order("delayed", "m", 2, anHourAgo));
        cluster.runFor(1_200);

        assertThat(alerts()).contains(new Expired<>("delayed", anHourAgo.plus(WAIT), 2L));
        assertThat(cluster.published("tally-late")).isEmpty();
        assertThat(cluster.published("tally", Gmv.class))
                .containsExactly(
                        new Gmv("all", Cluster.START.plusSeconds(120), 1), new Gmv("all", Cluster.START.plus(WAIT), 1));
    }
}
