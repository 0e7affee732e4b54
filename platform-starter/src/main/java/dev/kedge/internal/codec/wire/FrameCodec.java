package dev.kedge.internal.codec.wire;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import com.esotericsoftware.kryo.io.Output;
import dev.kedge.NonRetryableException;
import dev.kedge.Origin;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.graph.Keys;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;
import org.springframework.core.NestedExceptionUtils;

/**
 * Writes and reads the frames of one hop, on one thread at a time. docs/stored-formats.md gives the layout. The first
 * two bytes and the closing checksum are the same in every version, so that a newer frame can be told from a damaged
 * one.
 */
public final class FrameCodec {

    public static final int MAX_BYTES = 8 * 1024 * 1024;

    public static final byte MAGIC = 'K';

    /** This version is a parcel's, so no frame has it. */
    public static final byte COMPACT_PARCEL = 2;

    private static final byte VERSION = 1;
    private static final int PREFIX = 2;
    private static final int CHECKSUM = Integer.BYTES;
    private static final int KEPT_BUFFER = 64 * 1024;
    private static final int HEAD_ESTIMATE = 192;
    private static final String CANNOT_CROSS = "The tuple cannot cross replicas: ";
    private static final String TOO_LARGE =
            "it is larger than " + MAX_BYTES + " bytes; keep big objects in the StateStore; ";

    private final WireValues values;
    private final SpoutNames spouts;
    private final WireInput[] inputs;
    private final OtherEdges otherEdges;
    private Output out = newOutput();

    /** Gives the input that takes a frame of an edge that this release does not have, or -1. */
    @FunctionalInterface
    interface OtherEdges {
        int inputFor(int edgeId, Supplier<String> tupleId);
    }

    FrameCodec(WireValues values, SpoutNames spouts, List<WireInput> inputs, OtherEdges otherEdges) {
        this.otherEdges = otherEdges;
        this.spouts = spouts;
        this.values = values;
        this.inputs = inputs.toArray(WireInput[]::new);
    }

    private static Output newOutput() {
        return new Output(1024, MAX_BYTES);
    }

    /**
     * The value of the tuple's record.
     *
     * @throws NonRetryableException if the tuple is too large or too deep, or holds a class that is not registered
     */
    public byte[] write(Frame frame) {
        return encode(frame, true);
    }

    /** As {@link #write}, for a frame with this id. */
    public SplitFrame split(Frame frame, FrameId.Numbered id) {
        return new SplitFrame(
                inputs[frame.input()].id,
                frame.sourceTask(),
                id.withSpout(spouts.stored(id.stem().spout())),
                frame.eventTime(),
                encode(frame, false));
    }

    /** The bytes that {@link #write} would have given, if they are within the limit. */
    public static byte[] join(SplitFrame frame) {
        Output whole = new Output(frame.body().length + HEAD_ESTIMATE, -1);
        writeHead(whole, frame.edge(), frame.id(), frame.sourceTask(), frame.eventTime(), UnaryOperator.identity());
        whole.writeBytes(frame.body());
        whole.writeInt(checksum(whole.getBuffer(), whole.position()));
        if (whole.position() > MAX_BYTES) {
            throw new NonRetryableException(CANNOT_CROSS + TOO_LARGE + "it has " + whole.position() + " bytes");
        }
        return whole.toBytes();
    }

    private byte[] encode(Frame frame, boolean whole) {
        out.reset();
        values.reset();
        try {
            if (whole) {
                writeHead(
                        out,
                        inputs[frame.input()].id,
                        frame.frameId(),
                        frame.sourceTask(),
                        frame.eventTime(),
                        spouts::stored);
            }
            writeBody(frame);
            if (whole) {
                out.writeInt(checksum(out.getBuffer(), out.position()));
            }
            return out.toBytes();
        } catch (RuntimeException e) {
            boolean large = NestedExceptionUtils.getMostSpecificCause(e) instanceof KryoBufferOverflowException;
            throw new NonRetryableException(CANNOT_CROSS + (large ? TOO_LARGE : "") + e.getMessage(), e);
        } finally {
            if (out.getBuffer().length > KEPT_BUFFER) {
                out = newOutput();
            }
        }
    }

    /** The payload field that took most bytes in the last frame written; empty if the payload has no fields. */
    public String largestField() {
        return values.largestField();
    }

    private static void writeHead(
            Output to, int edge, FrameId id, int sourceTask, long eventTime, UnaryOperator<String> storedName) {
        to.writeByte(MAGIC);
        to.writeByte(VERSION);
        to.writeInt(edge);
        to.writeString(id.text());
        to.writeVarInt(sourceTask, true);
        to.writeLong(eventTime);
        List<Origin> origins = id.origins();
        to.writeVarInt(origins.size(), true);
        for (Origin origin : origins) {
            to.writeString(storedName.apply(origin.spout()));
            to.writeString(origin.topic());
            to.writeVarInt(origin.partition(), true);
            to.writeVarLong(origin.offset(), true);
        }
    }

