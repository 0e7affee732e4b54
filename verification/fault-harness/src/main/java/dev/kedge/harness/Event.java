package dev.kedge.harness;

import java.time.Instant;

/** An order or a refund, as it is sent to the example. Its key is its id. */
public record Event(String topic, String orderId, String merchantId, long amount, Instant time) {
    static final String ORDERS = "orders";
    static final String REFUNDS = "refunds";

    boolean isValid() {
        return amount > 0;
    }

    boolean isRefund() {
        return topic.equals(REFUNDS);
    }

    /** Spaced and ordered as Jackson would not write it, so that a dead letter that was encoded again shows. */
    String json() {
        return "{ \"time\": \"%s\", \"orderId\": \"%s\", \"merchantId\": \"%s\", \"amount\": %s }"
                .formatted(time, orderId, merchantId, amount);
    }
}
