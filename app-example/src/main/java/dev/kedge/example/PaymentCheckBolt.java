package dev.kedge.example;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Output;
import dev.kedge.Publish;

/** Merges orders and refunds into one stream. A real shop would ask its payment provider here. */
@Bolt(name = "payment-check", parallelism = 2)
@Publish(stream = "payment-done", topic = "payments", key = "orderId", exactlyOnce = true)
class PaymentCheckBolt {

    @Input(from = "etl", stream = "order-normalized")
    @Output("payment-done")
    Payment charge(ValidEvent order) {
        return Payment.of(order, Payment.Type.ORDER);
    }

    @Input(from = "refund-check", stream = "refund-checked")
    @Output("payment-done")
    Payment refund(ValidEvent refund) {
        return Payment.of(refund, Payment.Type.REFUND);
    }
}
