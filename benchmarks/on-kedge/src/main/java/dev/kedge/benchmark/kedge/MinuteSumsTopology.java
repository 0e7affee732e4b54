package dev.kedge.benchmark.kedge;

import dev.kedge.Bolt;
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

/** orders → sum (2, by merchant and minute) → a topic */
final class MinuteSumsTopology {

    private MinuteSumsTopology() {}

    static Class<?>[] components() {
        return new Class<?>[] {Orders.class, Sum.class};
    }

    record Sale(String pane, long amount) {}

    @Spout(name = "orders", topics = "${benchmark.topic}")
    static class Orders {
        @Read
        Sale read(Order order) {
            return new Sale(order.pane(), order.amount());
        }
    }

    @Bolt(name = "sum", parallelism = 2)
    @Publish(topic = "${benchmark.results-topic}")
    record Sum(MinuteSums job) {
        @Input(from = "orders", groupBy = "pane")
        @Nullable
        Total add(Sale sale, State<Tally> state) {
            return addTo(state, job, sale.pane(), sale.amount());
        }
    }

    /** Returns the pane's total if this completes it. */
    static @Nullable Total addTo(State<Tally> state, MinuteSums job, String pane, long amount) {
        Tally tally = job.add(state.orElse(Tally.EMPTY), amount);
        if (tally.completesItsMinute()) {
            state.clear();
            return new Total(pane, tally.total());
        }
        state.set(tally);
        return null;
    }
}
