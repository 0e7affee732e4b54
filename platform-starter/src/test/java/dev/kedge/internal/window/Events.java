package dev.kedge.internal.window;

import dev.kedge.internal.state.Shop.Order;
import java.time.Instant;

/** Orders of one merchant, dated in seconds after a moment long before the clock's. */
final class Events {

    static final Instant THEN = Instant.parse("2010-12-01T08:00:00Z");

    private Events() {}

    static Instant second(long second) {
        return THEN.plusSeconds(second);
    }

    static Order at(long second, String id) {
        return new Order(id, "m", 1, second(second));
    }

    /** Moves a topic's time, under a key of its own. */
    static Order tick(long second) {
        return new Order("tick", null, 0, second(second));
    }
}
