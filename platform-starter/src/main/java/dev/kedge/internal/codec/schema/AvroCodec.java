package dev.kedge.internal.codec.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericContainer;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;

/**
 * Avro's records, fixed values and enum symbols, generated or generic. Each value has its writer's schema with it, so any
 * release can read it by Avro's rules, with no registry. docs/stored-formats.md gives the layout.
 */
final class AvroCodec implements ExtendedCodec<GenericContainer> {

    private static final int VERSION = 1;
    private static final int CACHED_SCHEMAS = 256;
    private static final int LONGEST_SCHEMA = 4 * 1024 * 1024;

    /** Reads generic values. Avro's fast reader would load the classes that a schema names. */
    private final GenericData generic = new GenericData();

    private final SpecificData converting = AvroClasses.withAllConversions();
    private final ConcurrentLruCache<Written, Writer> writers = new ConcurrentLruCache<>(CACHED_SCHEMAS, Writer::new);
    private final ConcurrentLruCache<Wanted, Reader> readers = new ConcurrentLruCache<>(CACHED_SCHEMAS, Reader::new);

    /** Equal schemas may differ in their docs and aliases, which a registry tells apart. */
    private record Written(Schema schema, Class<?> type) {

        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(@Nullable Object other) {
            return other instanceof Written that && schema == that.schema && type == that.type;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(schema);
        }
    }

    private record Wanted(ByteBuffer packedSchema, Class<?> type) {}

    AvroCodec() {
        generic.setFastReaderEnabled(false);
    }

    @Override
    public String name() {
        return "kedge-avro";
    }

    @Override
    public Class<GenericContainer> type() {
        return GenericContainer.class;
    }

    /** Generated enums, arrays and classes that an application wrote by hand are stored as any others are. */
    @Override
    public boolean handles(Class<?> candidate) {
        return type().isAssignableFrom(candidate)
                && !Collection.class.isAssignableFrom(candidate)
                && (AvroSchemas.isGenerated(candidate) || candidate.getName().startsWith("org.apache.avro."));
    }

    @Override
    public boolean canDecodeAs(Class<?> declared) {
        return AvroSchemas.isGenerated(declared)
                || declared.isAssignableFrom(GenericData.Record.class)
                || declared.isAssignableFrom(GenericData.Fixed.class)
                || declared.isAssignableFrom(GenericData.EnumSymbol.class);
    }

    @Override
    public Optional<String> obstacle(Class<?> declared) {
        return AvroSchemas.isGenerated(declared) ? AvroSchemas.distrust(declared) : Optional.empty();
    }

    @Override
    public byte[] encode(GenericContainer value) throws IOException {
        return writers.get(new Written(value.getSchema(), value.getClass())).write(value);
    }

    @Override
    public GenericContainer decode(byte[] bytes, Class<? extends GenericContainer> type) throws IOException {
        return decode(bytes, type, Losses.IGNORED);
    }

    @Override
    public GenericContainer decode(byte[] bytes, Class<? extends GenericContainer> type, Losses losses)
            throws IOException {
        Parts parts = new Parts(bytes);
        return (GenericContainer) readers.get(new Wanted(parts.schema, type)).read(parts, losses);
    }

    @Override
    public byte[] bare(GenericContainer value) throws IOException {
        byte[] bytes = encode(value);
        return Arrays.copyOfRange(bytes, new Parts(bytes).datumStart, bytes.length);
    }

    /** Taken from the generic form, so that it does not matter which Java classes the key held. */
    @Override
    public byte[] identity(GenericContainer key) throws IOException {
        Parts parts = new Parts(encode(key));
        Object plain = readers.get(new Wanted(parts.schema, GenericContainer.class))
                .datums
                .read(null, parts.datum());
        return AvroValues.identity(plain).getBytes(UTF_8);
    }

    @Override
    public String describeKey(Class<?> declared) {
        return AvroSchemas.isGenerated(declared)
                ? "Avro " + AvroSchemas.describeKey(AvroSchemas.of(declared), 0)
                : declared.getSimpleName();
    }

    @Override
    public Object legible(GenericContainer value) {
        return AvroValues.legible(value);
    }

    @Override
    public Set<String> fields(Class<?> declared) {
        return AvroSchemas.isGenerated(declared) ? AvroSchemas.fieldsOf(AvroSchemas.of(declared)) : Set.of();
    }

