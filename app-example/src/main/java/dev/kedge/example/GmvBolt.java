package dev.kedge.example;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;

/** Sums each merchant's payments by the minute, and counts each once however often it is sent. */
@Bolt(name = "gmv", parallelism = 2)
@Windowed(size = "1m", lateness = "10s")
@Publish(topic = "gmv", key = "merchantId", exactlyOnce = true)
@Publish(stream = "late", topic = "gmv-late", key = "merchantId")
class GmvBolt {

    @Input(from = "payment-check", stream = "payment-done", groupBy = "merchantId")
    @Idempotent({"orderId", "type"})
    void add(Payment payment, State<Totals> totals) {
        totals.set(totals.orElse(Totals.NONE).plus(payment));
    }

    @WindowEnd
    Gmv close(Pane<String, Totals> pane) {
        Totals totals = pane.value();
        return new Gmv(pane.key(), pane.start(), pane.end(), totals.gmv(), totals.orders(), totals.refunds());
    }
}
