package dev.kedge.internal.kafka.consumer;

import dev.kedge.Origin;
import dev.kedge.internal.codec.wire.FrameId;
import dev.kedge.internal.kafka.BaggageHeaders;
import dev.kedge.internal.kafka.deadletter.DeadLetterFormat;
import dev.kedge.internal.spi.OpenMessages;
import dev.kedge.internal.spi.TraceHeaders;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** A record whose tree is open. It keeps the record's bytes, so that no retry has to go back to the log. */
public final class KafkaMessage extends OpenMessages.Node<KafkaMessage> implements TraceHeaders {

    /** What a record costs in memory beside its bytes, roughly. */
    private static final int OVERHEAD = 128;

    final AssignedPartition assignment;

    /** Its place in the assignment's partition, which for a replayed dead letter is not the record's offset. */
    final long offset;

    final Optional<Integer> leaderEpoch;

    /** The record's, kept here because by the time its tree ends the record has left the processor's cache. */
    final long timestamp;

    final int size;

    /** How many of the assignment's records came before it. */
    final int sequence;

    private final ConsumerRecord<byte[], byte[]> record;
    private @Nullable Object attachment;

    KafkaMessage(AssignedPartition assignment, ConsumerRecord<byte[], byte[]> fetched, int sequence) {
        this.sequence = sequence;
        this.assignment = assignment;
        this.offset = fetched.offset();
        this.leaderEpoch = fetched.leaderEpoch();
        this.size = sizeOf(fetched);
        this.record = assignment.replays ? DeadLetterFormat.original(fetched) : fetched;
        this.timestamp = record.timestamp();
    }

    /** Reading the headers also makes them let go of the buffer that the whole fetch came in. */
    public static int sizeOf(ConsumerRecord<byte[], byte[]> record) {
        return OVERHEAD
                + Math.max(0, record.serializedKeySize())
                + Math.max(0, record.serializedValueSize())
                + sizeOf(record.headers());
    }

    public static int sizeOf(Headers headers) {
        int size = 0;
        for (Header header : headers.toArray()) {
            byte[] value = header.value();
            size += OVERHEAD + header.key().length() + (value == null ? 0 : value.length);
        }
        return size;
    }

    @Override
    protected long position() {
        return offset;
    }

    /** As it was first written. Neither it nor its headers may be changed. */
    public ConsumerRecord<byte[], byte[]> record() {
        return record;
    }

    /** The reset that it is read again for, if any. */
    public long replay() {
        return assignment.rewound.replayOf(offset);
    }

    /** What the spout's reader has learned of it. Set it before emitting, and other threads see it with the tuple. */
    public @Nullable Object attachment() {
        return attachment;
    }

    public void attach(@Nullable Object learned) {
        attachment = learned;
    }

    /** Only the timestamp tells a recreated topic apart. */
    public String id() {
        return FrameId.ofRecord(record.topic(), record.partition(), record.offset(), record.timestamp());
    }

    Origin origin(String spout) {
        return new Origin(spout, record.topic(), record.partition(), record.offset());
    }

    @Override
    public Map<String, String> traceHeaders() {
        return BaggageHeaders.traceOf(record.headers().toArray());
    }
}
