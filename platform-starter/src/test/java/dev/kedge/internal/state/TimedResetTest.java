package dev.kedge.internal.state;

import static dev.kedge.internal.state.Cluster.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.OnExpire;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.Shop.Refunds;
import dev.kedge.internal.state.TimedBolts.Amounts;
import dev.kedge.internal.state.TimedBolts.Days;
import dev.kedge.internal.state.TimedBolts.Refunded;
import dev.kedge.internal.state.TimedBolts.Result;
import dev.kedge.internal.state.TimedBolts.Rolling;
import dev.kedge.internal.state.TimedBolts.Visits;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.Namespace.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Resets and renames of bolts with sessions, joins, calendars, slices and maps. */
class TimedResetTest {
    @RegisterExtension
    final Cluster cluster = new Cluster().with("kedge.idle-timeout=5m");

    private Cluster.Replica shop;

    @Bolt("tally")
    @Windowed(size = "1m")
    @Publish(topic = "tally")
    @Publish(stream = "late", topic = "late")
    static class RefundsAMinute {
        @Input(from = "refunded", grouping = Grouping.GLOBAL)
        void add(String result, State<Long> count) {
            count.set(count.orElse(0L) + 1);
        }

        @WindowEnd
        Result end(Pane<String, Long> pane) {
            return Result.of(pane);
        }
    }

    @Bolt("tally")
    @Windowed(size = "1m")
    static class VisitsAMinute {
        @Input(from = "visits", groupBy = "merchantId")
        void add(Result visit, State<Long> count) {
            count.set(count.orElse(0L) + 1);
        }

        @WindowEnd
        void end(Pane<String, Long> pane) {}
    }

    @Bolt(name = "stays", formerly = "visits")
    @Windowed(gap = "60s")
    @Publish(topic = "visits")
    static class Stays extends TimedBolts.Merging {}

    @Bolt(name = "returns", formerly = "refunded")
    @Publish(topic = "refunded")
    static class Returns extends TimedBolts.Refunding {}

    @Bolt(name = "prices", formerly = "amounts")
    static class Prices extends TimedBolts.Keeping {}

    private void start(Class<?>... bolts) {
        shop = cluster.start(Stream.concat(Stream.of(Orders.class, Refunds.class), Stream.of(bolts))
                .toArray(Class<?>[]::new));
    }

    /** Each is the first letter of a spout, a merchant's letter and a second, such as "oa30", and is its own id. */
    private void send(String... events) {
        for (String event : events) {
            Instant time = START.plusSeconds(Long.parseLong(event.substring(2)));
            cluster.clock.advance(Duration.between(cluster.now(), time));
            cluster.topic(event.startsWith("o") ? "orders" : "refunds")
                    .send(new Order(event, event.substring(1, 2), 1, time));
        }
        cluster.clock.advance(Duration.ZERO);
    }

    /** Lets all results be sent, and then again from that second on. */
    private void reset(long since, String... bolts) {
        cluster.runFor(900);
        Stream.of(bolts).forEach(bolt -> cluster.published(bolt).clear());
        cluster.reset(shop, since < 0 ? Instant.EPOCH : START.plusSeconds(since), bolts);
        cluster.runFor(900);
        assertThat(shop.bean(Resets.class).status().orElseThrow().phase()).isEqualTo("done");
    }

    /** Time passes quickly while no replica runs. */
    private void skip(long seconds, Class<?> bolt) {
        shop.kill();
        cluster.runFor(seconds - 900);
        start(bolt);
        cluster.runFor(900);
    }

    private List<String> troubles() {
        return ((Troubles) shop.bean(Resets.class)).troubles();
    }

    @Test
    void noPartOfASessionThatMayHaveBegunEarlierIsSent() {
        start(Visits.class);
        send("oa90", "oa110", "ob159", "oc160", "oa165", "oc200", "oa220", "oa300");

        reset(100, "visits");
        assertThat(cluster.published("visits", Result.class))
                .containsExactly(new Result("c", 160, 260, 2), new Result("a", 300, 360, 1));
        assertThat(troubles()).isEmpty();
        assertThat(cluster.store.rows(new Namespace("shop/", Kind.PARKED), null, 9))
                .anyMatch(row ->
                        row.value().contains("\"closedUpTo\":-9223372036854775808,\"inputsFrom\":1893456100000}"));

        reset(-1, "visits");
        assertThat(cluster.published("visits", Result.class)).hasSize(4).contains(new Result("a", 90, 280, 4));
    }

    @Test
    void aWithheldSessionThatAWindowBelowLacksIsATrouble() {
        start(Visits.class, VisitsAMinute.class);
        send("oa90", "oa110", "oa165", "oa220");
        cluster.runFor(900);

        cluster.reset(shop, START.plusSeconds(100), "visits", "tally");

        assertThat(cluster.clock.await(() -> !troubles().isEmpty(), Duration.ofMinutes(15)))
                .isTrue();
        assertThat(troubles())
                .singleElement()
                .asString()
                .contains("'visits' has withheld a session", "00:03:40Z", "[tally]");
    }

