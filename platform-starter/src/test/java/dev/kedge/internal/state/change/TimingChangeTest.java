package dev.kedge.internal.state.change;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Cluster.Replica;
import dev.kedge.internal.state.Shop;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Refunds;
import dev.kedge.internal.state.TimedBolts;
import dev.kedge.internal.state.TimedBolts.Amounts;
import dev.kedge.internal.state.TimedBolts.Days;
import dev.kedge.internal.state.TimedBolts.Refunded;
import dev.kedge.internal.state.TimedBolts.Result;
import dev.kedge.internal.state.TimedBolts.Rolling;
import dev.kedge.internal.state.TimedBolts.Visits;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.StateRow;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Releases that change sessions, joins, calendars, slices and maps. */
class TimingChangeTest extends Releases {

    @Bolt("visits")
    @Windowed(size = "1m")
    static class VisitsAsMinutes extends TimedBolts.Summing {}

    @Bolt("rolling")
    @Windowed(size = "2m", slide = "1m")
    @Publish(topic = "rolling")
    static class Unsliced extends TimedBolts.Summing {}

    @Bolt("refunded")
    @Publish(topic = "refunded")
    static class Swapped {
        @Input(from = "refunds", groupBy = "merchantId")
        @Input(from = "orders", groupBy = "merchantId")
        @Join(within = "60s")
        String match(@Nullable Order refund, Order order) {
            return "";
        }
    }

    @Bolt("refunded")
    @Publish(topic = "refunded")
    static class Inner {
        @Input(from = "orders", groupBy = "merchantId")
        @Input(from = "refunds", groupBy = "merchantId")
        @Join(within = "60s")
        String match(Order order, Order refund) {
            return "";
        }
    }

    @Bolt("refunded")
    @Publish(topic = "refunded")
    static class Unique {
        @Input(from = "orders", groupBy = "merchantId")
        @Input(from = "refunds", groupBy = "merchantId")
        @Join(within = "60s", unique = "orders")
        String match(Order order, Order refund) {
            return "";
        }
    }

    static final class Before {
        record Line(String merchantId, long amount) {}
    }

    static final class After {
        record Line(String merchantId, long cents) {}

        record Item(String merchantId, long amount) {}
    }

    abstract static class Joining<T> {
        @Input(from = "lines", groupBy = "merchantId")
        @Input(from = "refunds", groupBy = "merchantId")
        @Join(within = "60s")
        void match(T line, Order refund) {}
    }

    @Bolt("lines")
    static class Lines {
        @Input(from = "orders")
        Before.Line of(Order order) {
            return new Before.Line(order.merchantId(), order.amount());
        }
    }

    @Bolt("lines")
    static class LinesInCents {
        @Input(from = "orders")
        After.Line of(Order order) {
            return new After.Line(order.merchantId(), order.amount());
        }
    }

    @Bolt("lines")
    static class Items {
        @Input(from = "orders")
        After.Item of(Order order) {
            return new After.Item(order.merchantId(), order.amount());
        }
    }

    @Bolt("matched")
    static class Matched extends Joining<Object> {}

