package dev.kedge.internal.state;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Letter;
import dev.kedge.NonRetryableException;
import dev.kedge.Origin;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.Tuple;
import dev.kedge.internal.spi.Reruns;
import dev.kedge.internal.state.Accounts.Outside;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Calling a mended {@code @Idempotent} bolt again for a dead letter. */
class RerunTest {
    private final Outside outside = new Outside();

    @RegisterExtension
    final Cluster cluster = new Cluster().with(Outside.class, outside);

    private final FakeTopic orders = cluster.topic("orders");
    private Cluster.Replica shop;

    @Bolt("price")
    @Publish(topic = "priced")
    record Price(Outside outside) {
        @Idempotent("orderId")
        @Input(from = "orders")
        Order price(Order order) {
            outside.charged.add(order.orderId());
            return new Order(order.orderId(), order.merchantId(), outside.factor * order.amount(), order.time());
        }
    }

    @Bolt("bill")
    @Publish(topic = "bills")
    static class Bill {
        @Idempotent
        @Input(from = "price")
        long bill(Order order) {
            if (order.amount() < 0) {
                throw new NonRetryableException("The amount is negative");
            }
            return order.amount();
        }
    }

    @Bolt("total")
    static class Total {
        @Input(from = "price", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }
    }

    @Bolt("audit")
    static class Audit {
        @Idempotent("orderId")
        @Input(from = "price")
        void note(Order order) {}
    }

    private void runWithTheBug(Class<?>... beans) {
        outside.factor = -1;
        shop = cluster.start(beans);
        orders.send(order("A", "m", 100));
        cluster.runFor(2);
        assertThat(orders.deadLetters()).hasSize(1);
        outside.factor = 1;
    }

    private void replayRunningAgain(String... bolts) {
        replayRunningAgain(new Origin("orders", "orders", 0, 0), bolts);
    }

    private void replayRunningAgain(Origin origin, String... bolts) {
        Letter letter = mock(Letter.class);
        when(letter.origin()).thenReturn(origin);
        when(letter.recordId()).thenReturn("orders:0:0:0");
        shop.bean(Reruns.class).prepare("orders", List.of(bolts)).accept(letter);
        orders.replayDeadLetters();
        cluster.runFor(2);
    }

    @Test
    void itIsCalledOnceMoreAndItsNewEmitsHaveTheOldIdsFromThenOn() {
        runWithTheBug(Orders.class, Price.class, Bill.class);

        replayRunningAgain("price");
        orders.send(order("A", "m", 5));
        orders.rewind();
        shop.restart();
        cluster.runFor(2);

        assertThat(outside.charged).containsExactly("A", "A");
        assertThat(cluster.published("bills", Long.class)).containsOnly(100L);
        assertThat(cluster.published("priced", Order.class))
                .map(Order::amount)
                .containsExactly(-100L, 100L, 100L, 100L);
        assertThat(cluster.published("priced").stream().map(Tuple::id).distinct())
                .hasSize(1);
        assertThat(orders.deadLetters()).isEmpty();
    }

    @Bolt("price")
    @Publish(topic = "priced")
    record PriceByTuple(Outside outside) {
        @Idempotent(name = "price")
        @Input(from = "orders")
        Order price(Order order) {
            return new Price(outside).price(order);
        }
    }

    @Bolt("step")
    static class Step {
        @Input(from = "orders")
        Order pass(Order order) {
            return order;
        }
    }

    @Bolt("price")
    @Publish(topic = "priced")
    record PriceBehindAStep(Outside outside) {
        @Idempotent(name = "price")
        @Input(from = "step")
        Order price(Order order) {
            return new Price(outside).price(order);
        }
    }

    @Test
    void theSecondCallIsRememberedAfterABoltIsInsertedAbove() {
        runWithTheBug(Orders.class, PriceByTuple.class, Bill.class);
        replayRunningAgain("price");
        shop.kill();

        shop = cluster.start(Orders.class, Step.class, PriceBehindAStep.class, Bill.class);
        orders.rewind();
        cluster.runFor(2);

        assertThat(outside.charged).containsExactly("A", "A");
        assertThat(cluster.published("priced", Order.class))
                .map(Order::amount)
                .startsWith(-100L, 100L, 100L)
                .containsOnlyOnce(-100L);
    }

