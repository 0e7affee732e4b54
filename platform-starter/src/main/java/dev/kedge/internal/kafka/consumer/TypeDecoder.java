package dev.kedge.internal.kafka.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.codec.json.PayloadReader;
import java.nio.ByteBuffer;
import java.time.temporal.TemporalAmount;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.json.JsonMapper;

/** Reads a key or a value by its declared type, as bytes, text or JSON. For one thread at a time. */
final class TypeDecoder {

    private static final Pattern JSON_SCALAR =
            Pattern.compile("(?s)\\s*([\\[{\"].*|-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?|null)?\\s*");

    private enum Form {
        BYTES,
        TEXT,
        /** Binary keys stay bytes, because as text different ones would become the same key. */
        TEXT_OR_BYTES,
        /** Text that is JSON once it has quotes. */
        NAME,
        /** A number or a boolean, which is JSON unless it is spelt like 007 or True. */
        NUMBER,
        /** A time, an enum or the like, with quotes or without. */
        SCALAR,
        JSON
    }

    private final String part;
    private final Form form;
    private final boolean unquotes;
    private final boolean takesNull;
    private final Supplier<PayloadReader<Object>> readers;
    private @Nullable PayloadReader<Object> reader;

    /** @param asJson whether text and bytes are read from a JSON string if they are one, and an Object as any JSON */
    TypeDecoder(
            Class<?> type, boolean isKey, boolean asJson, boolean takesNull, Supplier<PayloadReader<Object>> readers) {
        this.part = isKey ? "key" : "value";
        this.form = formOf(type, isKey, asJson);
        this.unquotes = asJson && (form == Form.TEXT || form == Form.BYTES);
        this.takesNull = takesNull;
        this.readers = readers;
    }

    private static Form formOf(Class<?> type, boolean isKey, boolean asJson) {
        if (type == byte[].class) {
            return Form.BYTES;
        }
        if (type == Object.class && (isKey || asJson)) {
            return isKey ? Form.TEXT_OR_BYTES : Form.JSON;
        }
        if (type.isAssignableFrom(String.class)) {
            return Form.TEXT;
        }
        if (isKey && (type == UUID.class || type.isEnum())) {
            return Form.NAME;
        }
        if (Number.class.isAssignableFrom(type) || type == Boolean.class) {
            return Form.NUMBER;
        }
        return ClassUtils.isSimpleValueType(type) || TemporalAmount.class.isAssignableFrom(type)
                ? Form.SCALAR
                : Form.JSON;
    }

    Optional<String> whyUnbuildable() {
        return form == Form.JSON || form == Form.SCALAR || form == Form.NUMBER
                ? reader().whyUnbuildable()
                : Optional.empty();
    }

    /** Null only for JSON's null, if that is taken. */
    @Nullable
    Object decode(byte[] data) {
        if (form == Form.JSON || (unquotes && data.length > 0 && data[0] == '"')) {
            return fromJson(data, data);
        }
        if (form == Form.BYTES) {
            return data;
        }
        if (form == Form.TEXT || form == Form.TEXT_OR_BYTES) {
            String text = new String(data, UTF_8);
            return form == Form.TEXT || text.indexOf('\uFFFD') < 0 ? text : data;
        }
        // Jackson would take the int 55 for the digit 7 in UTF-32.
        String binary = BinaryForms.areBinary(data) ? BinaryForms.explain(data, part, true) : null;
        if (binary != null) {
            throw new UndecodableException(binary);
        }
        if (form == Form.NUMBER) {
            return fromNumber(data);
        }
        boolean isJson = form == Form.SCALAR
                && JSON_SCALAR.matcher(new String(data, UTF_8)).matches();
        return fromJson(isJson ? data : quoted(data), data);
    }

    private @Nullable Object fromNumber(byte[] data) {
        try {
            return fromJson(data, data);
        } catch (UndecodableException notJson) {
            try {
                Object spelt = reader().read(quoted(data));
                if (spelt != null) {
                    return spelt;
                }
            } catch (UndecodableException e) {
                notJson.addSuppressed(e);
            }
            throw notJson;
        }
    }

    private @Nullable Object fromJson(byte[] json, byte[] data) {
        Object value;
        try {
            value = reader().read(json);
        } catch (UndecodableException e) {
            String explanation = BinaryForms.explain(data, part, form != Form.JSON);
            throw explanation == null ? e : new UndecodableException(explanation);
        }
        if (value == null && !takesNull) {
            throw reader().refusal("it is the literal null");
        }
        return value;
    }

    private static byte[] quoted(byte[] text) {
        return JsonMapper.shared().writeValueAsBytes(new String(text, UTF_8));
    }

    private PayloadReader<Object> reader() {
        PayloadReader<Object> known = reader;
        if (known == null) {
            known = readers.get();
            reader = known;
        }
        return known;
    }

    /**
     * The bytes to decode in place of what a deserializer or a converter gave, or null if that is no text, bytes or
     * plain value.
     */
    static byte @Nullable [] bytesOf(Object given, byte[] data) {
        if (given instanceof byte[] bytes) {
            return bytes;
        }
        if (given instanceof Bytes bytes) {
            return bytes.get();
        }
        if (given instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
            return bytes;
        }
        if (given instanceof String text && text.indexOf('\uFFFD') >= 0 && text.equals(new String(data, UTF_8))) {
            return data;
        }
        return given instanceof String || given instanceof Number || given instanceof Boolean || given instanceof UUID
                ? given.toString().getBytes(UTF_8)
                : null;
    }
}
