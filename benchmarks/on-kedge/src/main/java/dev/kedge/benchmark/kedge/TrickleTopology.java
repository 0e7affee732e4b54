package dev.kedge.benchmark.kedge;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.benchmark.job.Total;
import dev.kedge.benchmark.job.Trickle;
import dev.kedge.benchmark.kedge.MinuteSumsTopology.Orders;
import dev.kedge.benchmark.kedge.MinuteSumsTopology.Sale;

/** orders → sum (by merchant and minute) → a topic, which gets each new total once it is committed */
final class TrickleTopology {

    private TrickleTopology() {}

    static Class<?>[] components() {
        return new Class<?>[] {Orders.class, Sum.class};
    }

    @Bolt("sum")
    @Publish(topic = "${benchmark.results-topic}")
    record Sum(Trickle job) {
        @Input(from = "orders", groupBy = "pane")
        Total add(Sale sale, State<Long> state) {
            long total = job.add(state.orElse(0L), sale.amount());
            state.set(total);
            return new Total(sale.pane(), total);
        }
    }
}
