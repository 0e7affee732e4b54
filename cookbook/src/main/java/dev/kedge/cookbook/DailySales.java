package dev.kedge.cookbook;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import java.time.LocalDate;
import java.time.ZoneId;

/** Totals each merchant's sales for each day in Berlin, which may have 23 or 25 hours. */
@Bolt("daily")
@Windowed(size = "1d", zone = "Europe/Berlin", lateness = "5m")
@Publish(topic = "daily-sales")
class DailySales {

    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    record Day(String merchantId, LocalDate date, long amount) {}

    @Input(from = "orders", groupBy = "merchantId")
    void add(Order order, State<Long> amount) {
        amount.set(amount.orElse(0L) + order.amount());
    }

    @WindowEnd
    Day close(Pane<String, Long> pane) {
        return new Day(pane.key(), LocalDate.ofInstant(pane.start(), BERLIN), pane.value());
    }
}
