package dev.kedge.internal.kafka.producer;

import dev.kedge.internal.kafka.consumer.KafkaMessage;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a tiny record out of the batch of one that may be too large for the topic. Kafka's producer (4.4) allows a few
 * spare bytes for a large record, lets a tiny one before or after it take them, and when the broker refuses the pair it
 * "splits" it into the same pair, for ever. So the two kinds are never with the producer together. Only a record larger
 * than any confirmed so far counts as large. Thread-safe.
 */
final class SizeGuard {

    enum Kind {
        TINY,
        ORDINARY,
        UNPROVEN
    }

    private static final int TINY_BELOW = 32;

    private final AtomicInteger largestConfirmed = new AtomicInteger(1024);

    private final AtomicInteger largestEntered = new AtomicInteger();

    /** How many tiny records the producer has if positive, and how many unproven ones if negative. */
    private final AtomicInteger balance = new AtomicInteger();

    static int sizeOf(ProducerRecord<byte[], byte[]> record) {
        return (record.key() == null ? 0 : record.key().length)
                + (record.value() == null ? 0 : record.value().length)
                + KafkaMessage.sizeOf(record.headers());
    }

    /** Returns null if the record must wait. Otherwise {@link #leave} must follow. */
    @Nullable
    Kind enter(int size) {
        if (size < TINY_BELOW) {
            return balance.getAndUpdate(held -> held < 0 ? held : held + 1) < 0 ? null : Kind.TINY;
        }
        if (size > largestConfirmed.get()) {
            largestEntered.accumulateAndGet(size, Math::max);
            return balance.getAndUpdate(held -> held > 0 ? held : held - 1) > 0 ? null : Kind.UNPROVEN;
        }
        return Kind.ORDINARY;
    }

    /** The size of the largest record so far, while the producer has an unproven one. Otherwise 0. */
    int largestUnproven() {
        return balance.get() < 0 && largestEntered.get() > largestConfirmed.get() ? largestEntered.get() : 0;
    }

    void leave(Kind kind, int size, boolean confirmed) {
        if (kind == Kind.TINY) {
            balance.decrementAndGet();
        } else if (kind == Kind.UNPROVEN) {
            largestConfirmed.accumulateAndGet(confirmed ? size : 0, Math::max);
            balance.incrementAndGet();
        }
    }
}
