package dev.kedge.internal.state;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.Publish;
import dev.kedge.RetryLaterException;
import dev.kedge.RetryPolicy;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.Tuple;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Namespace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** G10: a tuple changes State once, whatever is retried, replayed, killed, rewound or rebalanced. */
class ExactStateTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final FakeTopic orders = cluster.topic("orders");

    @Bolt(name = "totals", parallelism = 4)
    @Publish(topic = "totals")
    static class Totals {
        @Input(from = "orders", groupBy = "merchantId")
        long add(Order order, State<Long> total, Tuple tuple) {
            total.set(total.orElse(0L) + order.amount());
            if (order.orderId().equals("flaky") && tuple.attempt() < 3) {
                throw new IllegalStateException("not yet");
            }
            return total.orElse(0L);
        }
    }

    private static Long total(Cluster.Replica replica, String merchant) {
        return replica.bean(StateStore.class)
                .get("totals", merchant, Long.class)
                .orElse(null);
    }

    @Test
    void anAttemptThatThrowsChangesNothingAndItsKeyWaits() {
        Cluster.Replica shop = cluster.start(Orders.class, Totals.class);

        orders.send(order("1", "m", 1), order("flaky", "m", 10), order("3", "m", 100));
        cluster.runFor(2);

        assertThat(cluster.published("totals", Long.class)).containsExactly(1L, 11L, 111L);
        assertThat(total(shop, "m")).isEqualTo(111);
    }

    @Test
    void aRewoundTopicChangesNothingAndGetsTheSameEmitsWithTheSameIds() {
        Cluster.Replica shop = cluster.start(Orders.class, Totals.class);
        orders.send(order("1", "m", 1), order("2", "m", 10));
        cluster.runFor(1);

        orders.rewind();
        cluster.runFor(1);

        assertThat(total(shop, "m")).isEqualTo(11);
        assertThat(cluster.published("totals", Long.class)).containsExactly(1L, 11L, 1L, 11L);
        assertThat(cluster.published("totals").stream().map(Tuple::id).distinct())
                .hasSize(2);
    }

    @Test
    void stateIsNeitherLostNorCountedTwiceWhenAPartitionMovesAwayAndBackAndParallelismDoubles() {
        Cluster.Replica first = cluster.start(Orders.class, Totals.class);
        Cluster.Replica second =
                cluster.with("kedge.components.totals.parallelism=8").start(Orders.class, Totals.class);

        for (Cluster.Replica owner : List.of(first, second, first, second)) {
            orders.give(0, owner);
            IntStream.range(0, 20).forEach(i -> orders.send(order("o", "m" + i % 5, 1)));
            cluster.clock.runUntilIdle();
            assertThat(orders.lag()).as("applied, and not yet committed").isPositive();
        }
        cluster.runFor(1);

        assertThat(orders.lag()).isZero();
        assertThat(IntStream.range(0, 5).mapToObj(i -> total(first, "m" + i))).containsOnly(16L);
    }

    @Test
    void aReplicaThatFrozeBeforeItsWriteIsFencedWhenItWakes() {
        Cluster.Replica zombie = cluster.start(Orders.class, Totals.class);
        Cluster.Replica successor = cluster.start(Orders.class, Totals.class);
        List<Object> zombieWrites = new ArrayList<>();
        cluster.fault = (replica, call) -> {
            if (replica != zombie || !call.getMethod().getName().equals("write")) {
                return call.proceed();
            }
            zombie.setFrozen(true);
            orders.send(order("2", "m", 10)).give(0, successor);
            cluster.clock.runUntilIdle();
            zombie.setFrozen(false);
            zombieWrites.add(call.proceed());
            return zombieWrites.get(0);
        };

        orders.send(order("1", "m", 1)).give(0, zombie);
        cluster.runFor(2);

        assertThat(zombieWrites).containsExactly(false);
        assertThat(total(successor, "m")).isEqualTo(11);
    }

    @Bolt("totals")
    @RetryPolicy(attempts = 1)
    static class Impatient {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }
    }

    @Test
    void anOutageOfTheStoreDeadLettersNothingAndWorkResumesByItself() {
        Cluster.Replica shop = cluster.start(Orders.class, Impatient.class);
        cluster.fault = (replica, call) -> {
            throw new RetryLaterException("down");
        };
        IntStream.range(0, 100).forEach(i -> orders.send(order("o" + i, "m", 1)));
        cluster.runFor(300);
        assertThat(orders.lag()).isEqualTo(100);

        cluster.fault = (replica, call) -> call.proceed();
        cluster.runFor(31);

        assertThat(orders.deadLetters()).isEmpty();
        assertThat(total(shop, "m")).isEqualTo(100);
    }

    @Test
    void tuplesThatHaveQueuedUpAreWrittenTogether() {
        cluster.start(Orders.class, Impatient.class);
        AtomicInteger writes = new AtomicInteger();
        cluster.fault = (replica, call) -> {
            // The store is slow, so tuples queue up meanwhile.
            if (call.getMethod().getName().equals("write") && writes.incrementAndGet() == 1) {
                throw new RetryLaterException("busy");
            }
            return call.proceed();
        };

        IntStream.range(0, 500).forEach(i -> orders.send(order("o" + i, "m", 1)));
        cluster.runFor(2);

        assertThat(orders.lag()).isZero();
        assertThat(writes).hasValue(2);
    }

    @Bolt("slow")
    record Slow(Runnable work) {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            work.run();
        }
    }

    @Test
    void aSlowHandlerDoesNotHaveItsWholeQueueReadForEachFewCalls() {
        cluster.with(Runnable.class, () -> cluster.clock.spend(Duration.ofMillis(20)));
        AtomicInteger marksRead = new AtomicInteger();
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("read")) {
                if (marksRead.getAndAdd(((Collection<?>) call.getArguments()[1]).size()) == 0) {
                    throw new RetryLaterException("busy, so that tuples queue up");
                }
            }
            return call.proceed();
        };
        cluster.start(Orders.class, Slow.class);

        IntStream.range(0, 500).forEach(i -> orders.send(order("o" + i, "m", 1)));
        cluster.runFor(30);

        assertThat(orders.lag()).isZero();
        assertThat(marksRead).hasValueLessThan(2_000);
    }

    @Test
    void anyKeyThatAUserCanTypeHasAValueOfItsOwn() {
        Cluster.Replica shop = cluster.start(Orders.class, Totals.class);
        List<String> keys = List.of(
                "",
                " ",
                "null",
                "'; drop table kedge_value; --",
                "\"",
                "\\",
                "a\0",
                "a\0\0",
                "\n",
                "é",
                "e\u0301",
                "😀",
                "\uD800",
                "\uD801",
                "?",
                "k".repeat(100_000),
                "k".repeat(100_001));
        IntStream.range(0, keys.size()).forEach(i -> orders.send(order("o", keys.get(i), i)));
        orders.send(order("o", null, -1));

        cluster.runFor(1);

        IntStream.range(0, keys.size())
                .forEach(i -> assertThat(total(shop, keys.get(i))).isEqualTo(i));
        assertThat(cluster.published("totals", Long.class)).contains(-1L);
    }

    record Before(long sum, String dropped) {}

    record After(long sum, int count) {}

    @Bolt("totals")
    static class OldRelease {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Before> state) {
            state.set(new Before(state.orElse(new Before(0, "")).sum() + order.amount(), "x"));
        }
    }

    @Bolt("totals")
    static class NewRelease {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<After> state) {
            After was = state.orElse(new After(0, 0));
            state.set(new After(was.sum() + order.amount(), was.count() + 1));
        }
    }

    private Cluster.Replica deploy(Class<?> release, Order order) {
        Cluster.Replica replica = cluster.start(Orders.class, release);
        orders.send(order).give(0, replica);
        cluster.runFor(1);
        return replica;
    }

    @Test
    void aStateClassMayGainAndLoseFieldsBetweenReleases() {
        deploy(OldRelease.class, order("1", "m", 1));

        Cluster.Replica upgraded = deploy(NewRelease.class, order("2", "m", 10));

        assertThat(upgraded.bean(StateStore.class).get("totals", "m", After.class))
                .contains(new After(11, 1));
    }

    @Test
    void aValueThatCannotBeReadIsAnErrorThatNamesTheBoltAndKeyAndIsNotReset() {
        Cluster.Replica old = deploy(OldRelease.class, order("1", "Acme", 1));

        deploy(Totals.class, order("2", "Acme", 10));

        assertThat(orders.deadLetters())
                .singleElement()
                .satisfies(cause -> assertThat(cause).hasMessageContainingAll("'totals'", "\"Acme\""));
        assertThat(old.bean(StateStore.class).get("totals", "Acme", Before.class))
                .contains(new Before(1, "x"));
    }

    interface Shape {}

    record Dot(int x) implements Shape {}

    @Bolt("shapes")
    static class Abstract {
        @Input(from = "orders")
        void keep(Order order, State<List<Shape>> state) {
            state.set(List.of(new Dot(1)));
        }
    }

    @Test
    void aValueThatCouldNeverBeReadBackIsRefusedBeforeItIsStored() {
        deploy(Abstract.class, order("1", "m", 1));

        assertThat(orders.deadLetters())
                .singleElement()
                .satisfies(cause -> assertThat(cause)
                        .isInstanceOf(NonRetryableException.class)
                        .hasMessageContaining("could not be read back"));
    }

    @Bolt(name = "lists", concurrency = 4)
    @Publish(topic = "lists")
    static class Staged {
        static final AtomicReference<State<List<Long>>> LAST = new AtomicReference<>();
        static final List<CompletableFuture<Void>> CALLS = new ArrayList<>();

        @Input(from = "orders", groupBy = "merchantId")
        CompletionStage<String> add(Order order, State<List<Long>> amounts) {
            LAST.set(amounts);
            CALLS.add(new CompletableFuture<>());
            return CALLS.get(CALLS.size() - 1).thenApply(done -> {
                List<Long> all = amounts.orElse(new ArrayList<>());
                all.add(order.amount());
                amounts.set(all);
                all.add(-1L);
                return amounts.orElse(List.of()).toString();
            });
        }
    }

    @Test
    void aStageMayUseItsStateUntilItCompletesAndOnlySetKeepsAChange() {
        cluster.start(Orders.class, Staged.class);
        orders.send(order("1", "m", 1), order("2", "m", 2));

        for (int call = 0; call < 2; call++) {
            cluster.runFor(1);
            assertThat(Staged.CALLS).hasSize(call + 1);
            Staged.CALLS.get(call).complete(null);
        }
        cluster.runFor(1);

        assertThat(cluster.published("lists", String.class)).containsExactly("[1]", "[1, 2]");
        assertThatIllegalStateException().isThrownBy(Staged.LAST.get()::clear).withMessageContaining("'lists'");
    }

    @Test
    void marksAreKeptWhileTheirRecordIsUncommittedAndForgottenTheRetentionAfter() {
        Cluster.Replica shop = cluster.with("kedge.state.retention=1m").start(Orders.class, Totals.class);
        orders.send(order("1", "m", 1));
        cluster.runFor(1);
        orders.send(order("2", "m", 10));
        cluster.clock.await(() -> total(shop, "m") == 11, Duration.ofSeconds(1));
        orders.setDown(true);
        cluster.runFor(600);
        assertThat(orders.lag()).isOne();

        orders.setDown(false);
        shop.restart();
        cluster.runFor(55);
        assertThat(total(shop, "m")).isEqualTo(11);

        cluster.runFor(15);
        orders.rewind();
        cluster.runFor(1);
        assertThat(total(shop, "m")).isEqualTo(22);
    }

    @Test
    void parkedObjectsLastForTheirTimeAndAreThenPurged() {
        StateStore store = cluster.start(Orders.class, Totals.class).bean(StateStore.class);
        store.put("scans", 7, new byte[] {1, 2}, Duration.ofSeconds(30));
        store.put("scans", "7", Map.of("a", List.of("b")), Duration.ofDays(1));
        store.put("other\0", 7, new After(1, 2), Duration.ofDays(1));
        store.delete("other\0", 7L);

        assertThat(store.get("scans", 7L, byte[].class)).contains(new byte[] {1, 2});
        assertThat(store.get("other\0", 7, After.class)).isEmpty();
        cluster.runFor(30);
        assertThat(store.get("scans", 7, byte[].class)).isEmpty();
        assertThat(store.get("scans", "7", Map.class)).contains(Map.of("a", List.of("b")));
        cluster.runFor(60);
        assertThat(cluster.store.earliestDue(new Namespace("shop/", Namespace.Kind.PARKED)))
                .isEqualTo(Cluster.START.plus(Duration.ofDays(1)).toEpochMilli());
    }

    @Test
    void aBoltsStateCannotBeChangedFromOutside() {
        StateStore store = cluster.start(Orders.class, Totals.class).bean(StateStore.class);

        assertThatIllegalArgumentException().isThrownBy(() -> store.put("totals", "m", 1, Duration.ofDays(1)));
        assertThatIllegalArgumentException().isThrownBy(() -> store.delete("totals", "m"));
        assertThatIllegalArgumentException().isThrownBy(() -> store.put("scans", "m", 1, Duration.ZERO));
    }
}
