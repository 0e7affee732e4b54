package dev.kedge.internal.codec.wire;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.kedge.Values;
import dev.kedge.internal.graph.Stream;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** The payloads of one edge. A stream of {@code Values} is written by its fields' names, exactly as a record is. */
final class WireInput {

    final int id;

    private final Slot slot;
    private final @Nullable WireFields namedValues;

    /** @param source the stored name of the stream's component */
    WireInput(String source, Stream stream) {
        List<String> names = stream.fields().names();
        this.id = idOf(source, stream);
        this.slot = Slot.of(ResolvableType.forType(stream.genericType()));
        this.namedValues = stream.type() == Values.class
                ? new WireFields(names, Collections.nCopies(names.size(), Slot.ANY))
                : null;
    }

    static int idOf(String source, Stream stream) {
        return StableKryo.hash(source + ':' + stream.name());
    }

    void write(WireValues values, Output out, Object payload) {
        if (namedValues == null) {
            values.write(out, payload, slot);
            return;
        }
        Values row = (Values) payload;
        out.writeByte(WireValues.DECLARED_FIELDS);
        namedValues.writeCount(out);
        for (int i = 0; i < row.size(); i++) {
            namedValues.write(values, out, i, row.get(i));
        }
    }

    Object read(WireValues values, Input in) {
        if (namedValues == null) {
            Object payload = values.read(in, slot);
            if (payload == null) {
                throw new KryoException("the payload is null");
            }
            return payload;
        }
        if (in.readByte() != WireValues.DECLARED_FIELDS) {
            throw WireValues.mismatch("a value without fields", slot);
        }
        @Nullable Object[] row = namedValues.read(values, in);
        for (int i = 0; i < row.length; i++) {
            row[i] = row[i] == WireFields.ABSENT ? null : row[i];
        }
        return Values.of(row);
    }
}
