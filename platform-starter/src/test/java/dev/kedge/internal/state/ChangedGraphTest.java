package dev.kedge.internal.state;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A record that comes again after the graph above a stateful bolt has changed. */
class ChangedGraphTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final FakeTopic orders = cluster.topic("orders");
    private final AtomicBoolean broken = new AtomicBoolean();
    private Cluster.Replica shop;

    static class Sums {
        static void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }
    }

    @Bolt("total")
    static class Direct {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            Sums.add(order, total);
        }
    }

    @Bolt("total")
    static class Behind {
        @Input(from = "step", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            Sums.add(order, total);
        }
    }

    @Bolt("total")
    static class Both {
        @Input(from = "orders", groupBy = "merchantId")
        @Input(from = "step", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            Sums.add(order, total);
        }
    }

    @Bolt("step")
    record PassThrough(AtomicBoolean broken) {
        @Input(from = "orders")
        Order pass(Order order) {
            if (broken.get()) {
                throw new NonRetryableException("Broken");
            }
            return order;
        }
    }

    @Bolt("step")
    static class Halves {
        @Input(from = "orders")
        void split(Order order, Emitter<Order> out) {
            Order half = new Order(order.orderId(), order.merchantId(), order.amount() / 2, order.time());
            out.emit(half);
            out.emit(half);
        }
    }

    @Bolt("step")
    static class Charge {
        @Idempotent("orderId")
        @Input(from = "orders")
        Order charge(Order order) {
            return order;
        }
    }

    @Bolt("check")
    static class Check {
        @Input(from = "orders")
        Order pass(Order order) {
            return order;
        }
    }

    @Bolt("step")
    static class ChargeBehindCheck {
        @Idempotent("orderId")
        @Input(from = "check")
        Order charge(Order order) {
            return order;
        }
    }

    @Spout(name = "sales", topics = "orders")
    static class Renamed {
        @Read
        Order read(Order order) {
            return order;
        }
    }

    @Bolt("total")
    static class BehindRenamed {
        @Input(from = "sales", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            Sums.add(order, total);
        }
    }

    private void deploy(Class<?>... bolts) {
        if (shop == null) {
            cluster.with(AtomicBoolean.class, broken);
        } else {
            shop.kill();
        }
        shop = cluster.start(
                Stream.concat(Stream.of(Orders.class), Stream.of(bolts)).toArray(Class<?>[]::new));
        cluster.runFor(2);
    }

    private void send(String id) {
        orders.send(order(id, "m", 100));
        cluster.runFor(2);
    }

    private long totalAfterRewind() {
        orders.rewind();
        cluster.runFor(5);
        assertThat(orders.lag()).isZero();
        return shop.bean(StateStore.class).get("total", "m", Long.class).orElse(0L);
    }

    private List<StateRow> histories() {
        return cluster.store.rows(new Namespace("shop/", Namespace.Kind.PARKED), null, 100).stream()
                .filter(row -> row.key().contains("__walks"))
                .toList();
    }

    /** A Source's message or a pane has a row for its mark, and a record has a place in a run. */
    @ParameterizedTest
    @ValueSource(strings = {"orders:0:0:0", "a/b:c:7", "file@123"})
    void aStatelessBoltCanBeInsertedAndRemoved(String id) {
        deploy(Direct.class);
        orders.sendAs(id, order("1", "m", 100));
        cluster.runFor(2);

        deploy(PassThrough.class, Behind.class);
        send("2");
        assertThat(totalAfterRewind()).isEqualTo(200);

        deploy(Direct.class);
        send("3");
        assertThat(totalAfterRewind()).isEqualTo(300);
        assertThat(orders.deadLetters()).isEmpty();
    }

    @Test
    void aSpoutThatIsRenamedWithoutFormerlyIsKnownByItsRecords() {
        deploy(Direct.class);
        send("1");
        shop.kill();

        shop = cluster.start(Renamed.class, BehindRenamed.class);
        cluster.topic("sales").sendAs("orders:0:0:0", order("1", "m", 100));
        cluster.runFor(2);

        assertThat(cluster.topic("sales").lag()).isZero();
        assertThat(shop.bean(StateStore.class).get("total", "m", Long.class)).contains(100L);
    }

    @Test
    void anOldReplicaLearnsOfTheNewGraph() {
        deploy(Direct.class);
        send("1");
        Cluster.Replica next = cluster.start(Orders.class, PassThrough.class, Behind.class);
        orders.give(0, next);
        send("2");

        orders.give(0, shop);

        assertThat(totalAfterRewind()).isEqualTo(200);
    }

    @Test
    void aBoltMayBeInsertedByTheReleaseThatFirstRecordsTheGraph() {
        deploy(Direct.class);
        send("1");
        cluster.store.erase(histories().stream().map(StateRow::id).toList());

        deploy(PassThrough.class, Behind.class);

        assertThat(totalAfterRewind()).isEqualTo(100);
    }

    @Test
    void anInsertedBoltThatSplitsIsRefusedOnlyForEarlierRecords() {
        deploy(Direct.class);
        send("1");
        deploy(Halves.class, Behind.class);
        send("2");

        assertThat(totalAfterRewind()).isEqualTo(200);
        assertThat(orders.deadLetters())
                .singleElement()
                .asString()
                .contains("under another graph", "[orders:default]", "emits several tuples");
    }

    @Test
    void aRecordThatARemovedBoltHadSplitIsRefused() {
        deploy(Halves.class, Behind.class);
        send("1");
        deploy(Direct.class);

        assertThat(totalAfterRewind()).isEqualTo(100);
        assertThat(orders.deadLetters()).hasSize(1);
    }

    @Test
    void anInsertedStatefulBoltIsRefusedForEarlierRecords() {
        deploy(Direct.class);
        send("1");
        deploy(Charge.class, Behind.class);
        send("2");

        assertThat(totalAfterRewind()).isEqualTo(200);
        assertThat(orders.deadLetters()).singleElement().asString().contains("more than stateless bolts");
    }

    @Test
    void anAddedInputIsRefusedOnlyForEarlierRecords() {
        deploy(Direct.class);
        send("1");
        deploy(PassThrough.class, Both.class);
        send("2");

        assertThat(totalAfterRewind()).isEqualTo(300);
        assertThat(orders.deadLetters()).hasSize(1);
    }

    @Test
    void twoWalksThatWereOneCarryATupleEachOnceTheyRunSideBySide() {
        deploy(Direct.class);
        send("1");
        deploy(PassThrough.class, Behind.class);
        send("2");
        deploy(PassThrough.class, Both.class);
        send("3");

        assertThat(totalAfterRewind()).isEqualTo(400);
        assertThat(orders.deadLetters()).hasSize(2);
    }

    @Test
    void aWalkThatIsLeftOfTwoIsNotTakenForTheOther() {
        broken.set(true);
        deploy(PassThrough.class, Both.class);
        send("1");
        broken.set(false);
        deploy(PassThrough.class, Behind.class);

        assertThat(totalAfterRewind()).isEqualTo(200);
    }

    @Test
    void aBusinessKeyKnowsItsRecordAgainAndRepeatsWhatItEmitted() {
        deploy(Charge.class);
        send("1");
        deploy(Check.class, ChargeBehindCheck.class, Behind.class);

        assertThat(totalAfterRewind()).isEqualTo(100);
    }

    @Test
    void theGoldenHistory() {
        deploy(Direct.class);
        deploy(PassThrough.class, Behind.class);
        deploy(Direct.class);

        assertThat(histories()).singleElement().satisfies(row -> {
            assertThat(row.id()).hasToString("d231a7a2-ca1b-8973-9422-6997c333ffaf");
            assertThat(row.key()).isEqualTo("{\"list\":[\"__walks\",\"shop/total\"]}");
            assertThat(row.value())
                    .isEqualTo(
                            "{\"version\":1,\"graphs\":2,\"stateful\":[\"total\"],\"ways\":[{\"since\":1893456000000,"
                                    + "\"graphs\":[0,1],\"walks\":[[\"orders:default\"],[\"orders:default\",\"step:default\"]],"
                                    + "\"guessed\":[]}]}");
        });
    }
}
