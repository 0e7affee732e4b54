package dev.kedge.benchmark.kedge;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.benchmark.job.Order;
import dev.kedge.benchmark.job.OrderSums.Sale;
import dev.kedge.benchmark.job.RunningTotals;

/** orders → sum (2, by merchant) */
final class RunningTotalsTopology {

    private RunningTotalsTopology() {}

    static Class<?>[] components() {
        return new Class<?>[] {Orders.class, Sum.class};
    }

    @Spout(name = "orders", topics = "${benchmark.topic}")
    static class Orders {
        @Read
        Sale read(Order order) {
            return new Sale(order.merchantId(), order.amount());
        }
    }

    @Bolt(name = "sum", parallelism = 2)
    record Sum(RunningTotals job) {
        @Input(from = "orders", groupBy = "merchant")
        void add(Sale sale, State<Long> total) {
            total.set(job.add(sale.merchant(), total.orElse(0L), sale.amount()));
        }
    }
}
