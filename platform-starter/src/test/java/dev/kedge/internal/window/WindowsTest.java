package dev.kedge.internal.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.RetryLaterException;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.TopologyOperations;
import dev.kedge.Tuple;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.assembly.StateFeature;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.spi.DeadLetterPublisher.Letter;
import dev.kedge.internal.spi.InTransit;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.FakeTopic;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.Shop.Refunds;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.json.JsonMapper;

/** G11: windows are right. Event times are seconds after a moment long before the clock's. */
class WindowsTest {

    private static final Instant THEN = Instant.parse("2010-12-01T08:00:00Z");
    private static final Namespace PANES = new Namespace("shop/gmv", Namespace.Kind.PANE);

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final FakeTopic orders = cluster.topic("orders");
    private final FakeTopic refunds = cluster.topic("refunds");
    private int sent;

    private Cluster.Replica start(Class<?>... more) {
        List<Class<?>> beans = new ArrayList<>(List.of(Orders.class, Refunds.class, Gmv.PerMinute.class));
        beans.addAll(List.of(more));
        return cluster.start(beans.toArray(Class<?>[]::new));
    }

    private Order at(long second, long amount) {
        return at(THEN.plusSeconds(second), amount);
    }

    private Order at(Instant time, long amount) {
        return new Order("o" + sent++, "m", amount, time);
    }

    private static Gmv gmv(long start, long amount) {
        return new Gmv("m", THEN.plusSeconds(start), amount);
    }

    private List<Gmv> results() {
        return cluster.published("gmv", Gmv.class);
    }

    @Test
    void allInputsFoldIntoOnePaneWhichClosesOnceEveryPartitionIsPastItsEndByTheLateness() {
        start();
        orders.send(at(0, 100), at(THEN.plusMillis(59_999), 20), at(60, 5), at(70, 0));
        refunds.send(at(30, 1), at(69, 0));
        cluster.runFor(3);
        assertThat(results()).isEmpty();

        refunds.send(at(59, 2), at(70, 0));
        cluster.runFor(3);

        assertThat(results()).containsExactly(gmv(0, 117));
        Tuple result = cluster.published("gmv").get(0);
        assertThat(result.key()).isEqualTo("m");
        assertThat(result.eventTime()).isEqualTo(THEN.plusMillis(59_999));
        assertThat(cluster.store.earliestDue(PANES))
                .isEqualTo(THEN.plusSeconds(120).toEpochMilli());
    }

    @Test
    void windowsBeforeTheEpochAreAlignedToItToo() {
        start();

        orders.send(at(Instant.ofEpochMilli(-1), 1), at(Instant.EPOCH, 2));
        cluster.runFor(75);

        assertThat(results())
                .containsExactly(new Gmv("m", Instant.ofEpochSecond(-60), 1), new Gmv("m", Instant.EPOCH, 2));
    }

    @Test
    void aTupleIsCountedOrLateButNeverBothEvenWhenItIsReadAgain() {
        start();
        Order counted = at(5, 1);
        Order late = at(6, 10);
        orders.send(counted, at(70, 0));
        cluster.runFor(12);

        orders.send(late, counted, late);
        cluster.runFor(1);
        orders.rewind();
        cluster.runFor(1);

        assertThat(results()).containsExactly(gmv(0, 1));
        assertThat(cluster.published("late", Order.class)).containsExactly(late, late);
        assertThat(cluster.published("late").stream().map(Tuple::id).distinct()).hasSize(1);
    }