    @Bolt("amounts")
    static class KeyedByText {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> count, StateMap<String, String> orders) {}
    }

    @Bolt("amounts")
    static class KeyedByInteger {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> count, StateMap<Integer, String> orders) {}
    }

    @Bolt("amounts")
    static class WithoutMap {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> count) {}
    }

    @Bolt("basket")
    static class Basket {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, StateMap<String, Before.Line> lines) {
            lines.put(order.orderId(), new Before.Line("", order.amount()));
        }
    }

    @Bolt("basket")
    static class BasketInCents {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, StateMap<String, After.Line> lines) {}
    }

    private Replica release(Class<?>... bolts) {
        return start(Stream.concat(Stream.of(Refunds.class), Stream.of(bolts)).toArray(Class<?>[]::new));
    }

    private void runWithAnOrder(Class<?>... bolts) {
        Replica first = release(bolts);
        order(0);
        stop(first);
    }

    private static void assertWarns(Replica replica, String... words) {
        assertThat(troubles(replica)).singleElement().asString().contains(words);
    }

    /** Moves the watermarks of both inputs to a time that has just come. */
    private void moveOn(long seconds) {
        cluster.runFor(seconds);
        List.of("orders", "refunds").forEach(spout -> cluster.topic(spout).send(new Order("x", "x", 1, cluster.now())));
        cluster.runFor(70);
    }

    @Test
    void anUnchangedReleaseSaysNothingThoughClosedSessionsWait() {
        Class<?>[] all = {Visits.class, Rolling.class, Days.class, Refunded.class, Amounts.class};
        runWithAnOrder(all);
        cluster.store.put(
                new Namespace("shop/visits", Kind.PANE), new StateRow(UUID.randomUUID(), 0, "\"m\"", "1", 0, 77_000));

        Replica next = release(all);

        assertThat(troubles(next)).isEmpty();
        assertThat(record().value())
                .contains(
                        "\"window\":{\"size\":1,\"slide\":1,\"calendar\":{\"zone\":\"Europe/Berlin\",\"unit\":\"DAYS\"}}",
                        "\"gap\":60000}",
                        "\"sliced\":true}",
                        "\"mapKey\":\"whole number\"}",
                        """
                        "join":{"within":60000,"sides":[{"input":"orders:default","type":"Order","outer":true,"unique":false},\
                        {"input":"refunds:default","type":"Order","outer":false,"unique":false}]}""")
                .doesNotContain("\"left\":{");
    }

    @Test
    void anotherGapIsReportedUntilTheWatermarkHasPassed() {
        runWithAnOrder(Visits.class);

        cluster.with("gap=5m");
        Replica next = release(Visits.class);
        moveOn(100);

        assertWarns(
                next,
                "'visits' has sessions with a gap of 5m, and has run with sessions with a gap of 1m",
                "start before 2030-01-01T00:06:01");
        moveOn(600);
        assertThat(troubles(next)).isEmpty();
    }

    @Test
    void anotherZoneIsReported() {
        runWithAnOrder(Days.class);

        cluster.with("zone=Asia/Tokyo");

        assertWarns(
                release(Days.class),
                "'days' has windows of 1d in Asia/Tokyo, and has run with windows of 1d in Europe/Berlin",
                "start before 2030-01-01T23:00:00Z are partial",
                "end after 2030-01-02T15:00:00Z are whole");
    }

    @Test
    void anotherWithinIsReportedUntilTheWatermarkHasPassed() {
        runWithAnOrder(Refunded.class);

        cluster.with("within=2m");
        Replica next = release(Refunded.class);

        assertWarns(next, "'refunded' has a join within 2m, and has run with a join within 1m");
        moveOn(600);
        assertThat(troubles(next)).isEmpty();
    }

    @Test
    void swappedInputsAreReported() {
        runWithAnOrder(Refunded.class);

        assertWarns(
                release(Swapped.class),
                "joins [refunds:default, orders:default], and has joined [orders:default, refunds:default]");
    }

    @Test
    void aJoinThatBecomesOuterIsReported() {
        runWithAnOrder(Inner.class);

        assertWarns(release(Refunded.class), "'refunded' has gained a @Nullable parameter");
    }

    @Test
    void anInputThatIsNoLongerUniqueIsReported() {
        runWithAnOrder(Unique.class);

        assertWarns(release(Inner.class), "An input of 'refunded' is no longer unique");
    }

    @Test
    void anotherTypeOfAnInputIsReported() {
        runWithAnOrder(Lines.class, Matched.class);

        assertWarns(release(Items.class, Matched.class), "joins the types [Item, Order], and has joined [Line, Order]");
    }

    @Test
    void aLostFieldOfAJoinsTuplesIsFoundAtStartUp() {
        runWithAnOrder(Lines.class, Matched.class);

        assertWarns(release(LinesInCents.class, Matched.class), "'matched' has data in the field 'amount'");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100})
    void aLostFieldOfTheLastValueOfAMapIsFoundAtStartUp(int size) {
        Replica first = release(Basket.class);
        IntStream.range(1, size).forEach(i -> cluster.topic("orders").send(Shop.order("a" + i, "m", 0)));
        cluster.topic("orders").send(Shop.order("z", "m", 5));
        cluster.runFor(2);
        stop(first);

        assertWarns(release(BasketInCents.class), "'basket' has data in the field 'amount'");
    }

    @Test
    void anotherTypeOfAMapsKeysIsReportedUnlessItGivesTheSamePositions() {
        runWithAnOrder(Amounts.class);

        Replica same = release(KeyedByInteger.class);
        assertThat(troubles(same)).isEmpty();
        stop(same);

        assertWarns(
                release(KeyedByText.class), "StateMap of 'amounts' has keys of text, and has had keys of whole number");
    }

    @Test
    void mapsThatNothingReadsAreOrphansWhichCanBeDroppedAlone() {
        runWithAnOrder(Amounts.class);
        Replica next = release(WithoutMap.class);
        assertWarns(next, "maps of 'amounts', which no longer has a StateMap");
        cluster.with(setting("drop", troubles(next).get(0)));
        stop(next);

        Replica dropping = release(WithoutMap.class);
        cluster.runFor(10);

        assertThat(troubles(dropping)).isEmpty();
        assertThat(cluster.store.hasRows(new Namespace("shop/amounts", Kind.MAP)))
                .isFalse();
        assertThat(state(dropping, "amounts", Long.class)).contains(1L);
    }

    @Test
    void sessionsThatBecomeFixedWindowsAreOrphansAndTheFirstWindowsArePartial() {
        runWithAnOrder(Visits.class);

        assertThat(troubles(release(VisitsAsMinutes.class)))
                .anyMatch(each -> each.contains("sessions that were not sent of 'visits', which now has windows of 1m"))
                .anyMatch(each -> each.contains("has windows of 1m, and has run with sessions with a gap of 1m"));
    }

    @Test
    void removingAMergeOrphansTheSlices() {
        runWithAnOrder(Rolling.class);

        assertWarns(
                release(Unsliced.class),
                "slices of windows that were not sent of 'rolling', which no longer has a @Merge");
    }

    @Test
    void addingAMergeIsNoChange() {
        runWithAnOrder(Unsliced.class);
        cluster.runFor(1);

        Replica next = release(Rolling.class);
        order(1);
        cluster.runFor(20);
        assertThat(troubles(next)).isEmpty();

        order(600);
        assertThat(cluster.published("rolling", Result.class)).map(Result::sum).containsExactly(200L, 200L);
    }

    @Test
    void addingAMergeBesideAReplicaWithoutItIsReported() {
        release(Unsliced.class);
        order(0);

        Replica next = release(Rolling.class);
        cluster.runFor(30);

        assertWarns(next, "'rolling' has gained @Merge, and a replica without it has run beside this one");
    }
}
