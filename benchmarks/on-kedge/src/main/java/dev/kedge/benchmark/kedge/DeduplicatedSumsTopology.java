package dev.kedge.benchmark.kedge;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.benchmark.job.MinuteSums;
import dev.kedge.benchmark.job.Order;
import dev.kedge.benchmark.job.Tally;
import dev.kedge.benchmark.job.Total;
import org.jspecify.annotations.Nullable;

/** orders → sum (2, by merchant and minute, each order once) → a topic */
final class DeduplicatedSumsTopology {

    private DeduplicatedSumsTopology() {}

    static Class<?>[] components() {
        return new Class<?>[] {Orders.class, Sum.class};
    }

    record Sale(String orderId, String pane, long amount) {}

    @Spout(name = "orders", topics = "${benchmark.topic}")
    static class Orders {
        @Read
        Sale read(Order order) {
            return new Sale(order.orderId(), order.pane(), order.amount());
        }
    }

    @Bolt(name = "sum", parallelism = 2)
    @Publish(topic = "${benchmark.results-topic}")
    record Sum(MinuteSums job) {
        @Input(from = "orders", groupBy = "pane")
        @Idempotent("orderId")
        @Nullable
        Total add(Sale sale, State<Tally> state) {
            return MinuteSumsTopology.addTo(state, job, sale.pane(), sale.amount());
        }
    }
}
