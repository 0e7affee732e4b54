package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.codec.wire.FrameCodec;
import dev.kedge.internal.codec.wire.SplitFrame;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The record that a tuple of a {@link CompactParcel} would have been by itself. Its value is put together only when it
 * is asked for, as for a dead letter.
 */
final class SplitRecord extends ConsumerRecord<byte[], byte[]> {

    private final SplitFrame frame;

    SplitRecord(ConsumerRecord<byte[], byte[]> whole, byte[] key, SplitFrame frame) {
        super(
                whole.topic(),
                whole.partition(),
                whole.offset(),
                whole.timestamp(),
                whole.timestampType(),
                key.length,
                frame.body().length,
                key,
                null,
                whole.headers(),
                whole.leaderEpoch());
        this.frame = frame;
    }

    SplitFrame frame() {
        return frame;
    }

    @Override
    public byte[] value() {
        return FrameCodec.join(frame);
    }
}