    @Test
    void aTupleWhosePartnerMayHaveComeEarlierIsNotCalledUnmatchedAndNoWindowBelowIsPartial() {
        start(Refunded.class, RefundsAMinute.class);
        send("ra90", "oa110", "ob120", "rb130", "oc159", "od160", "oe250", "re260", "of270");

        reset(100, "refunded", "tally");

        assertThat(cluster.published("refunded", String.class))
                .containsExactlyInAnyOrder("ob120+rb130", "od160+null", "oe250+re260", "of270+null");
        assertThat(cluster.published("tally", Result.class))
                .containsExactly(new Result(null, 240, 300, 1), new Result(null, 300, 360, 1));
        assertThat(cluster.published("late")).isEmpty();
    }

    @Test
    void aNewPairForAWindowThatCannotBeWholeIsNotCountedInALaterOne() {
        start(Refunded.class, RefundsAMinute.class);
        send("oa100");

        cluster.reset(shop, START.plusSeconds(100), "refunded", "tally");
        send("ob150", "rb151", "oc250", "rc251", "ra252");
        cluster.runFor(900);

        assertThat(cluster.published("refunded", String.class)).containsExactly("ob150+rb151", "oc250+rc251");
        assertThat(cluster.published("tally", Result.class)).containsExactly(new Result(null, 240, 300, 1));
        assertThat(cluster.published("late")).isEmpty();
    }

    @Bolt("queue")
    @Publish(topic = "queue")
    static class OneAMinute {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> timer, StateMap<Instant, String> queue) {
            queue.put(order.time(), order.orderId());
            timer.expireAt(order.time().plusSeconds(60));
        }

        @OnExpire
        String next(Expired<String, Long> due, State<Long> timer, StateMap<Instant, String> queue) {
            Map.Entry<Instant, String> first = queue.entries().findFirst().orElseThrow();
            queue.remove(first.getKey());
            queue.entries()
                    .findAny()
                    .ifPresent(more -> timer.expireAt(due.time().plusSeconds(60)));
            return first.getValue();
        }
    }

    @Test
    void timersThatSetThemselvesFireAgain() {
        start(OneAMinute.class);
        send("oa10", "oa20", "oa30");

        reset(15, "queue");

        assertThat(cluster.published("queue", String.class)).containsExactly("oa20", "oa30");
    }

    @Test
    void slicedAndCalendarWindowsThatBeginEarlierAreNotSent() {
        start(Rolling.class, Days.class);
        send("oa90", "oa110", "oa130", "oa190");

        reset(100, "rolling");
        assertThat(cluster.published("rolling", Result.class))
                .containsExactly(new Result("a", 120, 240, 2), new Result("a", 180, 300, 1));

        // Berlin's day begins at 23:00, which is the second 82,800.
        skip(80_000, Days.class);
        send("oa82799", "oa82800", "oa82801");
        reset(100, "days");
        skip(86_400, Days.class);
        send("oa171100");
        cluster.runFor(5);
        assertThat(cluster.published("days", Result.class)).containsExactly(new Result("a", 82_800, 169_200, 2));
    }

    @Test
    void aMapIsFilledAgainAndTheOldOneIsDeleted() {
        start(Amounts.class);
        LongStream.range(0, 100).forEach(i -> cluster.topic("orders").send(Shop.order("o" + i, "a", 10 + i)));
        send("oa50");
        Namespace old = new Namespace("shop/amounts", Kind.MAP);
        UUID map = cluster.store.rows(old, null, 1).get(0).id();
        assertThat(cluster.store.entries(map, "", "ff", 999)).hasSize(101);

        reset(10, "amounts");

        assertThat(shop.bean(StateBrowser.class).mapOf("amounts", "a")).isEqualTo(Map.of(1L, "oa50"));
        assertThat(cluster.store.hasRows(old)).isFalse();
        assertThat(cluster.store.entries(map, "", "ff", 1)).isEmpty();
    }

    @Test
    void aJoinThatIsNotNamedIsRefusedAboveAndBelow() {
        start(Refunded.class, RefundsAMinute.class);
        cluster.runFor(1);

        assertThatIllegalStateException()
                .isThrownBy(() -> cluster.reset(shop, START, "tally"))
                .withMessageContaining("the joined tuples of 'refunded' feed them");
        assertThatIllegalStateException()
                .isThrownBy(() -> cluster.reset(shop, START, "refunded"))
                .withMessageContaining("'tally' has State below them");
    }

    @Test
    void renamedBoltsGoOnWithWhatWasOpenAndRepeatTheSameIds() {
        start(Visits.class, Refunded.class, Amounts.class);
        send("oa0", "ra5", "ob10");
        String pair = cluster.published("refunded").get(0).id();
        shop.kill();
        cluster.published("refunded").clear();
        cluster.topic("orders").rewind();
        cluster.topic("refunds").rewind();

        start(Stays.class, Returns.class, Prices.class);
        send("rb20", "oa30");
        cluster.runFor(900);

        assertThat(cluster.published("refunded", String.class)).containsExactly("oa0+ra5", "ob10+rb20", "oa30+ra5");
        assertThat(cluster.published("refunded").get(0).id()).isEqualTo(pair);
        assertThat(cluster.published("visits", Result.class))
                .containsExactly(new Result("b", 10, 70, 1), new Result("a", 0, 90, 2));
        assertThat(shop.bean(StateBrowser.class).mapOf("prices", "b")).isEqualTo(Map.of(1L, "ob10"));
    }
}
