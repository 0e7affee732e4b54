package dev.kedge.internal.codec.wire;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.EnumNameSerializer;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.util.NumberUtils;

/**
 * Any value on the wire: a one-byte tag, then what the tag calls for. A record, bean or enum of exactly the declared class
 * is written with no class id, so the class can be renamed or moved. One thread at a time.
 */
final class WireValues {

    static final int MAX_DEPTH = 128;

    // Tags are part of the wire format. WireContainers has those from 4 to 15, except that of WireCodecs.
    static final int NULL = 0;
    static final int DECLARED_FIELDS = 1;
    private static final int DECLARED_ENUM = 2;
    private static final int REGISTERED = 3;
    private static final int FIRST_SCALAR = 16;

    /** How a class is written, and the tag it has where it is the declared class. */
    private record Form(
            int tag,
            int tagWhereDeclared,
            Class<?> type,
            Serializer<Object> serializer,
            WireCodecs.@Nullable Encoder encoder) {}

    final StableKryo kryo = new StableKryo(type -> new ByFieldName(this, type));

    final WireFormat.Context context;
    final WireCodecs codecs;
    private final WireContainers containers = new WireContainers(this);
    private final Form[] scalars = new Form[WireScalars.TYPES.size()];
    private final IdentityHashMap<Class<?>, Form> forms = new IdentityHashMap<>();

    private int depth;
    private String largestField = "";
    private int largestFieldSize;

    @SuppressWarnings("unchecked")
    WireValues(WireFormat.Context context) {
        this.context = context;
        Serializer<?>[] serializers = WireScalars.register(kryo);
        for (int i = 0; i < scalars.length; i++) {
            int tag = FIRST_SCALAR + i;
            scalars[i] = new Form(tag, tag, WireScalars.TYPES.get(i), (Serializer<Object>) serializers[i], null);
            forms.put(scalars[i].type(), scalars[i]);
        }
        forms.put(ZoneId.of("Europe/London").getClass(), scalars[WireScalars.TYPES.indexOf(ZoneId.class)]);
        context.customizer().accept(kryo);
        kryo.register(KafkaNull.class);
        this.codecs = new WireCodecs(kryo, context.codecs(), context.warnings());
    }

    /** Starts a value afresh, whatever became of the last. */
    void reset() {
        depth = 0;
        largestField = "";
        largestFieldSize = 0;
        if (kryo.getDepth() != 0) {
            kryo.reset();
        }
    }

    /** A field ends after those within it and is longer than they are, so the largest is always an outermost one. */
    void wroteField(String name, int size) {
        if (size > largestFieldSize) {
            largestField = name;
            largestFieldSize = size;
        }
    }

    String largestField() {
        return largestField;
    }

    void write(Output out, @Nullable Object value, Slot slot) {
        if (value == null) {
            out.writeByte(NULL);
            return;
        }
        descend();
        Form form = formOf(value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass());
        if (form == null) {
            writeUnregistered(out, value, slot);
        } else if (form.encoder() != null) {
            codecs.write(out, value, slot, form.encoder());
        } else {
            int tag = form.type() == slot.type ? form.tagWhereDeclared() : form.tag();
            out.writeByte(tag);
            if (tag == REGISTERED) {
                kryo.writeClassAndObject(out, value);
            } else {
                form.serializer().write(kryo, out, value);
            }
        }
        depth--;
    }

    private void writeUnregistered(Output out, Object value, Slot slot) {
        WireCodecs.Encoder encoder = codecs.encoderOf(value.getClass());
        if (encoder != null) {
            codecs.write(out, value, slot, encoder);
        } else if (value instanceof CharSequence && slot.type.isAssignableFrom(String.class)) {
            write(out, value.toString(), slot);
        } else if (!containers.write(out, value, slot)) {
            throw new KryoException(kryo.unregisteredClassMessage(value.getClass()));
        }
    }

    @Nullable
    Object read(Input in, Slot slot) {
        int tag = in.readByteUnsigned();
        Object value = null;
        if (tag != NULL) {
            descend();
            value = readTagged(in, tag, slot);
            depth--;
        }
        return slot.type.isInstance(value) ? value : fit(value, slot);
    }

    private @Nullable Object readTagged(Input in, int tag, Slot slot) {
        Form form;
        if (tag >= FIRST_SCALAR && tag - FIRST_SCALAR < scalars.length) {
            form = scalars[tag - FIRST_SCALAR];
            if (form.type() == boolean[].class) {
                checkArrayLength(in);
            }
        } else if (tag == DECLARED_FIELDS || tag == DECLARED_ENUM) {
            form = formOf(slot.type);
            if (form == null || form.tagWhereDeclared() != tag) {
                throw mismatch(tag == DECLARED_ENUM ? "an enum constant" : "a record or bean", slot);
            }
        } else if (tag == WireCodecs.TAG) {
            return codecs.read(in, slot);
        } else {
            return tag == REGISTERED ? kryo.readClassAndObject(in) : containers.read(in, tag, slot);
        }
        return form.serializer().read(kryo, in, form.type());
    }

    /** A field may change between whole-number types, or from float to double, as long as the value stays the same. */
    private static @Nullable Object fit(@Nullable Object value, Slot slot) {
        if (value == null && !slot.declared.isPrimitive()) {
            return null;
        }
        if (value instanceof Number number && isWhole(number.getClass()) && isWhole(slot.type)) {
            return NumberUtils.convertNumberToTargetClass(number, slot.type.asSubclass(Number.class));
        }
        if (value instanceof Float number && slot.type == Double.class) {
            return number.doubleValue();
        }
        throw mismatch(value == null ? "null" : value.getClass().getSimpleName(), slot);
    }

    private static boolean isWhole(Class<?> type) {
        return type == Long.class
                || type == Integer.class
                || type == Short.class
                || type == Byte.class
                || type == BigInteger.class;
    }

    static KryoException mismatch(String written, Slot slot) {
        return new KryoException(written + " was written where " + slot.declared.getSimpleName() + " is declared");
    }

    /** A count of bytes, or of things that take a byte at least, which must therefore be there. */
    static int readLength(Input in) {
        int length = in.readVarInt(true);
        if (length < 0 || length > in.limit() - in.position()) {
            throw new KryoException("a length of " + length + " passes the end");
        }
        return length;
    }

    /** Kryo checks the length of every other array before it allocates. It writes a length plus one. */
    private static void checkArrayLength(Input in) {
        int start = in.position();
        in.validateArrayLength(in.readVarInt(true) - 1);
        in.setPosition(start);
    }

    private void descend() {
        if (++depth > MAX_DEPTH) {
            throw new KryoException("it is nested deeper than " + MAX_DEPTH + " levels, or refers to itself");
        }
    }

    @SuppressWarnings("unchecked")
    private @Nullable Form formOf(Class<?> type) {
        Form form = forms.get(type);
        if (form != null) {
            return form;
        }
        Registration registration = kryo.getClassResolver().getRegistration(type);
        if (registration == null) {
            return null;
        }
        Serializer<?> serializer = registration.getSerializer();
        int tagWhereDeclared = serializer instanceof ByFieldName
                ? DECLARED_FIELDS
                : serializer instanceof EnumNameSerializer ? DECLARED_ENUM : REGISTERED;
        form = new Form(REGISTERED, tagWhereDeclared, type, (Serializer<Object>) serializer, codecs.encoderOf(type));
        forms.put(type, form);
        return form;
    }
}
