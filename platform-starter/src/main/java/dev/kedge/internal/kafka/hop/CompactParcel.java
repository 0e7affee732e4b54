package dev.kedge.internal.kafka.hop;

import static dev.kedge.internal.kafka.hop.Parcel.CHECKSUM;
import static dev.kedge.internal.kafka.hop.Parcel.KEY;
import static dev.kedge.internal.kafka.hop.Parcel.PREFIX;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.kedge.internal.codec.wire.FrameCodec;
import dev.kedge.internal.codec.wire.FrameId;
import dev.kedge.internal.codec.wire.SplitFrame;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * As a {@link Parcel}, for tuples that each descend from one Kafka record. What their ids have in common is stored once,
 * and their numbers as differences. docs/stored-formats.md gives the layout.
 */
final class CompactParcel implements OpenParcel {

    /** A head of this many characters and a body that suits a parcel take less than half of one. */
    private static final int LONGEST_HEAD = 1000;

    private final Output out = new Output(1024, Parcel.MOST_BYTES);
    private final List<Head> heads = new ArrayList<>();
    private @Nullable SplitFrame first;
    private int tuples;
    private long offset;
    private long timestamp;

    private record Head(int edge, int sourceTask, FrameId.Stem stem) {

        boolean fits(SplitFrame frame) {
            return edge == frame.edge()
                    && sourceTask == frame.sourceTask()
                    && stem.equals(frame.id().stem());
        }
    }

    static boolean suits(SplitFrame frame) {
        FrameId.Stem stem = frame.id().stem();
        return Parcel.suits(frame.body())
                && stem.spout().length() + stem.topic().length() + stem.steps().length() <= LONGEST_HEAD;
    }

    /** Whether it has room for any frame that suits. */
    boolean hasRoom() {
        return tuples < Parcel.MOST_TUPLES && out.position() <= Parcel.MOST_BYTES / 2;
    }

    void add(byte[] key, SplitFrame frame) {
        if (tuples++ == 0) {
            first = frame;
            out.writeByte(FrameCodec.MAGIC);
            out.writeByte(FrameCodec.COMPACT_PARCEL);
        }
        FrameId.Numbered id = frame.id();
        out.writeBytes(key);
        writeHeadOf(frame);
        out.writeVarLong(id.offset() - offset, false);
        out.writeVarLong(id.timestamp() - timestamp, false);
        out.writeVarLong(frame.eventTime() - id.timestamp(), false);
        out.writeVarInt(frame.body().length, true);
        out.writeBytes(frame.body());
        offset = id.offset();
        timestamp = id.timestamp();
    }

    private void writeHeadOf(SplitFrame frame) {
        for (int i = heads.size() - 1; i >= 0; i--) {
            if (heads.get(i).fits(frame)) {
                out.writeVarInt(i, true);
                return;
            }
        }
        FrameId.Stem stem = frame.id().stem();
        out.writeVarInt(heads.size(), true);
        out.writeInt(frame.edge());
        out.writeVarInt(frame.sourceTask(), true);
        out.writeString(stem.spout());
        out.writeString(stem.topic());
        out.writeVarInt(stem.partition(), true);
        out.writeString(stem.steps());
        heads.add(new Head(frame.edge(), frame.sourceTask(), stem));
    }

    @Override
    public int tuples() {
        return tuples;
    }

    @Override
    public byte[] key() {
        return Arrays.copyOfRange(out.getBuffer(), PREFIX, PREFIX + KEY);
    }

    @Override
    public byte[] seal() {
        out.writeInt(FrameCodec.checksum(out.getBuffer(), out.position()));
        byte[] value = tuples == 1 ? FrameCodec.join(Objects.requireNonNull(first)) : out.toBytes();
        out.reset();
        heads.clear();
        first = null;
        tuples = 0;
        offset = 0;
        timestamp = 0;
        return value;
    }

    static boolean isSound(byte[] value) {
        return value.length > 1 && value[1] == FrameCodec.COMPACT_PARCEL && FrameCodec.isSound(value);
    }

    /** As {@link Parcel#unpack}, for a record that {@link #isSound}. */
    static List<ConsumerRecord<byte[], byte[]>> unpack(ConsumerRecord<byte[], byte[]> record) {
        Input in = new Input(record.value(), PREFIX, record.value().length - PREFIX - CHECKSUM);
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        List<Head> known = new ArrayList<>();
        long lastOffset = 0;
        long lastTimestamp = 0;
        try {
            while (in.position() < in.limit() && records.size() < Parcel.MOST_TUPLES) {
                byte[] key = in.readBytes(KEY);
                Head head = readHead(in, known);
                lastOffset += in.readVarLong(false);
                lastTimestamp += in.readVarLong(false);
                long eventTime = lastTimestamp + in.readVarLong(false);
                int length = in.readVarInt(true);
                require(length >= 0 && length <= in.limit() - in.position());
                FrameId.Numbered id = new FrameId.Numbered(head.stem(), lastOffset, lastTimestamp);
                records.add(new SplitRecord(
                        record,
                        key,
                        new SplitFrame(head.edge(), head.sourceTask(), id, eventTime, in.readBytes(length))));
            }
            require(in.position() == in.limit() && record.value().length <= Parcel.MOST_BYTES);
            return records;
        } catch (KryoException e) {
            return List.of(record);
        }
    }

    private static Head readHead(Input in, List<Head> known) {
        int index = in.readVarInt(true);
        require(index >= 0 && index <= known.size());
        if (index == known.size()) {
            known.add(new Head(
                    in.readInt(),
                    in.readVarInt(true),
                    new FrameId.Stem(
                            FrameCodec.readText(in),
                            FrameCodec.readText(in),
                            in.readVarInt(true),
                            FrameCodec.readText(in))));
        }
        return known.get(index);
    }

    private static void require(boolean sound) {
        if (!sound) {
            throw new KryoException("The parcel is damaged");
        }
    }
}