    @Test
    void aFoldThatLosesTheRaceWithTheWatermarkBecomesLate() {
        start();
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("write")) {
                cluster.store.advanceWatermark("shop/gmv", THEN.plusSeconds(60).toEpochMilli());
            }
            return call.proceed();
        };

        orders.send(at(5, 1));
        cluster.runFor(100);

        assertThat(results()).isEmpty();
        assertThat(cluster.published("late")).hasSize(1);
    }

    @Test
    void windowsCloseWhenOnePartitionGoesSilentAndThenAllButNeverPastOneWithABacklog() {
        start();
        orders.partitions(3).sendTo(0, at(1, 1), at(200, 2)).sendTo(1, at(2, 10), at(75, 20));
        cluster.runFor(1);
        orders.pause(1, true);
        orders.sendTo(1, at(76, 300));

        cluster.runFor(600);
        assertThat(results()).containsExactly(gmv(0, 11));

        orders.pause(1, false);
        cluster.runFor(55);
        assertThat(results()).containsExactly(gmv(0, 11), gmv(60, 320), gmv(180, 2));
        assertThat(cluster.published("late")).isEmpty();
    }

    @Test
    void windowsStayOpenWhileTheBrokerIsDown() {
        start();
        orders.send(at(1, 1));
        cluster.runFor(15);

        orders.setDown(true);
        cluster.runFor(600);
        orders.setDown(false);
        cluster.runFor(5);
        orders.send(at(2, 10));
        cluster.runFor(75);

        assertThat(results()).containsExactly(gmv(0, 11));
    }

    @Test
    void anHoursBacklogReadOnePartitionAfterAnotherGivesTheWindowsOfALiveRun() {
        orders.partitions(2).pause(1, true);
        IntStream.range(0, 720).forEach(i -> orders.sendTo(i % 2, at(5L * i, 1)));
        start();
        cluster.runFor(60);
        assertThat(results()).isEmpty();

        orders.pause(1, false);
        cluster.runFor(30);

        assertThat(results())
                .isEqualTo(
                        IntStream.range(0, 60).mapToObj(i -> gmv(60L * i, 12)).toList());
    }

    @Test
    void aClockThatIsADayAheadClosesNothingAndReadingsThatAreAnHourOldAreLate() {
        start();
        Order old = at(Cluster.START.minusSeconds(3_600), 1_000);
        for (int second = 0; second < 120; second++) {
            orders.send(at(cluster.now().plus(Duration.ofDays(1)), 500), at(cluster.now(), 1));
            if (second == 30) {
                orders.send(old);
            }
            cluster.runFor(1);
        }

        assertThat(results()).containsExactly(new Gmv("m", Cluster.START, 60));
        assertThat(cluster.published("late", Order.class)).containsExactly(old);
    }

    @Test
    void aSlidingWindowFoldsATupleIntoEachOfItsWindowsThatIsOpen() {
        cluster.with("gmv.slide=20s");
        start();
        orders.send(at(25, 1), at(45, 10), at(55, 0));
        cluster.runFor(11);

        orders.send(at(25, 100));
        cluster.runFor(60);

        assertThat(results()).containsExactly(gmv(-20, 1), gmv(0, 111), gmv(20, 111), gmv(40, 10));
    }

    @Bolt("slow")
    record Slow(AtomicBoolean blocked) {
        @Input(from = "gmv")
        Gmv pass(Gmv minute) {
            if (blocked.get()) {
                throw new RetryLaterException("blocked");
            }
            return minute;
        }
    }

    @Bolt("rollup")
    @Windowed(size = "5m")
    @Publish(topic = "rollup")
    static class BehindSlow {
        @Input(from = "slow", grouping = Grouping.GLOBAL)
        void add(Gmv minute, State<Long> total) {
            total.set(total.orElse(0L) + minute.amount());
        }

        @WindowEnd
        Pane<Void, Long> close(Pane<Void, Long> pane) {
            return pane;
        }
    }

    @Test
    void aResultThatIsHeldUpOnItsWayIsNeverLateForAWindowDownstream() {
        AtomicBoolean blocked = new AtomicBoolean(true);
        cluster.with(AtomicBoolean.class, blocked);
        start(Slow.class, BehindSlow.class);
        orders.send(at(0, 1), at(299, 10), at(3_600, 0));
        cluster.runFor(120);

        blocked.set(false);
        cluster.runFor(31);

        assertThat(cluster.published("rollup", Object.class))
                .containsExactly(new Pane<>(null, THEN, THEN.plusSeconds(300), 11L));
    }

    @Test
    void chainedWindowsCloseEvenIfEveryRecordCameAheadOfItsTime() {
        start(Gmv.PerFiveMinutes.class);

        orders.send(at(Cluster.START.plusSeconds(5), 1), at(Cluster.START.plusSeconds(65), 2));
        cluster.runFor(309);
        assertThat(cluster.published("rollup")).isEmpty();
        cluster.runFor(1);

        assertThat(cluster.published("rollup", Gmv.class)).containsExactly(new Gmv("m", Cluster.START, 3));
    }

    @Bolt("refunded")
    @Windowed(size = "1m")
    static class Refunded {
        @Input(from = "refunds")
        void add(Order refund, State<Order> last) {
            last.set(refund);
        }

        @WindowEnd
        Order close(Pane<String, Order> pane) {
            return pane.value();
        }
    }

    @Bolt("both")
    @Windowed(size = "1m")
    @Publish(topic = "both")
    static class Both {
        @Input(from = "orders", groupBy = "merchantId")
        @Input(from = "refunded", groupBy = "merchantId")
        void count(Order order, State<Long> count) {
            count.set(count.orElse(0L) + 1);
        }

        @WindowEnd
        long close(Pane<String, Long> pane) {
            return pane.value();
        }
    }

    @Test
    void aWindowUpstreamThatNeverGetsInputHoldsNothingOpen() {
        cluster.start(Orders.class, Refunds.class, Refunded.class, Both.class);

        orders.send(at(1, 1), at(2, 1), at(60, 1));
        cluster.runFor(12);

        assertThat(cluster.published("both", Long.class)).containsExactly(2L);
    }

    @Test
    void theWatermarkWaitsForTuplesThatAreBetweenReplicas() {
        CompletableFuture<Void> cleared = new CompletableFuture<>();
        cluster.with(InTransit.class, component -> cleared);
        start();
        orders.send(at(1, 1), at(70, 0));
        cluster.runFor(20);
        assertThat(results()).isEmpty();

        cleared.complete(null);
        cluster.runFor(1);

        assertThat(results()).containsExactly(gmv(0, 1));
    }

    @Test
    void severalReplicasSendAResultOnceAndAnotherTakesOverFromOneThatDies() {
        List<Cluster.Replica> replicas = List.of(start(), start(), start());
        IntStream.range(0, 10).forEach(i -> orders.send(at(60L * i, 1)));
        cluster.runFor(15);
        assertThat(results()).hasSize(9).doesNotHaveDuplicates();

        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("write") && replicas.stream().allMatch(Cluster.Replica::isAlive)) {
                replica.kill();
                return true;
            }
            return call.proceed();
        };
        cluster.runFor(65);

        assertThat(replicas).filteredOn(Cluster.Replica::isAlive).hasSize(2);
        assertThat(results()).hasSize(10).doesNotHaveDuplicates();
    }

    @Bolt("gmv")
    @Windowed(size = "1m")
    @Publish(topic = "gmv")
    record Numbered(AtomicInteger calls) {
        @Input(from = "orders", groupBy = "merchantId")
        void keep(Order order, State<Order> last) {
            last.set(order);
        }

        @WindowEnd
        int close(Pane<String, Order> pane) {
            return calls.incrementAndGet();
        }
    }

    @Test
    void aResultThatIsSentAgainAfterACrashHasTheSameValueAndId() {
        Cluster.Replica shop =
                cluster.with(AtomicInteger.class, new AtomicInteger()).start(Orders.class, Numbered.class);
        orders.send(at(1, 1));
        cluster.clock.await(() -> !cluster.published("gmv").isEmpty(), Duration.ofMinutes(2));

        shop.restart();
        cluster.runFor(10);

        assertThat(cluster.published("gmv", Integer.class)).containsExactly(1, 1);
        assertThat(cluster.published("gmv").stream().map(Tuple::id).distinct()).hasSize(1);
        assertThat(cluster.store.earliestDue(PANES)).isEqualTo(StateRow.NEVER);
    }

    @Bolt("report")
    record Report(AtomicBoolean broken) {
        @Input(from = "gmv")
        void write(Gmv minute) {
            if (broken.get()) {
                throw new NonRetryableException("a bug");
            }
        }
    }

    @Test
    void aResultThatIsDeadLetteredHoldsNothingUpAndCanBeReplayed() {
        AtomicBoolean broken = new AtomicBoolean(true);
        cluster.with(AtomicBoolean.class, broken);
        TopologyOperations operations =
                start(Report.class, Gmv.PerFiveMinutes.class).bean(TopologyOperations.class);
        orders.send(at(1, 1), at(310, 0));
        cluster.runFor(15);
        assertThat(cluster.letters).map(Letter::value).containsExactly(new Pane<>("m", THEN, THEN.plusSeconds(60), 1L));
        assertThat(cluster.published("rollup")).hasSize(1);

        broken.set(false);
        assertThat(operations.replayDeadLetters("__due.gmv")).isOne();
        cluster.runFor(2);

        assertThat(results()).containsExactly(gmv(0, 1), gmv(0, 1));
        assertThat(cluster.published("rollup-late")).isEmpty();
        assertThat(operations.replayDeadLetters("__due.gmv")).isZero();
    }

    @Test
    void aPaneThatCannotBeReadIsDeadLetteredWithWhatWasStored() {
        Cluster.Replica old = start();
        orders.send(at(1, 42));
        cluster.runFor(1);
        old.kill();

        cluster.with(AtomicInteger.class, new AtomicInteger()).start(Orders.class, Numbered.class);
        cluster.runFor(70);

        assertThat(cluster.letterCauses)
                .singleElement()
                .satisfies(cause -> assertThat(cause).hasMessageContainingAll("'gmv'", "\"m\""));
        byte[] letter =
                new JsonCodec(JsonMapper.shared()).write(cluster.letters.get(0).value(), List.of());
        assertThat(new String(letter, StandardCharsets.UTF_8)).contains("\"value\":42");
    }

    enum Kind {
        ORDER
    }

    record Price(BigDecimal amount) {}

    @SuppressWarnings("ArrayRecordComponent") // An array is one of the keys.
    record Line(Kind kind, int size, Price price, byte[] code) {}

    @Bolt("lines")
    static class Lines {
        @Input(from = "orders")
        void split(Order order, Emitter<Line> out) {
            out.emit(new Line(Kind.ORDER, 3, new Price(new BigDecimal("0.10")), new byte[] {7}));
        }
    }

    @Bolt("composite")
    @Windowed(size = "1m")
    @Publish(topic = "keys")
    static class ByMany {
        @Input(
                from = "lines",
                groupBy = {"kind", "size", "price", "code"})
        void mark(Line line, State<Boolean> seen) {
            seen.set(true);
        }

        @WindowEnd
        Object close(Pane<List<Object>, Boolean> pane) {
            return pane.key();
        }
    }

    @Bolt("single")
    @Windowed(size = "1m")
    @Publish(topic = "keys")
    static class BySize {
        @Input(from = "lines", groupBy = "size")
        void mark(Line line, State<Boolean> seen) {
            seen.set(true);
        }

        @WindowEnd
        Integer close(Pane<Integer, Boolean> pane) {
            return pane.key();
        }
    }

    @Test
    void aPanesKeyComesBackAsTheTypeThatItsMethodTakes() {
        cluster.start(Orders.class, Lines.class, ByMany.class, BySize.class);

        orders.send(at(1, 1));
        cluster.runFor(61);

        assertThat(cluster.published("keys", Object.class))
                .usingRecursiveFieldByFieldElementComparator()
                .containsExactlyInAnyOrder(
                        3, List.of(Kind.ORDER, 3L, new Price(new BigDecimal("0.10")), new byte[] {7}));
    }

    @Test
    void aWindowedBoltHasNoSingleValueToRead() {
        StateStore store = start().bean(StateStore.class);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> store.get("gmv", "m", Long.class))
                .withMessageContaining("each window");
    }

    @Bolt("unread")
    @Windowed(size = "1m")
    static class WithNoLateReader {
        @Input(from = "orders", groupBy = "merchantId")
        void count(Order order, State<Long> count) {
            count.set(count.orElse(0L) + 1);
        }

        @WindowEnd
        void close(Pane<String, Long> pane) {}
    }

    @Test
    void lateTuplesShowInHealthForSomeMinutesIfNothingTakesThem() {
        Troubles troubles = cluster.start(Orders.class, Refunds.class, Gmv.PerMinute.class, WithNoLateReader.class)
                .bean(StateFeature.class);
        cluster.topic("orders").send(new Order("first", "m", 1, Cluster.START));
        cluster.runFor(100);
        assertThat(troubles.troubles()).isEmpty();

        cluster.topic("orders").send(new Order("delayed", "m", 1, Cluster.START));
        cluster.runFor(5);

        assertThat(cluster.published("late")).hasSize(1);
        assertThat(troubles.troubles()).singleElement().asString().contains("'unread' drops tuples", "'late'");
        cluster.runFor(300);
        assertThat(troubles.troubles()).isEmpty();
    }
}
