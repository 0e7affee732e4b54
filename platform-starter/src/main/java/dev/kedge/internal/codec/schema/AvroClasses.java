package dev.kedge.internal.codec.schema;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Conversion;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;

/**
 * Which Java classes a record's fields held, as three bits for each field. Avro would give back a {@code Utf8} for a
 * {@code String}, which is not equal to it and misses it in a map, and in a generic record a number for an {@code
 * Instant}.
 */
final class AvroClasses {

    private static final int STRINGS = 0;
    private static final int STRING_KEYS = 1;
    private static final int CONVERTED = 2;
    private static final int BITS = 3;

    private final AvroResolution resolution;
    private final GenericData conversions;

    AvroClasses(AvroResolution resolution, GenericData conversions) {
        this.resolution = resolution;
        this.conversions = conversions;
    }

    /** Which conversions of times there are depends on Avro's version. */
    static SpecificData withAllConversions() {
        SpecificData data = new SpecificData();
        data.addLogicalTypeConversion(new Conversions.DecimalConversion());
        data.addLogicalTypeConversion(new Conversions.UUIDConversion());
        for (Class<?> nested : TimeConversions.class.getClasses()) {
            data.addLogicalTypeConversion((Conversion<?>) BeanUtils.instantiateClass(nested));
        }
        return data;
    }

    BitSet note(Object root) {
        BitSet bits = new BitSet();
        if (root instanceof IndexedRecord) {
            note(root, 0, bits);
        }
        return bits;
    }

    private void note(@Nullable Object value, int field, BitSet bits) {
        if (value instanceof IndexedRecord record) {
            int[] numbers = resolution.numbersOf(record.getSchema());
            if (numbers == null
                    || numbers.length != record.getSchema().getFields().size()) {
                throw new IllegalArgumentException("it holds a %s whose schema is not the one that its field declares"
                        .formatted(record.getSchema().getFullName()));
            }
            for (int i = 0; i < numbers.length; i++) {
                note(record.get(i), BITS * numbers[i], bits);
            }
        } else if (value instanceof String) {
            bits.set(field + STRINGS);
        } else if (value instanceof Collection<?> elements) {
            elements.forEach(element -> note(element, field, bits));
        } else if (value instanceof Map<?, ?> map) {
            if (map.keySet().stream().anyMatch(String.class::isInstance)) {
                bits.set(field + STRING_KEYS);
            }
            note(map.values(), field, bits);
        } else if (value != null && conversions.getConversionByClass(value.getClass()) != null) {
            bits.set(field + CONVERTED);
        }
    }

    /** @param generic false if the value's class has converted its logical types itself */
    void restore(Object root, BitSet bits, boolean generic) {
        if (root instanceof IndexedRecord record && !bits.isEmpty()) {
            new Restoration(bits, generic).ofFields(record);
        }
    }

    private final class Restoration {

        private final BitSet bits;
        private final boolean generic;

        Restoration(BitSet bits, boolean generic) {
            this.bits = bits;
            this.generic = generic;
        }

        void ofFields(IndexedRecord record) {
            int[] numbers = resolution.numbersOf(record.getSchema());
            for (Schema.Field field : record.getSchema().getFields()) {
                if (numbers != null && numbers[field.pos()] >= 0) {
                    record.put(field.pos(), of(record.get(field.pos()), field.schema(), BITS * numbers[field.pos()]));
                }
            }
        }

        private @Nullable Object of(@Nullable Object value, Schema schema, int field) {
            if (value instanceof IndexedRecord record) {
                ofFields(record);
            } else if (value instanceof Collection<?> elements) {
                Schema type = branch(schema, Schema.Type.ARRAY).getElementType();
                List<@Nullable Object> list = new ArrayList<>(elements.size());
                elements.forEach(element -> list.add(of(element, type, field)));
                return list;
            } else if (value instanceof Map<?, ?> entries) {
                Schema type = branch(schema, Schema.Type.MAP).getValueType();
                Map<Object, @Nullable Object> map = new LinkedHashMap<>();
                entries.forEach((key, element) -> map.put(
                        key instanceof Utf8 && bits.get(field + STRING_KEYS) ? key.toString() : key,
                        of(element, type, field)));
                return map;
            } else if (value != null && generic && bits.get(field + CONVERTED)) {
                return converted(value, schema);
            }
            return value instanceof Utf8 && bits.get(field + STRINGS) ? value.toString() : value;
        }

        private Object converted(Object value, Schema declared) {
            Schema schema =
                    declared.isUnion() ? declared.getTypes().get(conversions.resolveUnion(declared, value)) : declared;
            Conversion<?> conversion = conversions.getConversionFor(schema.getLogicalType());
            return conversion == null
                    ? value
                    : Conversions.convertToLogicalType(value, schema, schema.getLogicalType(), conversion);
        }
    }

    /** A union has at most one array and one map. */
    private static Schema branch(Schema schema, Schema.Type type) {
        return schema.isUnion()
                ? schema.getTypes().stream()
                        .filter(each -> each.getType() == type)
                        .findFirst()
                        .orElseThrow()
                : schema;
    }
}
