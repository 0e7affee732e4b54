package dev.kedge.internal.kafka.consumer;

import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Names the forms of bytes that are sent where text or JSON was expected. */
final class BinaryForms {

    private static final int REGISTRY_HEADER = 5;

    /** By their first two bytes. */
    private static final Map<Integer, String> MARKED = Map.of(
            0x1F8B, "is compressed with gzip",
            0xC301, "is in Avro's single-object encoding",
            0xACED, "is a serialized Java object");

    private static final Map<Integer, String> NUMBERS = Map.of(
            Short.BYTES, "ShortSerializer",
            Integer.BYTES, "IntegerSerializer or FloatSerializer",
            Long.BYTES, "LongSerializer or DoubleSerializer");

    private BinaryForms() {}

    /** Whether they hold a control character that no JSON in UTF-8 has. */
    static boolean areBinary(byte[] data) {
        for (byte each : data) {
            if (each >= 0 && each < ' ' && each != '\t' && each != '\n' && each != '\r') {
                return true;
            }
        }
        return false;
    }

    /**
     * What the bytes are and what to do about it, or null if they may be text.
     *
     * @param part "key" or "value"
     */
    static @Nullable String explain(byte[] data, String part, boolean expectsScalar) {
        String form = formOf(data, expectsScalar);
        return form == null
                ? null
                : ("The %1$s %2$s, so it cannot be read as text or JSON. Name its deserializer in"
                                + " @Spout(%1$sDeserializer = ...) or spring.kafka.consumer.%1$s-deserializer")
                        .formatted(part, form);
    }

    private static @Nullable String formOf(byte[] data, boolean expectsScalar) {
        ByteBuffer bytes = ByteBuffer.wrap(data);
        String marked = data.length < 2 ? null : MARKED.get(Short.toUnsignedInt(bytes.getShort(0)));
        if (marked != null || !areBinary(data)) {
            return marked;
        }
        if (expectsScalar && NUMBERS.containsKey(data.length)) {
            return "is %d binary bytes, as %s writes".formatted(data.length, NUMBERS.get(data.length));
        }
        if (data.length >= REGISTRY_HEADER && data[0] == 0) {
            return "starts as a schema registry's serializer writes, with a zero byte and the schema id "
                    + bytes.getInt(1);
        }
        // JSON with a stray control character is better explained by its parser.
        return data[0] == '{' || data[0] == '[' ? null : "is binary, as Avro and Protobuf are";
    }
}
