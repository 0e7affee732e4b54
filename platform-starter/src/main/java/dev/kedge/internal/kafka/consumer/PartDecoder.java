package dev.kedge.internal.kafka.consumer;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.codec.json.RecordJson;
import dev.kedge.internal.kafka.ListenerSettings;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.kafka.support.mapping.JacksonJavaTypeMapper;
import tools.jackson.databind.JavaType;

/** Turns a record's key, or its value, into the type that is declared for it. For one thread at a time. */
final class PartDecoder {

    /** A header can nest types without end. */
    private static final int MOST_TYPES = 1000;

    private final boolean isKey;
    private final Class<?> type;
    private final @Nullable Deserializer<?> deserializer;
    private final boolean asJson;
    private final boolean takesNull;
    private final Supplier<RecordJson> json;
    private final Consumer<String> warnings;
    private final TypeDecoder declared;

    /** Null unless a header's type comes before the declared one. */
    private final @Nullable JacksonJavaTypeMapper typeIds;

    private final Map<Type, TypeDecoder> byTypeId = new HashMap<>();

    /**
     * @param deserializer null to decode by the type alone
     * @param asJson whether text and bytes hold JSON even if they are of the declared type
     */
    record Spec(Type type, boolean isKey, @Nullable Deserializer<?> deserializer, boolean asJson, boolean takesNull) {}

    PartDecoder(Spec spec, ListenerSettings listeners, String where) {
        ListenerSettings.JsonConverter converter = spec.isKey() ? null : listeners.jsonConverter();
        this.isKey = spec.isKey();
        this.type = ResolvableType.forType(spec.type()).toClass();
        this.deserializer = spec.deserializer();
        this.asJson = spec.asJson();
        this.takesNull = spec.takesNull();
        this.json = converter == null ? listeners::json : converter::json;
        this.warnings = warning -> listeners.warnings().add(where + ": " + warning);
        this.declared = decoderOf(spec.type());
        this.typeIds = converter != null
                        && type != String.class
                        && type != byte[].class
                        && converter.types().getTypePrecedence() == JacksonJavaTypeMapper.TypePrecedence.TYPE_ID
                ? converter.types()
                : null;
    }

    private TypeDecoder decoderOf(Type wanted) {
        Class<?> raw = wanted instanceof JavaType named ? named.getRawClass() : type;
        return new TypeDecoder(raw, isKey, asJson, takesNull, () -> json.get().reader(wanted, warnings));
    }

    /**
     * Boot configures Kafka's string deserializer unless told otherwise, so that and the one of bytes are left out where
     * their result would only be decoded again.
     */
    static boolean isNeedless(@Nullable Deserializer<?> configured, Type type, boolean isKey) {
        Class<?> wanted = ResolvableType.forType(type).toClass();
        if (configured != null && configured.getClass() == StringDeserializer.class) {
            return !wanted.isAssignableFrom(String.class) || (isKey && wanted == Object.class);
        }
        return configured == null
                || (configured.getClass() == ByteArrayDeserializer.class && !wanted.isAssignableFrom(byte[].class));
    }

    boolean isKey() {
        return isKey;
    }

    String name() {
        return isKey ? "key" : "value";
    }

    /** One that is not Kafka's own may. */
    boolean mayChangeHeaders() {
        return deserializer != null && deserializer.getClass().getPackage() != StringDeserializer.class.getPackage();
    }

    /** Empty if anything but Jackson may build it. */
    Optional<String> whyUnbuildable() {
        return deserializer == null && typeIds == null ? declared.whyUnbuildable() : Optional.empty();
    }

    /** What the deserializer makes of the bytes, or they themselves if there is none. */
    @Nullable
    Object deserialize(String topic, Headers headers, byte[] data) {
        return deserializer == null ? data : deserializer.deserialize(topic, headers, data);
    }

    boolean fits(Object given) {
        return type.isInstance(given);
    }

    /** Decodes what a deserializer or a converter gave, unless it has the declared type already. */
    @Nullable
    Object adapt(Object given, Headers headers, byte[] data) {
        boolean isRaw = deserializer == null || (asJson && (given instanceof String || given instanceof byte[]));
        byte[] bytes = isRaw || !fits(given) ? TypeDecoder.bytesOf(given, data) : null;
        Object decoded = bytes == null ? given : decoderFor(headers).decode(bytes);
        if (decoded != null && !fits(decoded)) {
            throw new NonRetryableException("The %s was deserialized as %s, but the @Read method takes %s"
                    .formatted(name(), decoded.getClass().getName(), type.getName()));
        }
        return decoded;
    }

    private TypeDecoder decoderFor(Headers headers) {
        JavaType named = typeIds == null ? null : typeIds.toJavaType(headers);
        if (named == null) {
            return declared;
        }
        // Checked first, so that a header cannot have a class built that the method does not take.
        if (!type.isAssignableFrom(named.getRawClass())) {
            throw new NonRetryableException("The record's type id names %s, but the @Read method takes %s"
                    .formatted(named.getRawClass().getName(), type.getName()));
        }
        return byTypeId.size() < MOST_TYPES ? byTypeId.computeIfAbsent(named, this::decoderOf) : decoderOf(named);
    }
}
