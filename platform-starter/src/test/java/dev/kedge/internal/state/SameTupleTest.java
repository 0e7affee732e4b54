package dev.kedge.internal.state;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.kedge.Batch;
import dev.kedge.Bolt;
import dev.kedge.CustomGrouping;
import dev.kedge.Emitter;
import dev.kedge.Grouping;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.RetryLaterException;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.Tuple;
import dev.kedge.internal.assembly.StateFeature;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.MarkId;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** G10: a tuple that comes again is known as the same, whatever way it takes and however long it has been. */
class SameTupleTest {
    private final Calls calls = new Calls();

    @RegisterExtension
    final Cluster cluster = new Cluster().with(Calls.class, calls);

    private final FakeTopic orders = cluster.topic("orders");

    static final class Calls {
        final List<String> charged = new ArrayList<>();
        final List<Tuple> held = new ArrayList<>();
        boolean holding = true;
        int chosenTask;
    }

    @Bolt("basket")
    static class Basket {
        @Input(from = "orders")
        @Batch(size = 2, maxWait = "100ms")
        void pass(List<Order> lines, Emitter<Order> out) {
            lines.forEach(out::emit);
        }
    }

    @Bolt("pay")
    @Publish(topic = "receipts")
    record PayBasket(Calls calls) {
        @Input(from = "basket")
        @Idempotent(value = "orderId", retention = "7d")
        Order charge(Order order) {
            calls.charged.add(order.orderId());
            return order;
        }
    }

    @Bolt("total")
    static class Total {
        @Input(from = "pay", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }
    }

    private static long total(Cluster.Replica shop) {
        return shop.bean(StateStore.class).get("total", "m", Long.class).orElse(0L);
    }

    @ParameterizedTest
    @CsvSource({"1, 2", "2, 1", "2, 2"})
    void whatAKeyedStepEmittedIsSentAgainUnderItsFirstIdsHoweverTheRecordsAreBatched(int first, int second) {
        Cluster.Replica shop = cluster.start(Orders.class, Basket.class, PayBasket.class, Total.class);
        orders.partitions(2).pause(1, first == 1);
        orders.sendTo(0, order("A", "m", 1)).sendTo(1, order("B", "m", 10));
        runBothPartitions();
        List<String> ids = cluster.published("receipts").stream().map(Tuple::id).toList();
        cluster.published("receipts").clear();

        orders.pause(1, second == 1);
        orders.rewind();
        runBothPartitions();

        assertThat(calls.charged).containsExactly("A", "B");
        assertThat(cluster.published("receipts")).map(Tuple::id).hasSize(2).isEqualTo(ids);
        assertThat(total(shop)).isEqualTo(11);
        assertThat(troubles(shop)).isEmpty();
    }

    private void runBothPartitions() {
        cluster.runFor(1);
        orders.pause(1, false);
        cluster.runFor(1);
    }

    @Test
    void anotherRecordWithTheSameKeySendsNothingEvenInABatch() {
        Cluster.Replica shop = cluster.with("kedge.state.retention=1m")
                .start(Orders.class, Basket.class, PayBasket.class, Total.class);
        orders.send(order("A", "m", 1), order("B", "m", 10));
        cluster.runFor(300);
        orders.send(order("A", "m", 1), order("C", "m", 100));
        cluster.runFor(1);

        assertThat(cluster.published("receipts", Order.class))
                .map(Order::orderId)
                .containsExactly("A", "B", "C");
        assertThat(total(shop)).isEqualTo(111);
    }

    @Bolt("total")
    static class BasketTotal {
        @Input(from = "basket", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }
    }

    @Test
    void stateThatCannotKnowItsTuplesAgainSaysSo() {
        Cluster.Replica shop = cluster.start(Orders.class, Basket.class, BasketTotal.class);
        orders.send(order("A", "m", 1));
        cluster.runFor(1);
        assertThat(troubles(shop)).isEmpty();

        orders.send(order("B", "m", 1), order("C", "m", 1));
        cluster.runFor(1);

        assertThat(total(shop)).isEqualTo(3);
        assertThat(troubles(shop)).singleElement(STRING).contains("'total'", "'basket'", "anchoredTo", "@Idempotent");
    }

    private static List<String> troubles(Cluster.Replica shop) {
        return shop.bean(StateFeature.class).troubles();
    }

    @Spout(name = "rules", topics = "rules", broadcast = true)
    static class Rules {
        @Read
        Order read(Order rule) {
            return rule;
        }
    }

    @Bolt("total")
    record Rule(Calls calls) {
        @Input(from = "rules", groupBy = "merchantId")
        void set(Order rule, State<Long> limit) {
            calls.charged.add(rule.orderId());
            limit.set(rule.amount());
        }
    }

