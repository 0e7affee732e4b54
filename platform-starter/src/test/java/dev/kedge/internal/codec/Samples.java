package dev.kedge.internal.codec;

import dev.kedge.ValueCodec;
import dev.kedge.avro.Company;
import dev.kedge.avro.Digest;
import dev.kedge.avro.Invoice;
import dev.kedge.avro.Status;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.ClassSecurityValidator;
import org.apache.avro.util.Utf8;

/** Values of types that have a codec. */
public final class Samples {

    private Samples() {}

    /** As an application does with a system property. */
    public static void trustAvroClasses() {
        ClassSecurityValidator.setGlobal(ClassSecurityValidator.composite(
                ClassSecurityValidator.DEFAULT, type -> type.getName().startsWith("dev.kedge.avro.")));
    }

    public static Invoice invoice() {
        return new Invoice(
                "i-1",
                Instant.parse("2030-01-01T00:00:00.123Z"),
                new BigDecimal("12.30"),
                Status.PAID,
                new HashMap<>(Map.of("a", 1L, "b", 2L)),
                List.of(new Utf8("new")),
                ByteBuffer.wrap(new byte[] {1, 2}),
                new Digest(new byte[] {3, 4}),
                new Company(new Utf8("c-1")));
    }

    /** A record's schema, whose fields are given as JSON with single quotes. */
    public static Schema schema(String name, String fields) {
        return new Schema.Parser()
                .parse("{'type':'record','name':'%s','fields':[%s]}"
                        .formatted(name, fields)
                        .replace('\'', '"'));
    }

    public static GenericRecord generic(Schema schema, Object... values) {
        GenericRecord record = new GenericData.Record(schema);
        for (int i = 0; i < values.length; i++) {
            record.put(i, values[i]);
        }
        return record;
    }

    public static class Bits implements ValueCodec<BitSet> {

        @Override
        public String name() {
            return "bits";
        }

        @Override
        public Class<BitSet> type() {
            return BitSet.class;
        }

        @Override
        public byte[] encode(BitSet bits) {
            return bits.toByteArray();
        }

        @Override
        public BitSet decode(byte[] bytes, Class<? extends BitSet> type) {
            return BitSet.valueOf(bytes);
        }
    }

    public record Price(long cents) {}

    public static class Prices implements ValueCodec<Price> {

        @Override
        public String name() {
            return "price";
        }

        @Override
        public Class<Price> type() {
            return Price.class;
        }

        @Override
        public byte[] encode(Price price) {
            return ByteBuffer.allocate(Long.BYTES).putLong(price.cents()).array();
        }

        @Override
        public Price decode(byte[] bytes, Class<? extends Price> type) {
            return new Price(ByteBuffer.wrap(bytes).getLong());
        }
    }
}
