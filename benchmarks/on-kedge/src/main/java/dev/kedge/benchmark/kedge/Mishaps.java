package dev.kedge.benchmark.kedge;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Input;
import dev.kedge.RetryLaterException;
import dev.kedge.Tuple;
import dev.kedge.benchmark.job.Order;
import java.util.concurrent.ThreadLocalRandom;

/** The bolts that the soak puts in the orders' way. Whatever they do, the totals must come out the same. */
final class Mishaps {

    private Mishaps() {}

    private static boolean oneIn(int chances) {
        return ThreadLocalRandom.current().nextInt(chances) == 0;
    }

    @Bolt(name = "throwing", concurrency = 8)
    static class Throwing {
        @Input(from = "orders")
        Order pass(Order order) {
            if (oneIn(200)) {
                throw oneIn(2)
                        ? new IllegalStateException("A planned failure")
                        : new RetryLaterException("A planned outage");
            }
            return order;
        }
    }

    /** Emits before it fails or forgets a tuple, so that the replay is a duplicate downstream. */
    @Bolt("forgetting")
    static class Forgetting {
        @Input(from = "throwing", manualAck = true)
        void pass(Order order, Tuple tuple, Emitter<Order> out) {
            out.emit(order);
            if (!oneIn(500)) {
                tuple.ack();
            } else if (oneIn(2)) {
                tuple.fail();
            }
        }
    }
}
