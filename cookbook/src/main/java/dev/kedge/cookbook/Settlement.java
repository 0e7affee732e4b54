package dev.kedge.cookbook;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Join;
import dev.kedge.Publish;
import org.jspecify.annotations.Nullable;

/** Pairs each order with its payment, whichever arrives first, and reports the orders that get none in half an hour. */
@Bolt("settlement")
@Publish(topic = "settlements")
class Settlement {

    record Settled(String orderId, boolean paid) {}

    @Input(from = "orders", groupBy = "orderId")
    @Input(from = "payments", groupBy = "orderId")
    @Join(within = "30m", lateness = "1m")
    Settled settle(Order order, @Nullable Payment payment) {
        return new Settled(order.orderId(), payment != null);
    }
}
