package dev.kedge.cookbook;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Merge;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import java.time.Instant;

/** Totals each merchant's runs of orders. A run ends when half an hour has passed with none. */
@Bolt("runs")
@Windowed(gap = "30m", lateness = "1m")
@Publish(topic = "sales-runs")
class SalesRuns {

    record Run(String merchantId, Instant start, long amount) {}

    @Input(from = "orders", groupBy = "merchantId")
    void add(Order order, State<Long> amount) {
        amount.set(amount.orElse(0L) + order.amount());
    }

    @Merge
    long merge(long earlier, long later) {
        return earlier + later;
    }

    @WindowEnd
    Run close(Pane<String, Long> session) {
        return new Run(session.key(), session.start(), session.value());
    }
}