    @Override
    public List<Class<?>> internals() {
        return List.of(Schema.class, SpecificData.class);
    }

    @Override
    public Optional<FieldLayout> layout(Class<?> generated) {
        return AvroSchemas.isGenerated(generated) ? Optional.of(AvroSchemas.layoutOf(generated)) : Optional.empty();
    }

    private final class Writer {

        private final byte[] packedSchema;
        private final AvroClasses classes;
        private final SpecificDatumWriter<Object> datums;

        Writer(Written written) {
            Schema schema = written.schema();
            this.packedSchema = pack(schema);
            this.classes = new AvroClasses(new AvroResolution(schema, schema), converting);
            SpecificData model =
                    AvroSchemas.isGenerated(written.type()) ? SpecificData.getForClass(written.type()) : converting;
            this.datums = new SpecificDatumWriter<>(schema, model) {
                /** In order, so that equal values have the same bytes. */
                @Override
                protected Iterable<Map.Entry<Object, Object>> getMapEntries(Object map) {
                    Map<Object, Object> sorted = new TreeMap<>();
                    ((Map<?, ?>) map).forEach((key, value) -> {
                        if (sorted.containsKey(key.toString())) {
                            throw new IllegalArgumentException("a map has one key both as a String and as a Utf8");
                        }
                        sorted.put(key.toString(), value);
                    });
                    return sorted.entrySet();
                }
            };
        }

        byte[] write(Object value) throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream(packedSchema.length + 128);
            BinaryEncoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
            bytes.write(VERSION);
            out.writeBytes(packedSchema);
            out.writeBytes(classes.note(value).toByteArray());
            datums.write(value, out);
            return bytes.toByteArray();
        }
    }

    private final class Reader {

        private final boolean isGeneric;
        private final AvroResolution resolution;
        private final AvroClasses classes;
        private final DatumReader<Object> datums;
        private final DatumReader<Object> asWritten;

        Reader(Wanted wanted) {
            Schema writer = unpack(wanted.packedSchema());
            this.isGeneric = !AvroSchemas.isGenerated(wanted.type());
            Schema reader = isGeneric ? writer : AvroSchemas.of(wanted.type());
            this.resolution = new AvroResolution(writer, reader);
            this.classes = new AvroClasses(resolution, converting);
            this.asWritten = new GenericDatumReader<>(resolution.written(), resolution.written(), generic);
            this.datums = isGeneric
                    ? asWritten
                    : new SpecificDatumReader<>(resolution.written(), reader, SpecificData.getForClass(wanted.type()));
        }

        Object read(Parts parts, Losses losses) throws IOException {
            if (resolution.mayLoseData()) {
                resolution.compare(asWritten.read(null, parts.datum()), losses);
            }
            Object value = datums.read(null, parts.datum());
            classes.restore(value, parts.classes, isGeneric);
            return value;
        }
    }

    private static final class Parts {

        final ByteBuffer schema;
        final BitSet classes;
        private final byte[] bytes;
        private final int datumStart;

        Parts(byte[] bytes) throws IOException {
            InputStream rest = new ByteArrayInputStream(bytes);
            int version = rest.read();
            if (version != VERSION) {
                throw new IOException("its form has the version " + version + ", and this release reads " + VERSION);
            }
            BinaryDecoder in = DecoderFactory.get().directBinaryDecoder(rest, null);
            this.schema = ByteBuffer.wrap(rest.readNBytes(in.readInt()));
            this.classes = BitSet.valueOf(rest.readNBytes(in.readInt()));
            this.bytes = bytes;
            this.datumStart = bytes.length - rest.available();
        }

        BinaryDecoder datum() {
            return DecoderFactory.get().binaryDecoder(bytes, datumStart, bytes.length - datumStart, null);
        }
    }

    private static byte[] pack(Schema schema) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new DeflaterOutputStream(packed)) {
            out.write(schema.toString().getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return packed.toByteArray();
    }

    /** Whatever schema the writer accepted is accepted here. */
    private static Schema unpack(ByteBuffer packed) {
        try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(ByteBufferCodec.remaining(packed)))) {
            return AvroSchemas.parseLeniently(new String(in.readNBytes(LONGEST_SCHEMA), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
