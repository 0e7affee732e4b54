package dev.kedge.internal.state;

import static dev.kedge.internal.state.Cluster.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.TopologyOperations;
import dev.kedge.Tuple;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.state.Accounts.Charge;
import dev.kedge.internal.state.Accounts.Mail;
import dev.kedge.internal.state.Accounts.Minute;
import dev.kedge.internal.state.Accounts.Minutes;
import dev.kedge.internal.state.Accounts.Outside;
import dev.kedge.internal.state.Accounts.Total;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Emptying a branch and giving it its records again. */
class ResetTest {
    private final Outside outside = new Outside();

    @RegisterExtension
    final Cluster cluster = new Cluster().with(Outside.class, outside);

    private final FakeTopic orders = cluster.topic("orders");
    private Cluster.Replica shop;

    @Bolt("pairs")
    @Windowed(size = "2m")
    @Publish(topic = "pairs")
    @Publish(stream = "late", topic = "late")
    static class TwoMinutes {
        @Input(from = "minutes", groupBy = "merchantId")
        void add(Minute minute, State<Long> sum) {
            sum.set(sum.orElse(0L) + minute.sum());
        }

        @WindowEnd
        Minute end(Pane<String, Long> pane) {
            return new Minute(pane.key(), pane.start(), pane.value());
        }
    }

    @Bolt("mixed")
    static class Mixed {
        @Idempotent
        @Input(from = "orders")
        Order once(Order order) {
            return order;
        }

        @Input(from = "refunds")
        Order plain(Order refund) {
            return refund;
        }
    }

    @Bolt("total")
    static class TotalOfMixed {
        @Input(from = "mixed", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }
    }

    private Cluster.Replica start(Class<?>... more) {
        return cluster.start(
                Stream.concat(Stream.of(Orders.class, Mail.class, Charge.class, Minutes.class), Stream.of(more))
                        .toArray(Class<?>[]::new));
    }

    /** One order of 10 every 20 s, summed with a bug that makes it 70, until all windows have closed. */
    private void runWithTheBug(int count, Class<?>... more) {
        outside.factor = 7;
        shop = start(more);
        for (int i = 0; i < count; i++) {
            send("o" + i);
            cluster.runFor(20);
        }
        cluster.runFor(600);
        outside.factor = 1;
    }

    private void send(String id) {
        orders.send(new Order(id, "m", 10, cluster.now()));
    }

    private long total() {
        return shop.bean(StateStore.class).get("total", "m", Long.class).orElse(0L);
    }

    private String phase() {
        return shop.bean(Resets.class).status().orElseThrow().phase();
    }

    private List<String> troubles() {
        return ((Troubles) shop.bean(Resets.class)).troubles();
    }

    @Test
    void aWindowAndTheStateBelowItAreComputedAgainAndNoOtherBranchRuns() {
        runWithTheBug(10, Total.class);
        assertThat(total()).isEqualTo(700);
        List<String> firstIds =
                cluster.published("minutes").stream().map(Tuple::id).toList();
        cluster.published("minutes").clear();

        cluster.reset(shop, START, "total", "minutes");
        cluster.runFor(600);

        assertThat(total()).isEqualTo(100);
        assertThat(cluster.published("minutes", Minute.class)).map(Minute::sum).containsExactly(30L, 30L, 30L, 10L);
        assertThat(cluster.published("minutes")).map(Tuple::id).doesNotContainAnyElementsOf(firstIds);
        assertThat(List.of(outside.mailed, outside.charged, cluster.published("charged")))
                .allSatisfy(each -> assertThat(each).hasSize(10));
        assertThat(shop.bean(Resets.class).status().orElseThrow())
                .extracting(Resets.Status::phase, Resets.Status::replayed, Resets.Status::records)
                .containsExactly("done", 10L, 10L);
        assertThat(cluster.store.hasRows(new Namespace("shop/total", Namespace.Kind.VALUE)))
                .isFalse();
        assertThat(cluster.store.hasMarks("shop/minutes")).isFalse();

        send("later");
        cluster.runFor(600);
        shop.kill();
        shop = start(Total.class);

        assertThat(total()).isEqualTo(110);
        assertThat(outside.mailed).hasSize(11);
    }

    @Test
    void noWindowIsSentThatLacksEarlierRecordsOrResults() {
        runWithTheBug(18, TwoMinutes.class);
        cluster.published("minutes").clear();
        cluster.published("pairs").clear();

        cluster.reset(shop, START.plusSeconds(110), "minutes", "pairs");
        cluster.runFor(600);
        cluster.reset(shop, START.plusSeconds(130), "minutes", "pairs");
        cluster.runFor(600);

        assertThat(cluster.published("minutes", Minute.class))
                .containsExactlyElementsOf(minutes(30, 2, 3, 4, 5, 3, 4, 5));
        assertThat(cluster.published("pairs", Minute.class)).containsExactlyElementsOf(minutes(60, 2, 4, 4));
        assertThat(cluster.published("late")).isEmpty();
        assertThat(orders.deadLetters()).isEmpty();
    }

    private static List<Minute> minutes(long sum, Integer... starts) {
        return Stream.of(starts)
                .map(minute -> new Minute("m", START.plusSeconds(60L * minute), sum))
                .toList();
    }

    @Test
    void whatAPlainHandlerOfAResetBoltEmitsCounts() {
        shop = cluster.start(Orders.class, Shop.Refunds.class, Mixed.class, TotalOfMixed.class);
        cluster.topic("refunds").send(Shop.order("r", "m", 3));
        send("o");
        cluster.runFor(5);

        cluster.reset(shop, START, "mixed", "total");
        cluster.topic("refunds").send(Shop.order("r", "m", 4));
        cluster.runFor(10);

        assertThat(total()).isEqualTo(17);
    }

