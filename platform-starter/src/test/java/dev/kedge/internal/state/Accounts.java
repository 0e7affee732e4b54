package dev.kedge.internal.state;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Shop.Order;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** A shop with a bug to mend: orders are mailed, and charged, summed by the minute, and the minutes summed up. */
final class Accounts {
    private Accounts() {}

    /** What the handlers share with the test. */
    static final class Outside {
        final List<String> mailed = new ArrayList<>();
        final List<String> charged = new ArrayList<>();
        long factor = 1;
    }

    record Minute(String merchantId, Instant start, long sum) {}

    @Bolt("mail")
    record Mail(Outside outside) {
        @Input(from = "orders")
        void send(Order order) {
            outside.mailed.add(order.orderId());
        }
    }

    @Bolt("charge")
    @Publish(topic = "charged")
    record Charge(Outside outside) {
        @Idempotent("orderId")
        @Input(from = "orders")
        Order charge(Order order) {
            outside.charged.add(order.orderId());
            return order;
        }
    }

    @Bolt("minutes")
    @Windowed(size = "1m")
    @Publish(topic = "minutes")
    record Minutes(Outside outside) {
        @Input(from = "charge", groupBy = "merchantId")
        void add(Order order, State<Long> sum) {
            sum.set(sum.orElse(0L) + outside.factor * order.amount());
        }

        @WindowEnd
        Minute end(Pane<String, Long> pane) {
            return new Minute(pane.key(), pane.start(), pane.value());
        }
    }

    @Bolt("total")
    static class Total {
        @Input(from = "minutes", groupBy = "merchantId")
        void add(Minute minute, State<Long> total) {
            total.set(total.orElse(0L) + minute.sum());
        }
    }
}
