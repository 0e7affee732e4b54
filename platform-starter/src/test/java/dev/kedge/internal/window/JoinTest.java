package dev.kedge.internal.window;

import static dev.kedge.internal.window.Events.THEN;
import static dev.kedge.internal.window.Events.at;
import static dev.kedge.internal.window.Events.second;
import static dev.kedge.internal.window.Events.tick;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.kedge.Bolt;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.Tuple;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.engine.Call;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.FakeTopic;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.Shop.Refunds;
import dev.kedge.internal.state.store.Namespace;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** G11, for joins. */
class JoinTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final FakeTopic orders = cluster.topic("orders");
    private final FakeTopic refunds = cluster.topic("refunds");

    @Bolt(name = "join", parallelism = 2)
    @Publish(topic = "pairs")
    @Publish(stream = "late-0", topic = "late-orders")
    @Publish(stream = "late-1", topic = "late-refunds")
    static class Inner {
        @Input(from = "orders", groupBy = "merchantId")
        @Input(from = "refunds", groupBy = "merchantId")
        @Join(within = "10s", lateness = "${lateness:100s}", unique = "${unique:}")
        String pair(Order order, Order refund) {
            return order.orderId() + refund.orderId();
        }
    }

    @Bolt("join")
    @Publish(topic = "pairs")
    static class Outer {
        @Input(from = "orders", groupBy = "merchantId")
        @Input(from = "refunds", groupBy = "merchantId")
        @Join(within = "10s", lateness = "100s", unique = "${unique:}")
        @Nullable
        String pair(@Nullable Order order, @Nullable Order refund) {
            if (order != null && refund != null && refund.amount() < 0) {
                throw new IllegalStateException("This pair is bad");
            }
            String pair = (order == null ? "-" : order.orderId()) + (refund == null ? "-" : refund.orderId());
            return pair.contains("tick") ? null : pair;
        }
    }

    @Bolt("join")
    @Publish(topic = "pairs")
    static class Left {
        @Input(from = "orders", groupBy = "merchantId")
        @Input(from = "refunds", groupBy = "merchantId")
        @Join(within = "10s", lateness = "100s")
        String pair(Order order, @Nullable Order refund) {
            return order.orderId() + (refund == null ? "-" : refund.orderId());
        }
    }

    @Bolt("count")
    @Windowed(size = "10s")
    @Publish(topic = "counts")
    @Publish(stream = "late", topic = "late-pairs")
    static class Count {
        @Input(from = "join")
        void add(String pair, State<String> all) {
            all.set(all.orElse("") + pair);
        }

        @WindowEnd
        String close(Pane<String, String> pane) {
            return Duration.between(THEN, pane.start()).toSeconds() + ":" + pane.value();
        }
    }

    private Cluster.Replica start(Class<?>... bolts) {
        return cluster.start(Stream.concat(Stream.of(Orders.class, Refunds.class), Stream.of(bolts))
                .toArray(Class<?>[]::new));
    }

    private void passTime(long second) {
        orders.send(tick(second));
        refunds.send(tick(second));
        cluster.runFor(4);
    }

    private List<String> pairs() {
        return cluster.published("pairs", String.class);
    }

    @Test
    void eachPairWithinTheIntervalGetsOneCallWithTheLaterTimeAndThenNothingIsKept() {
        start(Inner.class);

        orders.send(at(20, "a"), at(31, "b"), new Order("c", "other", 1, second(20)));
        refunds.send(at(10, "1"), at(30, "2"), at(9, "3"), at(42, "4"));
        passTime(200);

        assertThat(cluster.published("pairs"))
                .extracting(result -> result.payload(String.class), Tuple::eventTime, Tuple::key)
                .containsExactlyInAnyOrder(
                        tuple("a1", second(20), "m"), tuple("a2", second(30), "m"), tuple("b2", second(31), "m"));
        assertThat(cluster.store.count(new Namespace("shop/join", Namespace.Kind.JOIN)))
                .isZero();
    }

    private static List<String> idsAndTimes(boolean ordersFirst, boolean readAgain) {
        try (Cluster own = new Cluster()) {
            own.start(Orders.class, Refunds.class, Inner.class);
            for (String topic : ordersFirst ? List.of("orders", "refunds") : List.of("refunds", "orders")) {
                own.topic(topic).send(at(1, topic + 1), at(topic.length(), topic + 2));
                own.runFor(1);
            }
            if (readAgain) {
                own.published("pairs").clear();
                own.topic("orders").rewind();
                own.topic("refunds").rewind();
                own.runFor(1);
            }
            return own.published("pairs").stream()
                    .map(pair -> pair.payload(Object.class) + " " + pair.id() + " " + pair.eventTime())
                    .toList();
        }
    }

    @Test
    void aResultHasTheSameIdAndTimeWhicheverComesFirstAndWhenItIsSentAgain() {
        List<String> first = idsAndTimes(true, false);

        assertThat(first).hasSize(4).map(result -> result.split(" ", -1)[1]).doesNotHaveDuplicates();
        assertThat(idsAndTimes(false, false)).containsExactlyInAnyOrderElementsOf(first);
        assertThat(idsAndTimes(true, true)).containsExactlyInAnyOrderElementsOf(first);
    }

    @Test
    void anUnmatchedTupleGetsItsCallOnceTheWatermarkExceedsItsTimePlusTheInterval() {
        start(Outer.class);
        orders.send(at(0, "a"), at(30, "b"));
        refunds.send(at(35, "1"), at(60, "2"));

        passTime(110);
        assertThat(pairs()).containsExactly("b1");

        passTime(111);
        assertThat(pairs()).containsExactly("b1", "a-");
        assertThat(cluster.published("pairs").get(1).eventTime()).isEqualTo(second(10));

        passTime(300);
        assertThat(pairs()).containsExactly("b1", "a-", "-2");
    }

    @Test
    void aPairThatFailsGetsALetterOfItsOwnAndSparesTheOthers() {
        start(Outer.class);
        refunds.send(at(1, "1"), new Order("2", "m", -1, second(2)), at(3, "3"));
        cluster.runFor(1);

        orders.send(at(4, "a"));
        passTime(200);
        cluster.runFor(60);

        assertThat(pairs()).containsExactly("a1", "a3");
        assertThat(orders.deadLetters()).isEmpty();
        assertThat(cluster.letterCauses).singleElement().asString().contains("This pair is bad");
    }

    @Test
    void onlyTheSideOppositeANullableParameterIsOuterAndANullKeyMatchesNothing() {
        start(Left.class);

        orders.send(at(0, "a"), new Order("b", null, 1, second(1)), at(300, "c"));
        refunds.send(at(50, "1"), new Order("2", null, 1, second(1)), at(200, "3"));
        cluster.runFor(4);

        assertThat(pairs()).containsExactlyInAnyOrder("a-", "b-");
    }

    @Test
    void aTupleBehindTheWatermarkGoesToItsSidesLateStream() {
        cluster.with("lateness=0s");
        start(Inner.class);
        orders.send(at(20, "a"));
        passTime(20);

        orders.send(at(19, "b"));
        refunds.send(at(19, "1"), at(20, "2"));
        cluster.runFor(1);

        assertThat(pairs()).containsExactly("a2");
        assertThat(cluster.published("late-orders", Order.class)).containsExactly(at(19, "b"));
        assertThat(cluster.published("late-refunds", Order.class)).containsExactly(at(19, "1"));
    }

    @Test
    void aWindowDownstreamWaitsForEveryResultWithNoLatenessOfItsOwn() {
        start(Outer.class, Count.class);
        orders.send(at(5, "a"), at(22, "b"));
        passTime(105);

        refunds.send(at(25, "1"));
        passTime(200);

        assertThat(cluster.published("counts", String.class)).containsExactly("10:a-", "20:b1");
        assertThat(cluster.published("late-pairs")).isEmpty();
    }

    @Test
    void aResultThatTheWindowDownstreamCouldNotWaitForCountsInItsFirstOpenWindow() {
        start(Outer.class, Count.class);
        cluster.runFor(1);
        cluster.store.advanceWatermark("shop/count", second(30).toEpochMilli());

        orders.send(at(5, "a"));
        refunds.send(at(6, "1"));
        passTime(200);

        assertThat(cluster.published("counts", String.class)).containsExactly("30:a1");
    }

    @Test
    void aTupleMayHaveMorePartnersThanOneCallCanEmit() {
        start(Inner.class);
        int partners = Call.OUTBOX_LIMIT + 50;
        IntStream.range(0, partners).forEach(i -> refunds.send(at(i % 10, "r" + i)));
        cluster.runFor(2);

        orders.send(at(5, "a"));
        passTime(200);

        assertThat(new HashSet<>(pairs())).hasSize(partners);
        assertThat(cluster.published("pairs"))
                .hasSize(partners)
                .allSatisfy(pair -> assertThat(pair.eventTime())
                        .isEqualTo(second(Math.max(
                                5, Integer.parseInt(pair.payload(String.class).substring(2)) % 10))));
    }

    @Test
    void aTupleThatHasMetItsUniquePartnerIsNotKeptAndASecondPartnerIsRefused() {
        cluster.with("unique=orders");
        start(Outer.class);
        IntStream.range(0, 100).forEach(i -> refunds.send(at(1, "r" + i)));
        cluster.runFor(1);

        orders.send(at(2, "a"), at(20, "b"));
        cluster.runFor(1);
        refunds.send(at(12, "1"), at(13, "2"));
        cluster.runFor(1);

        assertThat(cluster.store.rows(new Namespace("shop/join", Namespace.Kind.JOIN), null, 9))
                .singleElement()
                .satisfies(row -> assertThat(row.value().split("orderId", -1)).hasSize(3));
        passTime(200);
        assertThat(pairs()).hasSize(102).doesNotHaveDuplicates().endsWith("a1", "-2");
        assertThat(orders.deadLetters())
                .singleElement()
                .asString()
                .contains("another tuple from 'orders' for the key \"m\"");
    }

    sealed interface Move {}

    record Charge(String id) implements Move {}

    record Credit(String id) implements Move {}

    @Bolt("moves")
    static class Moves {
        @Input(from = "refunds")
        Move move(Order refund) {
            return refund.amount() > 0 ? new Charge(refund.orderId()) : new Credit(refund.orderId());
        }
    }

    @Bolt("join")
    @Publish(topic = "pairs")
    static class All {
        @Input(from = "orders", grouping = Grouping.GLOBAL)
        @Input(from = "moves", grouping = Grouping.GLOBAL)
        @Join(within = "10s", lateness = "100s")
        String pair(Order order, Move move) {
            return order.orderId() + move;
        }
    }

    @Test
    void aKeptTupleComesBackAsItsOwnClassAndGlobalInputsAllMatch() {
        Cluster.Replica shop = start(Moves.class, All.class);
        refunds.send(at(1, "1"), new Order("2", "other", -1, second(2)));
        cluster.runFor(1);
        shop.restart();

        orders.send(at(3, "a"));
        cluster.runFor(1);

        assertThat(pairs()).containsExactly("aCharge[id=1]", "aCredit[id=2]");
    }
}
