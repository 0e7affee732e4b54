package dev.kedge.benchmark.kedge;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.benchmark.job.Order;
import dev.kedge.benchmark.job.Receipt;
import dev.kedge.benchmark.job.Transformation;

/** orders → receipt (by the Kafka key) → a topic */
final class ReceiptsTopology {

    private ReceiptsTopology() {}

    static Class<?>[] of(String contender) {
        return new Class<?>[] {Orders.class, contender.equals("at-least-once") ? AtLeastOnce.class : ExactlyOnce.class};
    }

    @Spout(name = "orders", topics = "${benchmark.topic}")
    static class Orders {
        @Read
        Order read(Order order) {
            return order;
        }
    }

    @Bolt("receipt")
    @Publish(topic = "${benchmark.results-topic}", exactlyOnce = true)
    record ExactlyOnce(Transformation job) {
        @Input(from = "orders")
        Receipt transform(Order order) {
            return job.transform(order);
        }
    }

    @Bolt("receipt")
    @Publish(topic = "${benchmark.results-topic}")
    record AtLeastOnce(Transformation job) {
        @Input(from = "orders")
        Receipt transform(Order order) {
            return job.transform(order);
        }
    }
}
