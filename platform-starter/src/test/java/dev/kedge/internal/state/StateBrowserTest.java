package dev.kedge.internal.state;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.OnExpire;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.Tuple;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.spi.StoredState;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Looking keys up, listing them and clearing them. */
class StateBrowserTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final FakeTopic orders = cluster.topic("orders");

    @Bolt("total")
    @Publish(topic = "expired")
    static class Total {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, Tuple tuple, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
            total.expireAt(tuple.eventTime().plusSeconds(600));
        }

        @OnExpire
        String expire(Expired<String, Long> total) {
            return total.key();
        }
    }

    @Bolt("minutes")
    @Windowed(size = "2m", slide = "1m")
    @Publish(topic = "minutes")
    static class Minutes {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> sum) {
            sum.set(sum.orElse(0L) + order.amount());
        }

        @WindowEnd
        String end(Pane<String, Long> pane) {
            return pane.key();
        }
    }

    @Bolt("pairs")
    static class Pairs {
        @Input(
                from = "orders",
                groupBy = {"merchantId", "amount"})
        void add(Order order, State<Long> count) {
            count.set(count.orElse(0L) + 1);
        }
    }

    private Cluster.Replica startWith(Order... sent) {
        Cluster.Replica shop = cluster.start(Orders.class, Total.class, Minutes.class, Pairs.class);
        orders.send((Object[]) sent);
        cluster.runFor(1);
        return shop;
    }

    @Test
    void aClearedKeyLosesItsValueTimerAndPanesAndNoOtherDoes() {
        StoredState state =
                startWith(order("1", "gone", 5), order("2", "kept", 7)).bean(StoredState.class);
        assertThat(state.lookUp("minutes", "gone"))
                .map(StoredState.Entry::value)
                .containsExactly("5", "5");

        assertThat(state.clearKey("total", "gone")).isEqualTo(1);
        assertThat(state.clear("minutes", "gone")).isEqualTo(2);
        cluster.runFor(3_600);

        assertThat(cluster.published("expired", String.class)).containsExactly("kept");
        assertThat(cluster.published("minutes", String.class)).containsExactly("kept", "kept");
    }

    @Test
    void aClearedKeyStartsAnewAndItsOldRecordsAreNotAppliedAgain() {
        Cluster.Replica shop = startWith(order("1", "m", 5), order("2", "m", 5));
        shop.bean(StoredState.class).clearKey("pairs", List.of("m", 5));

        orders.send(order("3", "m", 5));
        cluster.runFor(1);
        orders.rewind();
        shop.restart();
        cluster.runFor(5);

        assertThat(shop.bean(StateStore.class).get("pairs", List.of("m", 5), Long.class))
                .contains(1L);
    }

    @Test
    void aKeyThatCannotBeTheBoltsIsRefused() {
        StoredState state = startWith().bean(StoredState.class);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> state.clearKey("pairs", List.of("m", "5")))
                .withMessageContaining("[merchantId, amount], of [String, Long]");
        assertThatIllegalArgumentException().isThrownBy(() -> state.clearKey("total", 5));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> state.clearKey("totl", "m"))
                .withMessageContaining("'total'");
    }

    @Test
    void everyListedKeyCanBeLookedUpAsItIsShown() {
        StoredState state = startWith(
                        order("1", "5", 1), order("2", "1.10", 2), order("3", "{", 3), order("4", "[\"a\"]", 4))
                .bean(StoredState.class);

        for (String bolt : List.of("total", "pairs")) {
            List<StoredState.Entry> listed = new ArrayList<>();
            StoredState.Page first = state.page(bolt, null, 3);
            StoredState.Page second = state.page(bolt, first.next(), 3);
            listed.addAll(first.entries());
            listed.addAll(second.entries());

            assertThat(second.next()).isNull();
            assertThat(listed)
                    .hasSize(4)
                    .allSatisfy(
                            entry -> assertThat(state.lookUp(bolt, entry.key())).containsExactly(entry));
        }
        assertThat(state.lookUp("pairs", "[\"5\", 1]")).hasSize(1);
        assertThat(state.lookUp("pairs", "[\"5\", 1.5]")).isEmpty();
    }

    @Test
    void aScanMeetsEachKeyOnceWhileTimersMove() {
        Order[] all =
                IntStream.range(0, 1_200).mapToObj(i -> order("o", "m" + i, 1)).toArray(Order[]::new);
        Cluster.Replica shop = startWith(all);
        List<String> met = new ArrayList<>();

        try (Stream<Map.Entry<String, Long>> scan =
                shop.bean(StateStore.class).scan("total", String.class, Long.class)) {
            scan.forEach(entry -> {
                if (met.isEmpty()) {
                    orders.send((Object[]) all);
                    cluster.runFor(1);
                }
                met.add(entry.getKey());
            });
        }

        assertThat(met).hasSize(all.length).doesNotHaveDuplicates();
    }
}