    /** The marks of the first release expired like any other. */
    @ParameterizedTest
    @CsvSource({"false, 90", "true, 90", "true, 1"})
    void aBroadcastThatIsReadAgainLeavesItsLastValue(boolean marksExpire, long secondsBetween) {
        Cluster.Replica shop = cluster.with("kedge.state.retention=1m").start(Rules.class, Rule.class);
        if (marksExpire) {
            cluster.fault = (replica, call) -> {
                if (call.getArguments().length == 1 && call.getArguments()[0] instanceof Changes changes) {
                    call.getArguments()[0] = expiring(changes);
                }
                return call.proceed();
            };
        }
        FakeTopic rules = cluster.topic("rules").send(order("old", "m", 1));
        cluster.runFor(secondsBetween);
        rules.send(order("new", "m", 2));
        cluster.runFor(1);
        cluster.fault = (replica, call) -> call.proceed();
        calls.charged.clear();

        for (int restarts = 0; restarts < 3; restarts++) {
            shop.restart();
            rules.rewind();
            cluster.runFor(90);
            assertThat(total(shop)).isEqualTo(2);
        }
        assertThat(calls.charged).isEqualTo(marksExpire && secondsBetween > 60 ? List.of("old", "new") : List.of());
    }

    private static Changes expiring(Changes changes) {
        List<Mark> marks = changes.marks().stream()
                .map(mark -> new Mark(mark.id(), mark.tuple(), mark.emits(), 60_000))
                .toList();
        return new Changes(
                changes.namespace(),
                changes.now(),
                marks,
                changes.inserts(),
                changes.updates(),
                changes.deletes(),
                changes.openUntil());
    }

    @Bolt("pay")
    record Pay(Calls calls) {
        @Input(from = "orders", groupBy = "merchantId")
        @Idempotent
        Order charge(Order order, State<Long> count) {
            calls.charged.add(order.orderId());
            count.set(count.orElse(0L) + 1);
            return order;
        }
    }

    @Bolt("audit")
    record Audit(Calls calls) {
        @Input(from = "orders", manualAck = true)
        void hold(Tuple tuple) {
            if (calls.holding && tuple.getString("orderId").equals("B")) {
                calls.held.add(tuple);
            } else {
                tuple.ack();
            }
        }
    }

    @Test
    void aCallThatCouldNotBeCommittedIsNotRepeatedWhenAnotherBranchReplaysItsRecord() {
        Cluster.Replica shop =
                cluster.with("kedge.message-timeout=5s").start(Orders.class, Pay.class, Audit.class, Total.class);
        AtomicBoolean down = new AtomicBoolean();

        cluster.fault = (replica, call) -> {
            down.compareAndSet(
                    false, calls.holding && call.getMethod().getName().equals("write"));
            if (down.get()) {
                throw new RetryLaterException("down");
            }
            return call.proceed();
        };
        orders.send(order("A", "m", 1), order("B", "m", 10), order("C", "m", 100));
        cluster.runFor(7);
        assertThat(calls.held).hasSize(2);
        calls.holding = false;
        down.set(false);
        cluster.runFor(60);

        assertThat(calls.charged).containsExactlyInAnyOrder("A", "B", "C");
        assertThat(total(shop)).isEqualTo(111);
        assertThat(shop.bean(StateStore.class).get("pay", "m", Long.class)).contains(3L);
    }

    record Chosen(Calls calls) implements CustomGrouping {
        @Override
        public int[] chooseTasks(Tuple tuple, int tasks) {
            return new int[] {calls.chosenTask, calls.chosenTask + 1};
        }
    }

    @Bolt(name = "pay", parallelism = 3)
    @Publish(topic = "receipts")
    static class Routed {
        @Input(from = "orders", grouping = Grouping.CUSTOM, custom = Chosen.class)
        Order pass(Order order) {
            return order;
        }
    }

    @Test
    void theCopiesOfACustomGroupingCountOnceEachWhicheverTasksAReplayChooses() {
        Cluster.Replica shop = cluster.start(Orders.class, Routed.class, Total.class);
        orders.send(order("A", "m", 1));
        cluster.runFor(1);
        calls.chosenTask = 1;
        orders.rewind();
        cluster.runFor(1);

        assertThat(total(shop)).isEqualTo(2);
        assertThat(cluster.published("receipts"))
                .map(Tuple::id)
                .contains("orders:0:0:0/orders:default:0>2/pay:default:0");
    }

    @Test
    void aCopyThatTheFirstReleaseAppliedUnderItsTaskIsNotAppliedAgain() {
        Cluster.Replica shop = cluster.start(Orders.class, Routed.class, Total.class);
        MarkId mark = new MarkId.Position("orders:0", 0, 0, "/orders:default:0>1/pay:default:0");
        cluster.store.write(new Changes(
                new Namespace("shop/total", Namespace.Kind.VALUE),
                cluster.now().toEpochMilli(),
                List.of(new Mark(mark, 0, null, 60_000)),
                List.of(),
                List.of(),
                List.of(),
                StateRow.NEVER));
        orders.send(order("A", "m", 1));
        cluster.runFor(1);

        assertThat(total(shop)).isEqualTo(1);
    }
}
