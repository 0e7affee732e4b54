package dev.kedge.internal.kafka.consumer;

import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the bytes that one poll puts on the heap. Kafka's own limits count records or compressed bytes, so a poll of
 * large records that compress well could otherwise be any size. The poll thread owns it.
 *
 * <p>Halfway to the cap it has the consumer keep what it fetched of other partitions for the next poll. Nothing can stop
 * the consumer within a partition, so past the cap it yields {@link #CUT} in place of a copy, and {@link ReadAhead} has
 * those records fetched again.
 */
public final class PollCap implements Deserializer<byte[]> {

    private static final byte[] CUT = new byte[0];
    private static final long LEAST = 4 << 20;

    private final long cap;
    private long used;
    private @Nullable Runnable onHalfway;

    /** Each record has headers of its own, which is how the next one is recognized. */
    private @Nullable Headers current;

    private boolean cutting;

    PollCap(long cap) {
        this.cap = Math.max(LEAST, cap);
    }

    /** @param halfway is run at most once, within the poll */
    void beginPoll(Runnable halfway) {
        used = 0;
        onHalfway = halfway;
    }

    @SuppressWarnings("ReferenceEquality") // An empty value is not the marker.
    static boolean isCut(ConsumerRecord<byte[], byte[]> record) {
        return record.value() == CUT || record.key() == CUT;
    }

    @Override
    public byte[] deserialize(String topic, byte[] data) {
        return data;
    }

    /** The cap is enforced only between records, so that any one record can be read. */
    @Override
    @SuppressWarnings("ReferenceEquality") // Two records' headers may be equal.
    public byte[] deserialize(String topic, Headers headers, ByteBuffer data) {
        if (headers != current) {
            current = headers;
            beginRecord(headers);
        }
        if (cutting) {
            return CUT;
        }
        byte[] copy = new byte[data.remaining()];
        data.get(data.position(), copy);
        used += copy.length;
        return copy;
    }

    private void beginRecord(Headers headers) {
        if (used >= cap / 2 && onHalfway != null) {
            onHalfway.run();
            onHalfway = null;
        }
        cutting = used >= cap;
        used += KafkaMessage.sizeOf(headers);
    }
}
