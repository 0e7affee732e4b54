package dev.kedge.internal.codec.wire;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.SerializerFactory;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.serializers.ClosureSerializer;
import com.esotericsoftware.kryo.serializers.DefaultSerializers;
import com.esotericsoftware.kryo.serializers.EnumNameSerializer;
import com.esotericsoftware.kryo.serializers.ExternalizableSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import com.esotericsoftware.kryo.util.DefaultClassResolver;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.zip.CRC32C;

/**
 * A Kryo that two releases of an application can share: a class's id derives from its name, not from the order of
 * registration; fields and enum constants go by name; and no class name or Java serialization is ever read.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Kryo's own signatures are raw.
final class StableKryo extends Kryo {

    /** Ids below this are left to applications that choose their own. */
    private static final int FIRST_DERIVED_ID = 1 << 16;

    private static final int DERIVED_IDS = 1 << 30;

    private final Function<Class<?>, Serializer<?>> byFieldName;

    StableKryo(Function<Class<?>, Serializer<?>> byFieldName) {
        super(new RegisteredOnly(), null);
        this.byFieldName = byFieldName;
        setMaxDepth(WireValues.MAX_DEPTH);
        setDefaultSerializer(new SerializerFactory.BaseSerializerFactory<Serializer>() {
            @Override
            public Serializer newSerializer(Kryo kryo, Class type) {
                return byFieldName.apply(type);
            }
        });
    }

    /** The same on every JVM, and part of the wire format. */
    static int hash(String name) {
        CRC32C crc = new CRC32C();
        crc.update(name.getBytes(StandardCharsets.UTF_8));
        return (int) crc.getValue();
    }

    Collection<Class<?>> registeredTypes() {
        return List.copyOf(((RegisteredOnly) getClassResolver()).types);
    }

    @Override
    public Serializer getDefaultSerializer(Class type) {
        Serializer serializer = super.getDefaultSerializer(type);
        if (serializer instanceof DefaultSerializers.EnumSerializer) {
            return new EnumNameSerializer(type);
        }
        boolean kryos = serializer.getClass().getPackage() == JavaSerializer.class.getPackage();
        return type.isRecord() && kryos ? byFieldName.apply(type) : serializer;
    }

    @Override
    public Registration register(Class type, Serializer serializer) {
        Registration existing = getClassResolver().getRegistration(type);
        int id = existing != null
                ? existing.getId()
                : FIRST_DERIVED_ID + Math.floorMod(hash(type.getName()), DERIVED_IDS);
        return register(new Registration(existing != null ? existing.getType() : type, serializer, id));
    }

    @Override
    public Registration register(Registration registration) {
        Serializer<?> serializer = registration.getSerializer();
        String name = registration.getType().getName();
        if (serializer instanceof JavaSerializer
                || serializer instanceof ExternalizableSerializer
                || serializer instanceof ClosureSerializer) {
            throw new IllegalArgumentException(name + " is registered with "
                    + serializer.getClass().getSimpleName()
                    + ", which would load classes by names read from a topic. Give it another serializer");
        }
        Registration holder = getClassResolver().getRegistration(registration.getId());
        if (holder != null && holder.getType() != registration.getType()) {
            throw new IllegalArgumentException(name + " and " + holder.getType().getName()
                    + " have the same Kryo id. Register one of them with an id of its own below " + FIRST_DERIVED_ID);
        }
        return super.register(registration);
    }

    @Override
    protected String unregisteredClassMessage(Class type) {
        return type.getName() + " is not a declared type of any stream that crosses; register it with a KryoCustomizer";
    }

    /** Holds even when an application switches {@code registrationRequired} off. */
    private static final class RegisteredOnly extends DefaultClassResolver {

        final Set<Class<?>> types = new LinkedHashSet<>();

        @Override
        public Registration register(Registration registration) {
            types.add(registration.getType());
            return super.register(registration);
        }

        @Override
        public Registration registerImplicit(Class type) {
            throw new KryoException(((StableKryo) kryo).unregisteredClassMessage(type));
        }

        @Override
        protected Registration readName(Input input) {
            throw new KryoException("a class is given by name, which is never loaded");
        }
    }
}
