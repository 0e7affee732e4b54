package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.spi.OutboundRecord;
import dev.kedge.internal.spi.TransactionalLog;
import java.util.function.Function;

/** A bean that supplies what is published exactly once with its bytes and its topics: Kafka, or the test kit. */
public interface OutboxTargets {

    /** For one task, in one run. */
    Function<Delivery, OutboundRecord> outboundOf(Publication publication, TopologyDefinition definition);

    /** A new turn at the topic, for the outbox that has this name among those of the application. */
    TransactionalLog logOf(Publication.Destination destination, String outbox);
}
