package dev.kedge.internal.window;

import static dev.kedge.internal.window.Events.at;
import static dev.kedge.internal.window.Events.second;
import static dev.kedge.internal.window.Events.tick;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Merge;
import dev.kedge.NonRetryableException;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateMap;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.FakeTopic;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Another replica changes the store while a call that uses a map is under way. */
class OtherWritersTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final FakeTopic orders = cluster.topic("orders");
    private final AtomicBoolean raced = new AtomicBoolean();

    @Bolt("rolling")
    @Windowed(size = "20s", slide = "10s")
    @Publish(topic = "rolling")
    static class Rolling {
        @Idempotent
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> sum) {
            if (order.amount() > 0) {
                sum.set(sum.orElse(0L) + order.amount());
            }
        }

        @Merge
        Long merge(Long earlier, Long later) {
            return earlier + later;
        }

        @WindowEnd
        Pane<String, Long> close(Pane<String, Long> pane) {
            return pane;
        }
    }

    /** Its first order fills the map, and each later one looks for what that has put there. */
    @Bolt("lookup")
    @Publish(topic = "found")
    static class Lookup {
        @Input(from = "orders", groupBy = "merchantId")
        String find(Order order, State<Long> size, StateMap<Long, String> map) {
            if (size.get().isEmpty()) {
                size.set(100L);
                LongStream.range(0, 100).forEach(key -> map.put(key, order.orderId()));
            }
            return map.get(0L).orElseThrow(() -> new NonRetryableException("The map and the state disagree"));
        }
    }

    @Test
    void anIdempotentCallWhoseFirstWindowClosesBeforeItsCommitGoesToTheOthers() {
        cluster.start(Orders.class, Rolling.class);
        orders.send(tick(15));
        cluster.runFor(2);
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("write") && !raced.getAndSet(true)) {
                cluster.store.advanceWatermark("shop/rolling", second(20).toEpochMilli());
            }
            return call.proceed();
        };

        orders.send(at(12, "a"), tick(100));
        cluster.runFor(10);

        assertThat(cluster.published("rolling", Object.class))
                .containsExactly(new Pane<>("m", second(10), second(30), 1L));
    }

    @Test
    void aCallIsNotBlamedForEntriesThatChangedAfterItsRoundBegan() {
        Namespace maps = new Namespace("shop/lookup", Namespace.Kind.MAP);
        Cluster.Replica shop = cluster.start(Orders.class, Lookup.class);
        orders.send(at(0, "a"));
        cluster.runFor(2);
        // A new run has no row in its cache.
        shop.restart();
        cluster.fault = (replica, call) -> {
            if (!call.getMethod().getName().equals("entries") || raced.getAndSet(true)) {
                return call.proceed();
            }
            StateRow row = cluster.store.rows(maps, null, 1).get(0);
            cluster.store.put(maps, new StateRow(row.id(), row.version() + 1, row.key(), row.value(), 0, row.due()));
            return List.of();
        };

        orders.send(at(1, "b"));
        cluster.runFor(2);

        assertThat(raced).isTrue();
        assertThat(orders.deadLetters()).isEmpty();
        assertThat(cluster.published("found", String.class)).containsExactly("a", "a");
    }
}
