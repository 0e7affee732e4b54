package dev.kedge.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.engine.TupleIds;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Changes;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.MarkId;
import dev.kedge.internal.state.store.StateRow;
import java.nio.CharBuffer;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.json.JsonMapper;

/** Golden samples of schema version 1. If one of these changes, stored state is lost or applied again. */
class StoredFormatsTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Ids ids = new Ids(new JsonCodec(JsonMapper.shared()));

    record Total(long sum) {}

    @Bolt("gmv")
    @Windowed(size = "1m")
    static class Sample {
        @Input(
                from = "orders",
                groupBy = {"merchantId", "amount"})
        @Idempotent("orderId")
        void add(Order order, State<Total> total, Emitter<Object> out) {
            total.set(new Total(order.amount()));
            out.emit("é");
            out.unanchored().toTask(2).annotated("a", "b").emit(new Total(1));
        }

        @WindowEnd
        void close(Pane<Object, Total> pane) {}
    }

    @Test
    void aFoldIsStoredAsAMarkAndAPane() {
        List<Changes> written = new ArrayList<>();
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("write")) {
                written.add((Changes) call.getArguments()[0]);
            }
            return call.proceed();
        };
        cluster.start(Orders.class, Sample.class);

        cluster.topic("orders").sendAs("orders:0@0", Shop.order("A", "café", 5));
        cluster.runFor(1);

        assertThat(written.get(0).namespace().bolt()).isEqualTo("shop/gmv");
        assertThat(written.get(0).marks())
                .containsExactly(new Mark(
                        new MarkId.Digest(UUID.fromString("c0ef9c57-3b56-d943-cafc-1a4c63314071")),
                        -4611807444749208265L,
                        """
                        [{"stream":"default","json":"\\"\\\\u00E9\\""},\
                        {"stream":"default","type":"dev.kedge.internal.state.StoredFormatsTest$Total",\
                        "json":"{\\"sum\\":1}","unanchored":true,"task":2,"annotations":{"a":"b"}}]""",
                        86_400_000));
        StateRow pane = written.get(0).inserts().get(0);
        assertThat(pane)
                .isEqualTo(new StateRow(
                        UUID.fromString("159e5964-cd48-fc13-284a-790232e70dad"),
                        pane.version(),
                        "{\"list\":[\"caf\\u00E9\",{\"long\":\"5\"}]}",
                        "{\"sum\":5}",
                        1_893_456_000_000L,
                        1_893_456_060_000L));
    }

    @Test
    void idsAreDigestsOfContent() {
        List<Object> key = Arrays.asList(null, new byte[] {1}, DayOfWeek.MONDAY, new Total(1), true);

        assertThat(ids.value("shop/gmv", key)).hasToString("2b2c841d-b96b-2869-3838-12ed5de8a3ad");
        assertThat(MarkId.ofTuple("shop/gmv", "id").id()).hasToString("18c9576b-ece4-71f9-9359-5a28b6f9d5ac");
        assertThat(ids.parked("shop/", "scans", 7)).hasToString("668d581d-9e08-69a0-ce80-6d19b376cddb");
        assertThat(ids.value("b", Set.of(Map.of("k", 1)))).hasToString("78d6b569-7181-38bd-1722-1db2c55b7e55");
    }

    @Test
    void keysThatCompareEqualShareAnIdAndNoOthersDo() {
        assertThat(ids.value("b", new int[] {1, 2})).isEqualTo(ids.value("b", List.of(1L, (short) 2)));
        assertThat(ids.value("b", CharBuffer.wrap("k"))).isEqualTo(ids.value("b", "k"));
        assertThat(ids.value("b", new LinkedHashSet<>(List.of(1, 2))))
                .isEqualTo(ids.value("b", new LinkedHashSet<>(List.of(2, 1))));
        assertThat(Arrays.asList(1, "1", 1.0, List.of(1), null, "null", List.of("a", "bc"), List.of("ab", "c")))
                .map(key -> ids.value("b", key))
                .doesNotHaveDuplicates();
    }

    @Test
    void behindABatchABusinessKeysMarkNamesItsInput() {
        List<Mark> written = new ArrayList<>();
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("write")) {
                written.addAll(((Changes) call.getArguments()[0]).marks());
            }
            return call.proceed();
        };
        cluster.with(SameTupleTest.Calls.class, new SameTupleTest.Calls())
                .start(Orders.class, SameTupleTest.Basket.class, SameTupleTest.PayBasket.class);
        cluster.topic("orders").sendAs("orders:0@0", Shop.order("A", "m", 5));
        cluster.runFor(1);

        assertThat(written.get(0).emits())
                .endsWith(
                        "\"input\":{\"path\":\"orders:0@0/orders:default:0/basket:default:0#d38fc773-d024-c68e-493a-2433aade80b6\",\"offsets\":{\"orders:0\":[0,0]}}}]");
    }

    @Test
    void aCustomCopyIsKnownByItsPosition() {
        String path = "t:0:7:1/a:default:0>5\0371/b:default:0>2";

        assertThat(TupleIds.logical(path)).isEqualTo("t:0:7:1/a:default:0\0371/b:default:0>2");
        assertThat(TupleIds.visible(path)).isEqualTo("t:0:7:1/a:default:0>5/b:default:0>2");
        assertThat(ids.lastingMark("b", new MarkId.Digest(new UUID(0, 1))).id())
                .hasToString("f8c4ad5a-e4db-e4f9-aaeb-4ddae17515a4");
    }
}
