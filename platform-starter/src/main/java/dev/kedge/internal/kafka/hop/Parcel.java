package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.codec.wire.FrameCodec;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The frames of several tuples for one partition, as one record: Kafka's clients and broker spend more on a record than
 * Kedge does on a tuple. docs/stored-formats.md gives the layout. Any later layout must look like a {@linkplain
 * FrameCodec frame} of a later version, so that this release waits at it and does not take it for damage.
 */
final class Parcel implements OpenParcel {

    static final int MOST_BYTES = 16 * 1024;
    static final int MOST_TUPLES = 256;

    private static final byte MAGIC = 'P';
    private static final byte VERSION = 1;
    static final int PREFIX = 2;
    static final int KEY = Integer.BYTES;
    private static final int ENTRY_HEAD = KEY + Short.BYTES;
    static final int CHECKSUM = Integer.BYTES;

    private final byte[] bytes = new byte[MOST_BYTES];
    private final ByteBuffer buffer = wrap(bytes);
    private int tuples;

    Parcel() {
        buffer.put(MAGIC).put(VERSION);
    }

    /** Whether a frame is small enough to gain by sharing a record. */
    static boolean suits(byte[] frame) {
        return frame.length <= MOST_BYTES / 4;
    }

    boolean hasRoomFor(byte[] frame) {
        return tuples < MOST_TUPLES && buffer.remaining() >= ENTRY_HEAD + frame.length + CHECKSUM;
    }

    void add(byte[] key, byte[] frame) {
        buffer.put(key).putShort((short) frame.length).put(frame);
        tuples++;
    }

    @Override
    public int tuples() {
        return tuples;
    }

    @Override
    public byte[] key() {
        return Arrays.copyOfRange(bytes, PREFIX, PREFIX + KEY);
    }

    @Override
    public byte[] seal() {
        if (tuples > 1) {
            buffer.putInt(FrameCodec.checksum(bytes, buffer.position()));
        }
        byte[] value = Arrays.copyOfRange(bytes, tuples > 1 ? 0 : PREFIX + ENTRY_HEAD, buffer.position());
        buffer.position(PREFIX);
        tuples = 0;
        return value;
    }

    /**
     * The records that its tuples would have been by themselves, all at the parcel's offset. Anything other than a
     * sound parcel is returned as it is, to be read as a frame or found damaged.
     */
    static List<ConsumerRecord<byte[], byte[]>> unpack(ConsumerRecord<byte[], byte[]> record) {
        byte[] value = record.value();
        if (value != null && CompactParcel.isSound(value)) {
            return CompactParcel.unpack(record);
        }
        if (value == null || !isSound(value)) {
            return List.of(record);
        }
        ByteBuffer in = wrap(value).position(PREFIX).limit(value.length - CHECKSUM);
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        while (in.remaining() >= ENTRY_HEAD && records.size() < MOST_TUPLES) {
            byte[] key = new byte[KEY];
            int length = Short.toUnsignedInt(in.get(key).getShort());
            if (length > in.remaining()) {
                return List.of(record);
            }
            byte[] frame = new byte[length];
            in.get(frame);
            records.add(part(record, key, frame));
        }
        return in.hasRemaining() || records.isEmpty() ? List.of(record) : records;
    }

    private static ConsumerRecord<byte[], byte[]> part(ConsumerRecord<byte[], byte[]> whole, byte[] key, byte[] frame) {
        return new ConsumerRecord<>(
                whole.topic(),
                whole.partition(),
                whole.offset(),
                whole.timestamp(),
                whole.timestampType(),
                key.length,
                frame.length,
                key,
                frame,
                whole.headers(),
                whole.leaderEpoch());
    }

    private static boolean isSound(byte[] value) {
        int end = value.length - CHECKSUM;
        return end >= PREFIX
                && value[0] == MAGIC
                && value[1] == VERSION
                && wrap(value).getInt(end) == FrameCodec.checksum(value, end);
    }

    private static ByteBuffer wrap(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
