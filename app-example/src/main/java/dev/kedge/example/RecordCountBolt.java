package dev.kedge.example;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.State;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;

/** Counts each merchant's payment records. With no business key, an order that is sent twice counts twice. */
@Bolt(RecordCountBolt.NAME)
@ConditionalOnBooleanProperty("shop.count-records")
class RecordCountBolt {
    static final String NAME = "record-count";

    @Input(from = "payment-check", stream = "payment-done", groupBy = "merchantId")
    void count(Payment payment, State<Long> count) {
        count.set(count.orElse(0L) + 1);
    }
}