    @Test
    void aReplicaThatLacksOneOfItsBoltsHasItAbandoned() {
        runWithTheBug(3, Total.class);
        orders.give(0, start());

        cluster.reset(shop, START, "minutes", "total");
        cluster.runFor(10);

        assertThat(troubles()).singleElement().asString().contains("abandoned", "another release");
        assertThat(total()).isEqualTo(210);
    }

    @Test
    void aReplayThatTheStoreHasLostGoesToNoBranchAndHoldsNothingUp() {
        runWithTheBug(3, Total.class);
        shop.kill();
        orders.rewind(orders.plan(START).get(0), Long.MAX_VALUE / 2);

        shop = start(Total.class);
        send("later");
        cluster.runFor(600);

        assertThat(outside.mailed).containsExactly("o0", "o1", "o2", "later");
        assertThat(total()).isEqualTo(220);
    }

    @Test
    void aPreviewNamesAllThatSeesTuplesAgainAndChangesNothing() {
        runWithTheBug(3, Total.class);

        assertThat(shop.bean(Resets.class).preview(START, List.of("total", "minutes")))
                .isEqualTo(new Resets.Preview(
                        List.of("minutes", "total"),
                        List.of("orders"),
                        3,
                        List.of("minutes", "total"),
                        List.of("charge"),
                        List.of("minutes")));
        cluster.runFor(10);
        assertThat(shop.bean(Resets.class).status()).isEmpty();
    }

    @Test
    void aResetThatCannotBeRightIsRefusedWithNames() {
        runWithTheBug(3, Total.class);

        assertThatIllegalStateException()
                .isThrownBy(() -> cluster.reset(shop, START, "minutes"))
                .withMessageContaining("'total' has State below them");
        assertThatIllegalStateException()
                .isThrownBy(() -> cluster.reset(shop, START, "total"))
                .withMessageContaining("the windows or timers of 'minutes'");
        assertThatIllegalArgumentException().isThrownBy(() -> cluster.reset(shop, START, "mail"));
        shop.bean(TopologyOperations.class).pause("orders");
        assertThatIllegalStateException()
                .isThrownBy(() -> cluster.reset(shop, START, "minutes", "total"))
                .withMessageContaining("[orders] is paused");
        assertThatIllegalArgumentException().isThrownBy(() -> cluster.reset(shop, Instant.MAX, "minutes", "total"));
        assertThat(total()).isEqualTo(210);
    }

    @Test
    void storedEmitsThatMayHaveExpiredRefuseIt() {
        cluster.with("kedge.state.retention=5m");
        runWithTheBug(3, Total.class);

        assertThatIllegalStateException()
                .isThrownBy(() -> cluster.reset(shop, START, "minutes", "total"))
                .withMessageContaining("'charge' is on the way");
    }

    @Test
    void aBoltOnTheWayIsNotCalledForARecordThatItHasNoMarkOf() {
        runWithTheBug(1, Total.class);
        cluster.store.dropMarks("shop/charge", 10);

        cluster.reset(shop, START, "minutes", "total");
        cluster.runFor(10);

        assertThat(outside.charged).hasSize(1);
        assertThat(orders.deadLetters()).singleElement().asString().contains("has no mark of it");
    }

    @Test
    void aGroupThatDoesNotEmptyIsReportedAndThenTheResetIsAbandoned() {
        runWithTheBug(3, Total.class);
        Cluster.Replica stuck = start(Total.class);
        orders.give(0, stuck);
        stuck.setFrozen(true);

        cluster.reset(shop, START, "minutes", "total");
        cluster.runFor(40);
        assertThat(troubles()).singleElement().asString().contains("stopping for over 30 s");
        assertThatIllegalStateException()
                .isThrownBy(() -> cluster.reset(shop, START, "minutes", "total"))
                .withMessageContaining("still stopping");

        cluster.runFor(180);
        assertThat(phase()).isEqualTo("abandoned");
        assertThat(troubles()).singleElement().asString().contains("changed nothing");
        orders.evict(stuck);
        send("later");
        cluster.runFor(600);
        assertThat(total()).isEqualTo(220);
    }

    @Test
    void theGoldenReset() {
        runWithTheBug(3, Total.class);
        cluster.reset(shop, START.plusSeconds(10), "minutes", "total");
        cluster.runFor(10);

        StateRow row = cluster.store
                .rowsOf(new Namespace("shop/", Namespace.Kind.PARKED), "{\"list\":[\"__reset\",\"\"]}")
                .get(0);

        assertThat(row.id() + " " + row.value().replaceAll("(changedAt\":)\\d+", "$1T"))
                .isEqualTo("""
67a01cb2-9f5c-58e3-84b7-56cee8d25cf5 \
{"version":1,"id":1893456660000,"since":1893456010000,"bolts":["minutes","total"],\
"branch":["charge","minutes","orders","total"],"phase":"DONE","changedAt":T,\
"ranges":[{"spout":"orders","topic":"orders","partition":0,"from":1,"until":3}],\
"generations":{"replay":1893456660000,"bolts":["minutes","total"],"byBolt":{\
"minutes":{"number":1,"since":1893456010000,"closedUpTo":1893456060000},\
"total":{"number":1,"since":1893456010000,"closedUpTo":-9223372036854775808}}},"reason":null}""");
    }
}