    @Test
    void eachLetterGivesOneMoreCall() {
        runWithTheBug(Orders.class, Price.class, Bill.class);
        outside.factor = -2;
        replayRunningAgain("price");
        orders.replayDeadLetters();
        cluster.runFor(2);
        assertThat(outside.charged).hasSize(2);

        outside.factor = 1;
        replayRunningAgain("price");

        assertThat(outside.charged).hasSize(3);
        assertThat(cluster.published("bills", Long.class)).containsExactly(100L);
    }

    @Test
    void stateIsNeverRunAgainAndNeitherIsWhatItHasApplied() {
        runWithTheBug(Orders.class, Price.class, Bill.class, Total.class);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> replayRunningAgain("total"))
                .withMessageContaining("has State");
        assertThatIllegalStateException()
                .isThrownBy(() -> replayRunningAgain("price"))
                .withMessageContaining("'total' has applied");
        assertThat(outside.charged).hasSize(1);
    }

    @Bolt("seen")
    static class Seen {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, StateMap<String, Long> amounts) {
            amounts.put(order.orderId(), order.amount());
        }
    }

    @Bolt("pairs")
    static class Pairs {
        @Input(from = "orders", groupBy = "orderId")
        @Input(from = "price", groupBy = "orderId")
        @Join(within = "1m")
        void pair(Order order, Order priced) {}
    }

    @Test
    void norIsAMapOrAJoin() {
        runWithTheBug(Orders.class, Price.class, Bill.class, Seen.class, Pairs.class);

        for (String bolt : List.of("seen", "pairs")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> replayRunningAgain(bolt))
                    .withMessageContaining("'" + bolt + "' has State, a StateMap or a join");
        }
    }

    @Test
    void aBusinessKeyBelowThatHasTheOldEmitSaysSo() {
        runWithTheBug(Orders.class, Price.class, Bill.class, Audit.class);

        replayRunningAgain("price");

        assertThat(orders.deadLetters())
                .singleElement()
                .asString()
                .contains("'audit' has applied what it first emitted");
    }

    @Test
    void aPermissionIsNotForAnotherSpoutsRecordAtTheSamePlace() {
        runWithTheBug(Orders.class, Price.class, Bill.class);

        replayRunningAgain(new Origin("abroad", "orders", 0, 0), "price");

        assertThat(outside.charged).containsExactly("A");
    }

    @Test
    void theGoldenPermissionThatNamesNoSpoutStillHolds() {
        runWithTheBug(Orders.class, Price.class, Bill.class);
        cluster.store.replace(
                new Namespace("shop/", Namespace.Kind.PARKED),
                null,
                new StateRow(
                        UUID.fromString("b3ada8a3-953c-ebc4-5c73-2e6e401dfee1"),
                        1,
                        "{\"list\":[\"__rerun\",\"orders:0:0\"]}",
                        "{\"version\":1,\"bolts\":{\"price\":1893456002000}}",
                        0,
                        StateRow.NEVER));

        orders.replayDeadLetters();
        cluster.runFor(2);

        assertThat(outside.charged).containsExactly("A", "A");
    }

    @Test
    void theGoldenPermission() {
        runWithTheBug(Orders.class, Price.class, Bill.class);
        replayRunningAgain("price");

        assertThat(cluster.store.rowsOf(
                        new Namespace("shop/", Namespace.Kind.PARKED),
                        "{\"list\":[\"__rerun\",\"orders/orders:0:0\"]}"))
                .map(row -> row.id() + " " + row.value())
                .containsExactly(
                        "bb582cb7-c51f-2ef4-ee17-944e7726004f {\"version\":1,\"bolts\":{\"price\":1893456002000}}");
    }
}
