package dev.kedge.internal.window;

import static dev.kedge.internal.window.Events.THEN;
import static dev.kedge.internal.window.Events.at;
import static dev.kedge.internal.window.Events.second;
import static dev.kedge.internal.window.Events.tick;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Merge;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.FakeTopic;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Namespace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** G11, for sessions. */
class SessionsTest {

    @RegisterExtension
    final Cluster cluster = new Cluster().with(AtomicBoolean.class, new AtomicBoolean());

    private final FakeTopic orders = cluster.topic("orders");

    record Visit(Instant start, Instant end, String ids) {}

    @Bolt(name = "visits", parallelism = 2)
    @Windowed(gap = "10s", lateness = "${lateness:100s}")
    @Publish(topic = "visits")
    @Publish(stream = "late", topic = "late")
    static class Visits {
        private final AtomicBoolean broken;

        Visits(AtomicBoolean broken) {
            this.broken = broken;
        }

        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<String> ids) {
            if (order.amount() > 0) {
                ids.set(ids.orElse("") + order.orderId());
            }
        }

        @Merge
        String merge(String earlier, String later) {
            return broken.get() ? null : earlier + "+" + later;
        }

        @WindowEnd
        Visit close(Pane<String, String> pane) {
            return new Visit(pane.start(), pane.end(), pane.value());
        }
    }

    private List<Visit> results() {
        return cluster.published("visits", Visit.class);
    }

    @Test
    void anEventBridgesTwoSessionsButNotEventsAWholeGapApart() {
        cluster.start(Orders.class, Visits.class);

        orders.send(at(18, "c"), at(0, "a"), at(9, "b"), at(28, "d"), tick(127));
        cluster.runFor(3);
        assertThat(results()).isEmpty();

        orders.send(tick(128));
        cluster.runFor(3);
        assertThat(results()).containsExactly(new Visit(second(0), second(28), "a+cb"));
        assertThat(cluster.published("visits").get(0).eventTime())
                .isEqualTo(second(28).minusMillis(1));

        cluster.runFor(200);
        assertThat(results()).endsWith(new Visit(second(28), second(38), "d")).hasSize(2);
        assertThat(cluster.store.count(new Namespace("shop/visits", Namespace.Kind.SESSIONS)))
                .isZero();
    }

    @Test
    void aTupleThatSetsNoValueStillBridges() {
        cluster.start(Orders.class, Visits.class);

        orders.send(new Order("b", "m", 0, second(9)), at(0, "a"), at(18, "c"), tick(200));
        cluster.runFor(3);

        assertThat(results()).containsExactly(new Visit(second(0), second(28), "ac"));
    }

    @Test
    void aTupleBehindTheWatermarkIsLateThoughItsSessionIsOpenAndStaysSoWhenReadAgain() {
        cluster.with("lateness=0s").start(Orders.class, Visits.class);
        orders.send(at(0, "a"), at(5, "b"));
        cluster.runFor(3);

        orders.send(at(4, "late"), at(5, "c"), tick(15));
        cluster.runFor(3);
        orders.rewind();
        cluster.runFor(3);

        assertThat(results()).containsExactly(new Visit(second(0), second(15), "abc"));
        assertThat(cluster.published("late", Order.class))
                .extracting(Order::orderId)
                .containsExactly("late", "late");
    }

    @Test
    void aFoldThatLosesTheRaceWithTheWatermarkBecomesLate() {
        cluster.start(Orders.class, Visits.class);
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("write")) {
                cluster.store.advanceWatermark("shop/visits", second(6).toEpochMilli());
            }
            return call.proceed();
        };

        orders.send(at(5, "a"));
        cluster.runFor(200);

        assertThat(results()).isEmpty();
        assertThat(cluster.published("late")).hasSize(1);
    }

    @Test
    void aMergeThatReturnsNullDeadLettersTheBridgeAndLosesNeitherSession() {
        cluster.start(Orders.class, Visits.class).bean(AtomicBoolean.class).set(true);

        orders.send(at(0, "a"), at(18, "c"), at(9, "b"), tick(200));
        cluster.runFor(5);

        assertThat(results()).extracting(Visit::ids).containsExactly("a", "c");
        assertThat(orders.deadLetters()).singleElement().asString().contains("Visits#merge returned null");
    }

    /** Hundreds of sessions of one key are open at once, more than its row holds. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void theOrderOfArrivalAndRestartsChangeNothing(long seed) {
        Random random = new Random(seed);
        List<Integer> seconds = random.ints(1_000, 0, 9_000).boxed().toList();
        List<Visit> expected = new ArrayList<>();
        for (int time : seconds.stream().sorted().toList()) {
            boolean joins = !expected.isEmpty()
                    && second(time).isBefore(expected.get(expected.size() - 1).end());
            Visit last = joins ? expected.remove(expected.size() - 1) : new Visit(second(time), THEN, "");
            expected.add(new Visit(last.start(), second(time + 10), last.ids() + "x"));
        }
        Cluster.Replica shop = cluster.with("lateness=9000s").start(Orders.class, Visits.class);

        for (int time : seconds) {
            orders.send(at(time, "x"));
            if (random.nextInt(50) == 0) {
                cluster.clock.advance(Duration.ofMillis(50));
                shop.restart();
            }
        }
        orders.send(tick(20_000));
        cluster.runFor(10);

        assertThat(results())
                .map(visit -> new Visit(visit.start(), visit.end(), visit.ids().replace("+", "")))
                .containsExactlyElementsOf(expected);
    }
}
