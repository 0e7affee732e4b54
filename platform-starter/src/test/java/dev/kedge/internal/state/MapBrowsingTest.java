package dev.kedge.internal.state;

import static dev.kedge.internal.state.Cluster.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.StateMap;
import dev.kedge.StateStore;
import dev.kedge.TopologyOperations;
import dev.kedge.internal.spi.StoredState;
import dev.kedge.internal.spi.StoredState.Entry;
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
import dev.kedge.internal.state.store.StateRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Looking at and clearing maps, sessions, slices and joins. */
class MapBrowsingTest {
    @RegisterExtension
    final Cluster cluster = new Cluster().with("kedge.idle-timeout=10m");

    private final Cluster.Replica shop = cluster.start(
            Orders.class,
            Refunds.class,
            Visits.class,
            Rolling.class,
            Refunded.class,
            Amounts.class,
            Days.class,
            OnlyAMap.class);
    private final StoredState state = shop.bean(StoredState.class);

    private void send(String merchant, int orders) {
        IntStream.range(0, orders)
                .forEach(i -> cluster.topic("orders").send(Shop.order(merchant + i, merchant, i + 1)));
        cluster.runFor(1);
    }

    private List<Entry> contents(String bolt, String key) {
        return state.contents(bolt, key, null, 1_000).entries();
    }

    @Test
    void eachBoltSaysHowItGoesByTime() {
        assertThat(state.bolts())
                .extracting("name", "kind", "timing", "windowed")
                .containsExactly(
                        tuple("amounts", "state", null, false),
                        tuple("days", "calendar", "windows of 1d in Europe/Berlin", true),
                        tuple("refunded", "join", "a join within 1m", false),
                        tuple("rolling", "window", "windows of 2m every 1m", true),
                        tuple("seen", "state", null, false),
                        tuple("visits", "sessions", "sessions with a gap of 1m", true));
    }

    @Test
    void aKeyShowsItsEntriesSessionsSlicesAndTuples() {
        send("m", 1);
        cluster.topic("refunds").send(new Order("r", "m", 1, START.plusSeconds(1)));
        cluster.runFor(1);

        assertThat(state.lookUp("amounts", "m"))
                .containsExactly(
                        new Entry("m", "value", null, "1", null, null), new Entry("m", "map", null, null, null, null));
        assertThat(contents("amounts", "m")).containsExactly(new Entry("m", "entry", "1", "\"m0\"", null, null));
        assertThat(contents("visits", "m"))
                .containsExactly(new Entry("m", "session", null, "1", START, START.plusSeconds(60)));
        assertThat(contents("rolling", "m")).containsExactly(new Entry("m", "slice", null, "1", START, null));
        assertThat(contents("refunded", "m"))
                .extracting("kind", "name", "windowStart", "due")
                .containsExactly(
                        tuple("tuple", "orders", START, START.plusSeconds(60)),
                        tuple("tuple", "refunds", START.plusSeconds(1), START.plusSeconds(61)));
        assertThat(contents("refunded", "m").get(1).value()).contains("\"orderId\":\"r\"");
    }

    @Bolt("seen")
    static class OnlyAMap {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, StateMap<String, Long> seen) {}
    }

    @Test
    void theStateStoreServesOnlyBoltsWithOneValueForAKey() {
        send("m", 2);
        StateStore store = shop.bean(StateStore.class);

        assertThat(store.get("amounts", "m", Long.class)).contains(2L);
        assertThat(store.scan("amounts", String.class, Long.class)).containsExactly(Map.entry("m", 2L));
        Map.of(
                        "visits",
                        "for each window",
                        "rolling",
                        "for each window",
                        "refunded",
                        "is a join",
                        "seen",
                        "a StateMap and no State")
                .forEach((bolt, reason) -> {
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> store.get(bolt, "m", Long.class))
                            .withMessageContaining(reason);
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> store.scan(bolt, String.class, Long.class))
                            .withMessageContaining(reason);
                });
    }

    @Test
    void aPaneOfPartsIsAnArray() {
        for (String bolt : List.of("rolling", "refunded")) {
            String parts = Parts.write(bolt.equals("rolling") ? List.of("1", "2") : List.of("", "{}", "", ""));
            cluster.store.put(
                    new Namespace("shop/" + bolt, Kind.DEAD), new StateRow(UUID.randomUUID(), 0, "\"m\"", parts, 0, 1));
        }

        assertThat(state.lookUp("rolling", "m")).map(Entry::value).containsExactly("[1,2]");
        assertThat(state.lookUp("refunded", "m")).map(Entry::value).containsExactly("[{},null]");
    }

    @ParameterizedTest
    @ValueSource(ints = {21, 150})
    void pagesMeetEachEntryOnceInOrder(int size) {
        send("m", size);

        List<Entry> all = new ArrayList<>();
        String after = null;
        do {
            StoredState.Page page = state.contents("amounts", "m", after, 7);
            assertThat(page.entries()).hasSizeBetween(1, 7);
            all.addAll(page.entries());
            after = page.next();
        } while (after != null);

        assertThat(all)
                .map(entry -> Integer.valueOf(entry.name()))
                .isEqualTo(IntStream.rangeClosed(1, size).boxed().toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 6})
    void theListOfABoltGoesOnFromItsValuesToItsMaps(int limit) {
        List.of("a", "b", "c").forEach(merchant -> send(merchant, 1));

        List<String> all = new ArrayList<>();
        String after = null;
        do {
            StoredState.Page page = state.page("amounts", after, limit);
            page.entries().forEach(entry -> all.add(entry.kind() + ' ' + entry.key()));
            after = page.next();
        } while (after != null);

        assertThat(all).containsExactlyInAnyOrder("value a", "value b", "value c", "map a", "map b", "map c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"x", "JOIN:00000000-0000-0000-0000-000000000000", "00000000-0000-0000-0000-000000000000:f"})
    void aCursorThatNoPageGaveIsRefused(String after) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> state.page("amounts", after, 5))
                .withMessageContaining("'after'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> state.contents("amounts", "m", after, 5))
                .withMessageContaining("'after'");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 150})
    void aClearedKeyStartsFromNothingAndNoOtherDoes(int size) {
        send("gone", size);
        send("kept", 1);
        UUID map = cluster.store
                .rowsOf(new Namespace("shop/amounts", Kind.MAP), "\"gone\"")
                .get(0)
                .id();

        for (String bolt : List.of("amounts", "visits", "rolling", "refunded")) {
            shop.bean(TopologyOperations.class).clearState(bolt, "gone");
            assertThat(state.lookUp(bolt, "gone")).isEmpty();
        }
        assertThat(cluster.store.entries(map, "", "ff", 1)).isEmpty();
        cluster.topic("orders").send(new Order("new", "gone", 500, START));
        cluster.runFor(3_600);

        assertThat(contents("amounts", "gone")).map(Entry::name).containsExactly("500");
        assertThat(cluster.published("visits", Result.class)).map(Result::sum).containsExactlyInAnyOrder(1L, 500L);
        assertThat(cluster.published("rolling", Result.class))
                .map(Result::sum)
                .containsExactlyInAnyOrder(1L, 1L, 500L, 500L);
        assertThat(cluster.published("refunded", String.class)).containsExactlyInAnyOrder("kept0+null", "new+null");
    }
}
