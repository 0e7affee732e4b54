package dev.kedge.internal.state;

import static dev.kedge.internal.state.Cluster.START;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.RetryLaterException;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.state.Accounts.Charge;
import dev.kedge.internal.state.Accounts.Mail;
import dev.kedge.internal.state.Accounts.Minute;
import dev.kedge.internal.state.Accounts.Minutes;
import dev.kedge.internal.state.Accounts.Outside;
import dev.kedge.internal.state.Accounts.Total;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.aopalliance.intercept.MethodInvocation;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Deploys that insert a bolt, remove it and rename others, and resets, among kills, freezes and failures of the store.
 * It runs whole applications, which the simulation of the engine does not. Run more with {@code -Dkedge.day-two.seeds}.
 */
class DayTwoSimulationTest {
    private static final List<String> MERCHANTS = List.of("a", "b", "c");

    private final Outside outside = new Outside();
    private final List<Cluster.Replica> replicas = new ArrayList<>();
    private final Map<String, Long> sums = new HashMap<>();
    private final List<String> sent = new ArrayList<>();
    private final List<Order> all = new ArrayList<>();
    private Cluster cluster;
    private FakeTopic orders;
    private Random random;

    /** Whether the application has the bolts of {@link Findings} too, which makes a seed slower. */
    private boolean finds;

    @Bolt("check")
    static class Check {
        @Input(from = "charge")
        Order pass(Order order) {
            return order;
        }
    }

    @Bolt(name = "byMinute", formerly = "minutes")
    @Windowed(size = "1m")
    @Publish(topic = "minutes")
    record RenamedBehindCheck(Outside outside) {
        @Input(from = "check", groupBy = "merchantId")
        void add(Order order, State<Long> sum) {
            sum.set(sum.orElse(0L) + outside.factor * order.amount());
        }

        @WindowEnd
        Minute end(Pane<String, Long> pane) {
            return new Minute(pane.key(), pane.start(), pane.value());
        }
    }

    @Bolt("total")
    static class TotalOfRenamed {
        @Input(from = "byMinute", groupBy = "merchantId")
        void add(Minute minute, State<Long> total) {
            total.set(total.orElse(0L) + minute.sum());
        }
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("kedge.day-two.seeds", 12));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void totalsEndExactAndNoRecordThatWasCommittedIsMailedAgain(long seed) {
        random = new Random(seed);
        finds = seed % 3 == 0;
        try (Cluster made = new Cluster(seed).with(Outside.class, outside)) {
            cluster = made;
            orders = cluster.topic("orders").partitions(3);
            replicas.addAll(List.of(deploy(), deploy()));
            // A reset withholds what may have begun before its time.
            cluster.runFor(30);
            outside.factor = 7;
            misbehave(30, 200);
            settle();
            List<String> committed = List.copyOf(sent);
            outside.mailed.clear();
            outside.charged.clear();

            outside.factor = 1;
            for (int resets = 1 + random.nextInt(2); resets > 0; resets--) {
                Cluster.Replica by = replicas.get(0);
                cluster.reset(
                        by,
                        START,
                        by.bean(Resets.class).bolts().stream()
                                .filter(bolt -> !bolt.equals("charge"))
                                .toArray(String[]::new));
                misbehave(40, 20);
                settle();
                assertThat(replicas.get(0)
                                .bean(Resets.class)
                                .status()
                                .orElseThrow()
                                .phase())
                        .isEqualTo("done");
            }

            for (Cluster.Replica replica : replicas) {
                sums.forEach((merchant, sum) -> assertThat(
                                replica.bean(StateStore.class).get("total", merchant, Long.class))
                        .contains(sum));
                (finds ? MERCHANTS : List.<String>of())
                        .forEach(merchant -> assertThat(
                                        replica.bean(StateBrowser.class).mapOf("findings", merchant))
                                .isEqualTo(Findings.expected(merchant, all)));
            }
            assertThat(orders.deadLetters()).isEmpty();
            assertThat(List.of(outside.mailed, outside.charged))
                    .allSatisfy(calls -> assertThat(calls)
                            .doesNotContainAnyElementsOf(committed)
                            .containsAll(sent.subList(committed.size(), sent.size())));
        }
    }

    private Cluster.Replica deploy() {
        List<Class<?>> beans = new ArrayList<>(List.of(Orders.class, Mail.class, Charge.class));
        if (random.nextBoolean()) {
            beans.addAll(List.of(Minutes.class, Total.class));
            beans.addAll(finds ? Findings.FIRST_RELEASE : List.of());
        } else {
            beans.addAll(List.of(Check.class, RenamedBehindCheck.class, TotalOfRenamed.class));
            beans.addAll(finds ? Findings.RENAMED_BEHIND_CHECK : List.of());
        }
        return cluster.start(beans.toArray(Class<?>[]::new));
    }

    /** The pace is the most tenths of a second between two events. */
    private void misbehave(int events, int pace) {
        Cluster.Replica frozen = null;
        for (int i = 0; i < events; i++) {
            cluster.fault = this::failSometimes;
            send();
            cluster.clock.advance(Duration.ofMillis(100L * random.nextInt(pace) * random.nextInt(2)));
            cluster.fault = (replica, call) -> call.proceed();
            Cluster.Replica one = replicas.get(random.nextInt(replicas.size()));
            switch (random.nextInt(16)) {
                case 0 -> one.kill();
                case 1, 2 -> {
                    frozen = frozen == null ? one : frozen;
                    frozen.setFrozen(true);
                    orders.evict(frozen);
                }
                case 3 -> {
                    replicas.forEach(replica -> replica.setFrozen(false));
                    frozen = null;
                }
                case 4, 5 -> orders.evict(one);
                default -> {}
            }
            replicas.replaceAll(replica -> replica.isAlive() ? replica : deploy());
        }
    }

    private Object failSometimes(Cluster.Replica replica, MethodInvocation call) throws Throwable {
        Object result = call.proceed();
        if (call.getMethod().getName().matches("write|replace|advanceWatermark|delete") && random.nextInt(25) == 0) {
            if (random.nextInt(3) == 0) {
                replica.kill();
            }
            throw new RetryLaterException("The answer was lost");
        }
        return result;
    }

    private void send() {
        String id = "o" + sent.size();
        String merchant = MERCHANTS.get(random.nextInt(MERCHANTS.size()));
        long amount = 1L + random.nextInt(1_000);
        sent.add(id);
        sums.merge(merchant, amount, Long::sum);
        Order order = new Order(id, merchant, amount, cluster.now());
        all.add(order);
        orders.sendTo(random.nextInt(3), order);
    }

    private void settle() {
        replicas.forEach(replica -> replica.setFrozen(false));
        cluster.runFor(400);
        assertThat(orders.lag()).isZero();
    }
}
