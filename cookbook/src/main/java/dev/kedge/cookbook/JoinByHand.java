package dev.kedge.cookbook;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Input;
import dev.kedge.Output;
import dev.kedge.Tick;
import dev.kedge.Tuple;
import dev.kedge.Values;
import java.util.HashMap;
import java.util.Map;

/**
 * Pairs each order with its payment, as in Storm: the result is anchored to both, so a failure downstream replays both.
 * It suits halves that arrive within the message timeout. For longer waits, see {@link Settlement}.
 */
@Bolt(name = "pair", parallelism = 2)
class JoinByHand {

    /** Each task has its own instance, so this needs no lock. */
    private final Map<String, Tuple> waiting = new HashMap<>();

    @Input(from = "orders", groupBy = "orderId", manualAck = true)
    @Input(from = "payments", groupBy = "orderId", manualAck = true)
    void join(Tuple input, @Output(value = "paid", fields = "orderId") Emitter<Values> out) {
        String id = input.getString("orderId");
        Tuple other = waiting.remove(id);
        if (other == null || !other.isLive()) {
            waiting.put(id, input);
        } else if (other.sourceComponent().equals(input.sourceComponent())) {
            waiting.put(id, other);
            input.ack();
        } else {
            out.anchoredTo(input, other).emit(Values.of(id));
            input.ack();
            other.ack();
        }
    }

    @Tick("10s")
    void forgetTimedOut() {
        waiting.values().removeIf(tuple -> !tuple.isLive());
    }
}
