package dev.kedge.internal.codec.wire;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Named fields on the wire: their count, then for each the hash of its name, its length and its value. The length lets a
 * release skip a field that it does not have, even when it does not know the field's type either.
 */
final class WireFields {

    /** Stands for a field that the writer did not have. */
    static final Object ABSENT = new Object();

    private final List<String> names;
    private final List<Slot> slots;
    private final int[] ids;
    private final Map<Integer, Integer> byFormerId = new HashMap<>();

    WireFields(List<String> names, List<Slot> slots) {
        this.names = names;
        this.slots = slots;
        this.ids = names.stream().mapToInt(StableKryo::hash).toArray();
        for (int i = 0; i < ids.length; i++) {
            if (indexOf(ids[i], 0) != i) {
                throw new IllegalArgumentException("the name of its field '" + names.get(i) + "' is not unique");
            }
        }
    }

    /** Has a field read under a former name too. */
    void alias(String name, String former) {
        if (names.contains(name)) {
            byFormerId.put(StableKryo.hash(former), names.indexOf(name));
        }
    }

    void writeCount(Output out) {
        out.writeVarInt(ids.length, true);
    }

    void write(WireValues values, Output out, int index, @Nullable Object value) {
        out.writeInt(ids[index]);
        out.writeByte(0);
        int start = out.position();
        try {
            values.write(out, value, slots.get(index));
        } catch (RuntimeException e) {
            throw FieldFailure.at(names.get(index), e);
        }
        int length = out.position() - start;
        // One byte was kept for the length; a longer value moves up to make room.
        int extra = Output.varIntLength(length, true) - 1;
        if (extra > 0) {
            out.writeBytes(new byte[extra]);
            System.arraycopy(out.getBuffer(), start, out.getBuffer(), start + extra, length);
        }
        out.setPosition(start - 1);
        out.writeVarInt(length, true);
        out.setPosition(start + extra + length);
        values.wroteField(names.get(index), length);
    }

    /** The values in the order of {@link #names}, with {@link #ABSENT} for those not written. */
    @Nullable
    Object[] read(WireValues values, Input in) {
        @Nullable Object[] read = new Object[ids.length];
        Arrays.fill(read, ABSENT);
        int outerLimit = in.limit();
        for (int i = 0, count = WireValues.readLength(in); i < count; i++) {
            int index = indexOf(in.readInt(), i);
            int length = WireValues.readLength(in);
            int end = in.position() + length;
            if (index >= 0) {
                in.setLimit(end);
                read[index] = readField(values, in, index, read[index]);
                in.setLimit(outerLimit);
            }
            in.setPosition(end);
        }
        return read;
    }

    private @Nullable Object readField(WireValues values, Input in, int index, @Nullable Object earlier) {
        try {
            Object value = values.read(in, slots.get(index));
            if (earlier != ABSENT || in.position() != in.limit()) {
                throw new KryoException(earlier != ABSENT ? "the field is repeated" : "bytes are left over");
            }
            return value;
        } catch (RuntimeException e) {
            throw FieldFailure.at(names.get(index), e);
        }
    }

    private int indexOf(int id, int likely) {
        if (likely < ids.length && ids[likely] == id) {
            return likely;
        }
        for (int i = 0; i < ids.length; i++) {
            if (ids[i] == id) {
                return i;
            }
        }
        return byFormerId.getOrDefault(id, -1);
    }

    /** A failure, with the path of fields that leads to it. */
    static final class FieldFailure extends RuntimeException {

        private static final long serialVersionUID = 1L;
        private static final int MAX_PATH = 200;

        private final String path;

        private FieldFailure(String path, @Nullable Throwable cause) {
            super(null, cause, false, false);
            this.path = path;
        }

        static FieldFailure at(String field, RuntimeException failure) {
            if (failure instanceof FieldFailure inner) {
                String path = field + "." + inner.path;
                return new FieldFailure(path.substring(0, Math.min(path.length(), MAX_PATH)), inner.getCause());
            }
            return new FieldFailure(field, failure);
        }

        @Override
        public String getMessage() {
            return "at '" + path + "': " + getCause();
        }
    }
}