    private void writeBody(Frame frame) {
        out.writeVarInt(frame.annotations().size(), true);
        frame.annotations().forEach((name, value) -> {
            out.writeString(name);
            out.writeString(value);
        });
        out.writeBoolean(frame.key() != null);
        if (frame.key() != null) {
            values.write(out, Keys.visible(frame.key()), Slot.ANY);
            values.reset();
        }
        inputs[frame.input()].write(values, out, frame.payload());
    }

    /**
     * The tuple in a record's value.
     *
     * @throws UndecodableException if the bytes are damaged, or the payload does not fit its declared type
     * @throws RetryLaterException if the frame is sound but {@linkplain #isForAnotherRelease for another release}
     */
    public Frame read(byte[] bytes) {
        if (bytes.length > MAX_BYTES) {
            throw new UndecodableException("The frame has " + bytes.length + " bytes, and the limit is " + MAX_BYTES);
        }
        if (!isSound(bytes)) {
            throw new UndecodableException("The bytes are not a whole frame: its marker or checksum is wrong");
        }
        if (bytes[1] == COMPACT_PARCEL) {
            throw new UndecodableException("The bytes are marked as a parcel, but do not hold its tuples");
        }
        int input = inputOf(bytes);
        if (input < 0) {
            throw new RetryLaterException((bytes[1] == VERSION
                            ? "The tuple was sent on an edge that this release does not have"
                            : "The frame is of version " + bytes[1] + ", and this release reads up to version "
                                    + COMPACT_PARCEL)
                    + ". It waits for a replica that can read it");
        }
        Input in = new Input(bytes, 0, bytes.length - CHECKSUM);
        try {
            in.setPosition(PREFIX + Integer.BYTES);
            String id = readText(in);
            int sourceTask = in.readVarInt(true);
            long eventTime = in.readLong();
            return readBody(in, input, new FrameId.Text(id, readOrigins(in)), sourceTask, eventTime);
        } catch (RuntimeException e) {
            throw undecodable(e);
        }
    }

    /** As {@link #read(byte[])}. */
    public Frame read(SplitFrame frame) {
        int input = ownInput(frame.edge());
        if (input < 0) {
            return read(join(frame));
        }
        FrameId id = frame.id().withSpout(spouts.current(frame.id().stem().spout()));
        try {
            return readBody(new Input(frame.body()), input, id, frame.sourceTask(), frame.eventTime());
        } catch (RuntimeException e) {
            throw undecodable(e);
        }
    }

    private Frame readBody(Input in, int input, FrameId id, int sourceTask, long eventTime) {
        values.reset();
        Frame frame = new Frame(
                input,
                id,
                sourceTask,
                eventTime,
                readAnnotations(in),
                in.readBoolean() ? Keys.canonical(values.read(in, Slot.ANY)) : null,
                inputs[input].read(values, in));
        if (in.position() != in.limit()) {
            throw new KryoException("bytes are left over");
        }
        return frame;
    }

    private static UndecodableException undecodable(RuntimeException cause) {
        return new UndecodableException("Cannot read the frame: " + cause.getMessage(), cause);
    }

    /** Whether this is an undamaged frame of a version or an edge that this release does not have. */
    public boolean isForAnotherRelease(byte[] bytes) {
        return isSound(bytes) && bytes[1] != COMPACT_PARCEL && inputOf(bytes) < 0;
    }

    /** Whether these bytes are an undamaged frame, of any version. */
    public static boolean isSound(byte[] bytes) {
        int end = bytes.length - CHECKSUM;
        return end >= PREFIX + Integer.BYTES && bytes[0] == MAGIC && intAt(bytes, end) == checksum(bytes, end);
    }

    private int inputOf(byte[] bytes) {
        if (bytes[1] != VERSION) {
            return -1;
        }
        int id = intAt(bytes, PREFIX);
        int own = ownInput(id);
        int start = PREFIX + Integer.BYTES;
        return own >= 0
                ? own
                : otherEdges.inputFor(id, () -> readText(new Input(bytes, start, bytes.length - CHECKSUM - start)));
    }

    private int ownInput(int edge) {
        for (int i = 0; i < inputs.length; i++) {
            if (inputs[i].id == edge) {
                return i;
            }
        }
        return -1;
    }

    private List<Origin> readOrigins(Input in) {
        int count = WireValues.readLength(in);
        if (count == 1) {
            return List.of(readOrigin(in));
        }
        List<Origin> origins = new ArrayList<>();
        while (origins.size() < count) {
            origins.add(readOrigin(in));
        }
        return Collections.unmodifiableList(origins);
    }

    private Origin readOrigin(Input in) {
        return new Origin(spouts.current(readText(in)), in.readString(), in.readVarInt(true), in.readVarLong(true));
    }

    private static Map<String, String> readAnnotations(Input in) {
        int count = WireValues.readLength(in);
        if (count == 0) {
            return Map.of();
        }
        Map<String, String> annotations = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            annotations.put(readText(in), readText(in));
        }
        return Collections.unmodifiableMap(annotations);
    }

    /** A string that is not null. */
    public static String readText(Input in) {
        String text = in.readString();
        if (text == null) {
            throw new KryoException("a text is missing");
        }
        return text;
    }

    /** That with which every layout of a hop's record ends. */
    public static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    private static int intAt(byte[] bytes, int position) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(position);
    }
}
