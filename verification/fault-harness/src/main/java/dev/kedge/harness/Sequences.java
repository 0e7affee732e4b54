package dev.kedge.harness;

import java.util.List;

/**
 * Adds orders to the traffic that show what a workload's cannot, since each of those has a key of its own. A few keys get
 * rising amounts, which shows their order. Some orders are invalid: a dead letter may be written twice, which shows that a
 * fault met work that was done and not committed.
 */
final class Sequences {

    private static final int EVENTS_BETWEEN = 10;
    private static final int KEYS = 5;
    private static final int INVALID_EVERY = 4;

    private long events;

    /** The event, and now and then an order of the same time. */
    List<Event> around(Event event) {
        if (++events % EVENTS_BETWEEN != 0) {
            return List.of(event);
        }
        long number = events / EVENTS_BETWEEN;
        long amount = number % INVALID_EVERY == 0 ? -number : number;
        return List.of(
                event, new Event(Event.ORDERS, "sequence-" + number % KEYS, Traffic.HARNESS, amount, event.time()));
    }
}
