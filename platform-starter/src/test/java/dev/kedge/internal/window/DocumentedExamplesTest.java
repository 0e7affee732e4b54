package dev.kedge.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.OnExpire;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.Shop;
import dev.kedge.internal.state.Shop.Order;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The code in docs/state.md and docs/windows.md. */
class DocumentedExamplesTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    record Payment(String paymentId, String orderId, String account, long amount) {}

    record Alert(String orderId) {}

    @Spout(name = "payments", topics = "payments")
    static class Payments {
        @Read
        Payment read(Payment payment) {
            return payment;
        }
    }

    @Bolt(name = "balance", parallelism = 4)
    static class BalanceBolt {
        @Input(from = "payments", groupBy = "account")
        @Idempotent("paymentId") // optional: also skip other records with this id
        long add(Payment payment, State<Long> balance) {
            balance.set(balance.orElse(0L) + payment.amount());
            return balance.orElse(0L);
        }
    }

    @Bolt(name = "gmv", parallelism = 2)
    @Windowed(size = "1m", lateness = "10s")
    @Publish(topic = "gmv", key = "merchantId")
    @Publish(stream = "late", topic = "gmv-late")
    static class GmvBolt {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }

        @Input(from = "refunds", groupBy = "merchantId") // all inputs fold into one pane
        void subtract(Order refund, State<Long> total) {
            total.set(total.orElse(0L) - refund.amount());
        }

        @WindowEnd
        Gmv close(Pane<String, Long> pane) {
            return new Gmv(pane.key(), pane.start(), pane.value());
        }
    }

    @Bolt("unpaid")
    @Publish(topic = "alerts")
    static class UnpaidBolt {
        @Input(from = "orders", groupBy = "orderId")
        void placed(Order order, State<Order> open) {
            open.set(order);
            open.expireAt(order.time().plus(Duration.ofMinutes(15)));
        }

        @Input(from = "payments", groupBy = "orderId")
        void paid(Payment payment, State<Order> open) {
            open.clear();
        }

        @OnExpire
        Alert overdue(Expired<String, Order> expired) {
            return new Alert(expired.key());
        }
    }

    @Test
    void theBoltsDoWhatThePagesSay() {
        StateStore store = cluster.start(
                        Shop.Orders.class,
                        Shop.Refunds.class,
                        Payments.class,
                        BalanceBolt.class,
                        GmvBolt.class,
                        UnpaidBolt.class)
                .bean(StateStore.class);
        cluster.topic("orders").send(Shop.order("paid", "m", 10), Shop.order("unpaid", "m", 5));
        cluster.topic("refunds").send(Shop.order("paid", "m", 1));
        cluster.runFor(1);
        Payment payment = new Payment("p", "paid", "alice", 10);
        cluster.topic("payments").send(payment, payment);
        cluster.runFor(901);
        String scanId = "s";
        byte[] bytes = {1};

        Optional<Long> balance = store.get("balance", "alice", Long.class); // a bolt's committed value
        store.put("scans", scanId, bytes, Duration.ofHours(6)); // any name that is not a bolt's
        Optional<byte[]> scan = store.get("scans", scanId, byte[].class);

        assertThat(balance).contains(10L);
        assertThat(scan).contains(bytes);
        assertThat(cluster.published("gmv", Gmv.class)).containsExactly(new Gmv("m", Cluster.START, 14));
        assertThat(cluster.published("alerts", Alert.class)).containsExactly(new Alert("unpaid"));
    }
}
