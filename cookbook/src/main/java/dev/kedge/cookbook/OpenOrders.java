package dev.kedge.cookbook;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.OnExpire;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateMap;
import java.time.Duration;
import java.util.Optional;

/** Keeps each merchant's unpaid orders, however many, and reminds the merchant every hour for as long as there are any. */
@Bolt("open-orders")
@Publish(topic = "reminders")
class OpenOrders {

    private static final Duration HOUR = Duration.ofHours(1);

    record Reminder(String merchantId, long owed) {}

    /** A second order with the same id replaces the first, and one with the amount 0 closes it. */
    @Input(from = "orders", groupBy = "merchantId")
    void update(Order order, StateMap<String, Long> open, State<Long> owed) {
        if (owed.get().isEmpty()) {
            owed.expireAt(order.time().plus(HOUR));
        }
        owed.set(owed.orElse(0L) - open.get(order.orderId()).orElse(0L) + order.amount());
        if (order.amount() == 0) {
            open.remove(order.orderId());
        } else {
            open.put(order.orderId(), order.amount());
        }
    }

    @OnExpire
    Optional<Reminder> remind(Expired<String, Long> expired, State<Long> owed) {
        if (expired.value() == 0) {
            return Optional.empty();
        }
        owed.set(owed.orElse(0L) + expired.value());
        owed.expireAt(expired.time().plus(HOUR));
        return Optional.of(new Reminder(expired.key(), expired.value()));
    }
}
