package dev.kedge.internal.codec.wire;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.kedge.internal.codec.schema.ExtendedCodec;
import dev.kedge.internal.codec.schema.ValueCodecs;
import dev.kedge.internal.spi.Warnings;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Values that a codec writes, on the wire: the codec's name, the hash of the class's name, a length and the bytes. */
final class WireCodecs {

    static final int TAG = 10;

    private final StableKryo kryo;
    private final ValueCodecs codecs;
    private final Warnings warnings;
    private final Collection<Class<?>> chosenByApplication;
    private final IdentityHashMap<Class<?>, Optional<Encoder>> encoders = new IdentityHashMap<>();

    /** The only classes that a hash stands for. */
    private final Map<Integer, Class<?>> known = new HashMap<>();

    record Encoder(ExtendedCodec<Object> codec, int classId) {}

    /** @param kryo with the application's registrations */
    WireCodecs(StableKryo kryo, ValueCodecs codecs, Warnings warnings) {
        this.kryo = kryo;
        this.codecs = codecs;
        this.warnings = warnings;
        this.chosenByApplication = kryo.registeredTypes();
    }

    /** Null for a class that crosses in another way. */
    @Nullable
    Encoder encoderOf(Class<?> type) {
        Optional<Encoder> encoder = encoders.get(type);
        if (encoder == null) {
            encoder = Optional.ofNullable(codecs.find(type))
                    .filter(codec -> codec.layout(type).isEmpty() && !hasOwnForm(type, codec))
                    .map(codec -> new Encoder(codec, StableKryo.hash(type.getName())));
            encoders.put(type, encoder);
        }
        return encoder.orElse(null);
    }

    /** An application that has made a class cross with its Kryo registrations keeps that form. */
    private boolean hasOwnForm(Class<?> type, ExtendedCodec<?> codec) {
        return chosenByApplication.contains(type)
                && (!(kryo.getRegistration(type).getSerializer() instanceof ByFieldName)
                        || codec.internals().stream()
                                .anyMatch(
                                        internal -> chosenByApplication.stream().anyMatch(internal::isAssignableFrom)));
    }

    void declare(Class<?> type) {
        known.put(StableKryo.hash(type.getName()), type);
    }

    void write(Output out, Object value, Slot slot, Encoder encoder) {
        ExtendedCodec<Object> codec = encoder.codec();
        if (!codec.canDecodeAs(ValueCodecs.target(codec, known.get(encoder.classId()), slot.type))) {
            throw new KryoException(
                    codec.obstacle(value.getClass()).orElseGet(() -> kryo.unregisteredClassMessage(value.getClass())));
        }
        byte[] bytes;
        try {
            bytes = codec.encode(value);
        } catch (IOException e) {
            throw new KryoException(e.getMessage(), e);
        }
        out.writeByte(TAG);
        out.writeString(codec.name());
        out.writeInt(encoder.classId());
        out.writeVarInt(bytes.length, true);
        out.writeBytes(bytes);
    }

    Object read(Input in, Slot slot) {
        try {
            ExtendedCodec<Object> codec = codecs.named(String.valueOf(in.readString()));
            Class<?> target = ValueCodecs.target(codec, known.get(in.readInt()), slot.type);
            if (!codec.canDecodeAs(target)) {
                throw new KryoException("the class of a " + target.getSimpleName() + " is not known to this release");
            }
            return codec.decode(in.readBytes(WireValues.readLength(in)), target, this::lost);
        } catch (IOException e) {
            throw new KryoException(e.getMessage(), e);
        }
    }

    /** A tuple loses nothing by a field that is only gone, or only new. Both at once may be one field. */
    private void lost(String field, boolean replaced) {
        if (replaced) {
            warnings.add(
                    ("A tuple from another replica has data in %s, which this release does not have, and lacks a field"
                                    + " that it does have. If they are one field, its value was read as its default.")
                            .formatted(field));
        }
    }
}
