package dev.kedge.internal.codec.schema;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericContainer;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/** Views of Avro's values. */
final class AvroValues {

    private AvroValues() {}

    static Object legible(Object value) {
        if (value instanceof IndexedRecord record) {
            Map<String, @Nullable Object> members = new LinkedHashMap<>();
            for (Schema.Field field : record.getSchema().getFields()) {
                members.put(field.name(), legibleOrNull(record.get(field.pos())));
            }
            return members;
        }
        if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> members = new TreeMap<>();
            map.forEach((key, element) -> members.put(key.toString(), legibleOrNull(element)));
            return members;
        }
        if (value instanceof Collection<?> elements) {
            return elements.stream().map(AvroValues::legibleOrNull).toList();
        }
        if (value instanceof GenericFixed fixed) {
            return fixed.bytes();
        }
        return value instanceof CharSequence || value instanceof GenericEnumSymbol ? value.toString() : value;
    }

    private static @Nullable Object legibleOrNull(@Nullable Object value) {
        return value == null ? null : legible(value);
    }

    /**
     * The text that a generic value is known by as a key, which is a stored format. As in a Java record, fields count by
     * their places. Nulls at the end do not count, so that a record can gain an optional field.
     */
    static String identity(@Nullable Object value) {
        if (value instanceof IndexedRecord record) {
            List<String> parts = new ArrayList<>();
            int end = 0;
            for (Schema.Field field : record.getSchema().getFields()) {
                Object content = record.get(field.pos());
                parts.add(choiceOf(content, field.schema()) + identity(content));
                end = content == null ? end : parts.size();
            }
            return '(' + String.join(",", parts.subList(0, end)) + ')';
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> identity(entry.getKey()) + '=' + named(entry.getValue()))
                    .sorted()
                    .collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof Collection<?> elements) {
            return elements.stream().map(AvroValues::named).collect(Collectors.joining(",", "[", "]"));
        }
        if (value instanceof ByteBuffer buffer) {
            return 'x' + HexFormat.of().formatHex(ByteBufferCodec.remaining(buffer));
        }
        if (value instanceof GenericFixed fixed) {
            return 'x' + HexFormat.of().formatHex(fixed.bytes());
        }
        if (value instanceof CharSequence text) {
            return text.toString().length() + "'" + text;
        }
        if (value instanceof Float || value instanceof Double) {
            // Their decimal text differs between Java's versions.
            return Double.toHexString(((Number) value).doubleValue());
        }
        return value == null ? "" : value.toString();
    }

    /** Two branches of a union may have the same content. */
    private static String choiceOf(@Nullable Object content, Schema declared) {
        boolean several = declared.isUnion() && declared.getTypes().size() > (declared.isNullable() ? 2 : 1);
        return several ? typeOf(content) : "";
    }

    private static String named(@Nullable Object element) {
        return element == null ? "-" : typeOf(element) + identity(element);
    }

    private static String typeOf(@Nullable Object value) {
        return value instanceof GenericContainer named && !(value instanceof Collection)
                ? named.getSchema().getName() + ':'
                : "";
    }

    /** Not if it is null, zero, false or empty. */
    static boolean holdsData(@Nullable Object value) {
        if (value instanceof Number number) {
            return number.doubleValue() != 0;
        }
        if (value instanceof CharSequence text) {
            return text.length() > 0;
        }
        if (value instanceof Collection<?> elements) {
            return !elements.isEmpty();
        }
        if (value instanceof Map<?, ?> map) {
            return !map.isEmpty();
        }
        return value instanceof ByteBuffer bytes ? bytes.hasRemaining() : value != null && !value.equals(false);
    }
}
