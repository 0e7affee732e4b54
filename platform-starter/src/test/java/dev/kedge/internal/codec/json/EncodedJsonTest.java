package dev.kedge.internal.codec.json;

import static dev.kedge.internal.codec.Samples.generic;
import static dev.kedge.internal.codec.Samples.invoice;
import static dev.kedge.internal.codec.Samples.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumOptions;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Empty;
import com.google.protobuf.FieldMask;
import com.google.protobuf.Int32Value;
import com.google.protobuf.Int64Value;
import com.google.protobuf.StringValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Timestamp;
import com.google.protobuf.UInt64Value;
import com.google.protobuf.Value;
import dev.kedge.InvalidTopologyException;
import dev.kedge.NonRetryableException;
import dev.kedge.ValueCodec;
import dev.kedge.Values;
import dev.kedge.avro.Company;
import dev.kedge.avro.Invoice;
import dev.kedge.avro.Status;
import dev.kedge.avro.v1.Account;
import dev.kedge.internal.codec.Samples;
import dev.kedge.internal.codec.Samples.Price;
import dev.kedge.internal.codec.SpringMessages;
import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.codec.schema.ValueCodecs;
import dev.kedge.internal.spi.Warnings;
import java.io.IOException;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.Utf8;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.core.ResolvableType;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.GenericMessage;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializer;

/** G10 for values that a codec writes: each comes back as it was, or is refused, or is warned of. */
class EncodedJsonTest {

    private static final Timestamp TIME =
            Timestamp.newBuilder().setSeconds(5).setNanos(7).build();

    private final Warnings warnings = new Warnings();
    private JsonCodec json = new JsonCodec(JsonMapper.shared(), warnings);

    @BeforeAll
    static void trust() {
        Samples.trustAvroClasses();
    }

    private void use(ValueCodec<?>... codecs) {
        json = new JsonCodec(EncodedJson.with(ValueCodecs.of(List.of(codecs)), JsonMapper.shared()), warnings);
    }

    private String write(Object value) {
        return json.stored(value.getClass()).write(value);
    }

    private <T> T read(String stored, Class<T> type) {
        return json.<T>stored(type).read(stored, json.lostFields("It"));
    }

    private <T> T copy(T value, Type declared) {
        StoredJson<T> stored = json.stored(declared);
        String text = stored.write(value);
        stored.verify(value, text);
        stored.warnIfChanged("It", value, text);
        assertThat(warnings.troubles()).isEmpty();
        return stored.read(text);
    }

    private void assertUnreadable(String stored, Class<?> type, String... words) {
        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> read(stored, type))
                .withMessageContainingAll(words);
    }

    record Mixed(Timestamp time, List<Invoice> invoices, Map<String, GenericRecord> rows, Optional<ByteString> bytes) {}

    @Test
    void valuesComeBackEqualAloneAndInsideOthersUnderAnyNaming() {
        GenericRecord row = generic(schema("Row", "{'name':'n','type':'long'}"), 4L);
        Mixed mixed = new Mixed(TIME, List.of(invoice()), Map.of("r", row), Optional.of(ByteString.copyFromUtf8("b")));
        Values values = Values.of(
                TIME,
                invoice(),
                row,
                List.of(TIME),
                mixed,
                Status.PAID,
                invoice().getDigest());

        for (JsonMapper mapper : List.of(
                JsonMapper.shared(),
                JsonMapper.builder()
                        .propertyNamingStrategy(PropertyNamingStrategies.UPPER_CAMEL_CASE)
                        .build())) {
            json = new JsonCodec(mapper, warnings);
            assertThat(copy(TIME, Timestamp.class)).isEqualTo(TIME);
            assertThat(copy(TIME, com.google.protobuf.Message.class)).isEqualTo(TIME);
            assertThat(copy(Empty.getDefaultInstance(), Object.class)).isEqualTo(Empty.getDefaultInstance());
            assertThat(copy(invoice(), Invoice.class)).isEqualTo(invoice());
            assertThat(copy(row, GenericRecord.class)).isEqualTo(row);
            assertThat(copy(mixed, Mixed.class)).isEqualTo(mixed);
            assertThat(copy(values, Values.class)).isEqualTo(values);
        }
    }

    @Test
    void avroTextKeepsItsClassFieldByField() {
        Invoice copy = copy(invoice(), Invoice.class);

        assertThat(copy.getId()).isInstanceOf(String.class);
        assertThat(copy.getCounts().keySet()).hasOnlyElementsOfType(String.class);
        assertThat(copy.getTags().get(0)).isInstanceOf(Utf8.class);
        assertThat(((Company) copy.getPayer()).getId()).isInstanceOf(Utf8.class);
    }

    @Test
    void aMapThatHasOneKeyTwiceIsRefused() {
        Invoice invoice = invoice();
        invoice.getCounts().put(new Utf8("a"), 9L);

        assertThatExceptionOfType(NonRetryableException.class)
                .isThrownBy(() -> write(invoice))
                .withMessageContaining("both as a String and as a Utf8");
    }

    @Test
    void aGenericRecordKeepsItsWholeSchemaAndWhichLogicalTypesWereConverted() {
        String millis = "{'type':'long','logicalType':'timestamp-millis'}";
        Schema schema = schema(
                "Row", "{'name':'a','doc':'When','type':['null',%s]},{'name':'b','type':%s}".formatted(millis, millis));

        GenericRecord copy = read(write(generic(schema, Instant.ofEpochMilli(5), 6L)), GenericRecord.class);

        assertThat(copy.getSchema()).hasToString(schema.toString());
        assertThat(List.of(copy.get("a"), copy.get("b"))).containsExactly(Instant.ofEpochMilli(5), 6L);
    }

    @Test
    void aNewAvroSchemaReadsByAliasesAndDefaultsAndWarnsOfDroppedData() {
        assertThat(read(write(new Account("ann", 5L, null)), dev.kedge.avro.v2.Account.class))
                .isEqualTo(new dev.kedge.avro.v2.Account("ann", 5L, "EUR"));
        assertThat(read(write(new Account("ann", 5L, "vip")), dev.kedge.avro.v3.Account.class))
                .isEqualTo(new dev.kedge.avro.v3.Account("ann", 5L, 0));
        assertThat(warnings.troubles()).isEmpty();

        read(write(new Account("ann", 5L, "vip")), dev.kedge.avro.v2.Account.class);

        assertThat(warnings.troubles()).singleElement().asString().contains("'note'", "Avro type Account", "aliases");
    }

    @Test
    void anOldAvroSchemaWarnsOfANewFieldAndRefusesARenamedOne() {
        assertThat(read(write(new dev.kedge.avro.v3.Account("ann", 5L, 2)), Account.class))
                .isEqualTo(new Account("ann", 5L, null));
        assertThat(warnings.troubles()).singleElement().asString().contains("'visits'");
        assertUnreadable(write(new dev.kedge.avro.v2.Account("ann", 5L, "EUR")), Account.class, "total");
    }

    private String invoiceWith(String was, String becomes, String field, Object value) {
        GenericRecord record = generic(
                new Schema.Parser().parse(Invoice.getClassSchema().toString().replace(was, becomes)));
        record.getSchema()
                .getFields()
                .forEach(each -> record.put(each.pos(), invoice().get(each.pos())));
        record.put(field, value);
        return write(record);
    }

    @Test
    void anAvroNumberIsNeverReadInAnotherUnit() {
        assertUnreadable(invoiceWith("millis", "micros", "issued", 5L), Invoice.class, "'issued'", "timestamp-micros");
        assertUnreadable(
                invoiceWith("\"scale\":2", "\"scale\":3", "amount", new BigDecimal("1.234")),
                Invoice.class,
                "'amount'",
                "scale 3");
    }

    @Test
    void anUnknownAvroSymbolThatBecomesTheDefaultIsWarnedOf() {
        Object refunded = new GenericData.EnumSymbol(Status.getClassSchema(), "REFUNDED");

        assertThat(read(invoiceWith("\"PAID\"", "\"PAID\",\"REFUNDED\"", "status", refunded), Invoice.class)
                        .getStatus())
                .isEqualTo(Status.OPEN);
        assertThat(warnings.troubles()).singleElement().asString().contains("'REFUNDED'", "Status");
    }

    @Test
    void protobufGoesByNumbersAndAnOldReleaseKeepsAndReportsANewField() {
        assertThat(read(write(Int64Value.of(5)), Timestamp.class).getSeconds()).isEqualTo(5);
        assertThat(warnings.troubles()).isEmpty();

        Int64Value old = read(write(TIME), Int64Value.class);

        assertThat(warnings.troubles()).singleElement().asString().contains("field 2", "Int64Value", "reserved 2");
        assertThat(read(write(old.toBuilder().setValue(6).build()), Timestamp.class))
                .isEqualTo(TIME.toBuilder().setSeconds(6).build());
    }

    @Test
    void aReservedNumberOrAFieldThatWasOnlyPassedOnDrawsNoWarning() throws IOException {
        read(write(Int64Value.parseFrom(TIME.toByteString())), Int32Value.class);
        // EnumOptions has reserved the number 5, which is that of a file's enums.
        read(
                write(FileDescriptorProto.newBuilder()
                        .addEnumType(EnumDescriptorProto.getDefaultInstance())
                        .build()),
                EnumOptions.class);

        assertThat(warnings.troubles()).isEmpty();
    }

    @Test
    void aProtobufFieldOfAnotherTypeIsReadOnlyIfItsValueStaysTheSame() {
        assertThat(read(write(Int32Value.of(-5)), Int64Value.class).getValue()).isEqualTo(-5);
        assertThat(read(write(Int64Value.of(-5)), Int32Value.class).getValue()).isEqualTo(-5);

        assertUnreadable(write(Int64Value.of(1L << 32)), Int32Value.class, "field 1", "int64", "int32 value");
        assertUnreadable(write(Int64Value.of(-5)), UInt64Value.class, "uint64");
        assertUnreadable(write(Int64Value.of(5)), StringValue.class, "string");
        assertUnreadable(
                write(FieldMask.newBuilder().addPaths("a").addPaths("b").build()), StringValue.class, "repeated");
    }

    @Test
    void aKeyIsTheSameUnderAnySchemaThatGivesItTheSameContent() throws IOException {
        KeyText keys = json.keyText();
        Value one = Value.newBuilder().setNumberValue(1).build();

        assertThat(keys.of(Int64Value.parseFrom(TIME.toByteString()))).isEqualTo(keys.of(TIME));
        assertThat(keys.of(Struct.newBuilder()
                        .putFields("a", one)
                        .putFields("b", one)
                        .build()))
                .isEqualTo(keys.of(Struct.newBuilder()
                        .putFields("b", one)
                        .putFields("a", one)
                        .build()));
        assertThat(keys.of(generic(
                        schema("Key", "{'name':'a','type':'string'},{'name':'b','type':'int'}"), new Utf8("ann"), 5)))
                .isEqualTo(keys.of(new Account("ann", 5L, null)))
                .isNotEqualTo(keys.of(new Account("ann", 5L, "")))
                .isNotEqualTo(keys.of(new Account("ann", 6L, null)));
        assertThat(warnings.troubles()).isEmpty();
    }

    record Stamped(Timestamp time, long count) {}

    @Test
    void onlyProtobufIsSharedBetweenCalls() {
        use(new Samples.Prices());

        assertThat(List.of(Timestamp.class, Stamped.class))
                .allMatch(type -> json.stored(type).isImmutable());
        assertThat(List.of(Account.class, GenericRecord.class, Price.class))
                .noneMatch(type -> json.stored(type).isImmutable());
    }

    @Test
    void aDynamicMessageIsRefusedWithTheReason() {
        assertThatExceptionOfType(NonRetryableException.class)
                .isThrownBy(() -> write(DynamicMessage.newBuilder(TIME).build()))
                .withMessageContaining("Use a generated message");
    }

    @JsonIgnoreProperties({"schema", "specificData"})
    interface WithoutSchema {}

    @Test
    void anApplicationThatTaughtJacksonAvroKeepsItsFormAndEitherFormIsRead() {
        Company company = new Company("c");
        String encoded = write(company);
        JsonCodec without = json;
        json = new JsonCodec(
                JsonMapper.builder()
                        .addMixIn(SpecificRecordBase.class, WithoutSchema.class)
                        .build(),
                warnings);

        assertThat(write(company)).isEqualTo(write(new Company(new Utf8("c")))).isEqualTo("{\"id\":\"c\"}");
        assertThat(read(encoded, Company.class)).isEqualTo(company);
        assertThat(without.<Company>stored(Company.class).read(write(company))).isEqualTo(company);
    }

    @Test
    void aSerializerWithoutADeserializerKeepsOnlyTheIdsOfKeys() {
        json = new JsonCodec(
                JsonMapper.builder()
                        .addModule(new SimpleModule().addSerializer(Timestamp.class, ToStringSerializer.instance))
                        .build(),
                warnings);

        assertThat(copy(TIME, Timestamp.class)).isEqualTo(TIME);
        assertThat(json.keyText().of(TIME)).isEqualTo("{\"json\":\"seconds: 5\\nnanos: 7\\n\"}");
    }

    @Test
    void aSerializerWithADeserializerKeepsItsForm() {
        json = new JsonCodec(
                JsonMapper.builder()
                        .addModule(new SimpleModule()
                                .addSerializer(Int64Value.class, new ValueSerializer<>() {
                                    @Override
                                    public void serialize(
                                            Int64Value value, JsonGenerator out, SerializationContext context) {
                                        out.writeNumber(value.getValue());
                                    }
                                })
                                .addDeserializer(Int64Value.class, new ValueDeserializer<>() {
                                    @Override
                                    public Int64Value deserialize(JsonParser in, DeserializationContext context) {
                                        return Int64Value.of(in.getLongValue());
                                    }
                                }))
                        .build(),
                warnings);

        assertThat(write(Int64Value.of(5))).isEqualTo("5");
        assertThat(read("5", Int64Value.class)).isEqualTo(Int64Value.of(5));
    }

    record Basket(Price total, List<BitSet> seen) {}

    @Test
    void anApplicationsCodecServesAtAnyDepthAndReadsWhatWasStoredWithoutIt() {
        String before = write(new Price(5));
        Basket basket = new Basket(new Price(5), List.of(BitSet.valueOf(new long[] {6})));
        use(new Samples.Prices(), new Samples.Bits());
        String after = write(new Price(5));

        assertThat(copy(basket, Basket.class)).isEqualTo(basket);
        assertThat(copy(Values.of(basket.seen().get(0)), Values.class))
                .isEqualTo(Values.of(basket.seen().get(0)));
        assertThat(read(before, Price.class)).isEqualTo(new Price(5));
        assertThat(read("{\"total\":" + before + ",\"seen\":[]}", Basket.class).total())
                .isEqualTo(new Price(5));
        use();
        assertUnreadable(after, Price.class, "Price");
    }

    static class Rounding extends Samples.Prices {
        @Override
        public String name() {
            return "rounding";
        }

        @Override
        public byte[] encode(Price price) {
            return super.encode(new Price(price.cents() / 10 * 10));
        }
    }

    @Test
    void theFirstCodecWritesAndIsCheckedWhileEachReadsItsOwn() {
        use(new Samples.Prices());
        String earlier = write(new Price(15));
        use(new Rounding(), new Samples.Prices());

        json.stored(Price.class).warnIfChanged("It", new Price(15), write(new Price(15)));

        assertThat(read(earlier, Price.class)).isEqualTo(new Price(15));
        assertThat(warnings.troubles()).singleElement().asString().contains("not equal to what its ValueCodec");
        use(new Rounding());
        assertUnreadable(earlier, Price.class, "'price', which this application does not have");
    }

    record Named(String name, Class<Object> type) implements ValueCodec<Object> {
        @Override
        public byte[] encode(Object value) {
            return new byte[0];
        }

        @Override
        public Object decode(byte[] bytes, Class<?> type) {
            return "";
        }
    }

    @Test
    void aCodecWithABadNameOrTypeIsRefused() {
        assertThatExceptionOfType(InvalidTopologyException.class)
                .isThrownBy(() -> use(new Named("kedge-avro", Object.class), new Rounding(), new Rounding()))
                .withMessageContainingAll("3 problems", "cannot name", "includes String", "'rounding' too");
    }

    static class Bean {
        public long cents = 5;
    }

    @Test
    void aMessageKeepsItsHeadersAndItsPayloadsClass() {
        Type ofBeans =
                ResolvableType.forClassWithGenerics(Message.class, Bean.class).getType();
        Message<Object> message = new GenericMessage<>(new Price(5), Map.of("count", 1L, "key", TIME));
        Message<Object> tombstone = new GenericMessage<>(KafkaNull.INSTANCE);

        assertThat(copy(message, Message.class)).isEqualTo(message);
        assertThat(copy(message, Object.class)).isEqualTo(message);
        assertThat(copy(new GenericMessage<>(new Bean()), ofBeans).getPayload().cents)
                .isEqualTo(5);
        assertThat(copy(tombstone, ofBeans)).isEqualTo(tombstone);
        assertThat(copy(KafkaNull.INSTANCE, Object.class)).isSameAs(KafkaNull.INSTANCE);
        assertThat(copy(KafkaNull.INSTANCE, KafkaNull.class)).isSameAs(KafkaNull.INSTANCE);
    }

    @Test
    void storedValuesAreShownAsPlainJson() {
        Struct struct = Struct.newBuilder()
                .putFields("a", Value.newBuilder().setBoolValue(true).build())
                .build();

        assertThat(json.stored(Object.class).legible(write(new Stamped(TIME, 1))))
                .isEqualTo("{\"time\":{\"seconds\":5,\"nanos\":7},\"count\":1}");
        assertThat(LegibleJson.of(Values.of(struct, invoice())))
                .isEqualTo(("[{'fields':{'a':{'bool_value':true}}},{'id':'i-1','issued':'2030-01-01T00:00:00.123Z',"
                                + "'amount':12.30,'status':'PAID','counts':{'a':1,'b':2},'tags':['new'],'scan':'AQI=',"
                                + "'digest':'AwQ=','payer':{'id':'c-1'}}]")
                        .replace('\'', '"'));
    }

    private static final String PROTOBUF =
            "[\"@kedge:1\",\"kedge-protobuf\",\"com.google.protobuf.Timestamp\",\"AQUCAQMCBQgFEAc=\"]";
    private static final String AVRO =
            "[\"@kedge:1\",\"kedge-avro\",\"dev.kedge.avro.Company\",\"AbABeJyrViqpLEhVslIqSk3OL0pR0lHKS8wF8Z3zcwsS8yqhAsUFickg0ZTUMr3s1JT0VL3EsqJ8"
                    + "oGRaZmpOSrGSVXQ1TGMmyBCoocUlRZl56Uq1sbUAEcUimAIBAmM=\"]";
    private static final String MESSAGE =
            "[\"@message:1\",{\"map\":[\"n\",{\"int\":\"1\"}]},false,{\"tombstone\":true}]";

    @Test
    void theGoldenSamples() {
        Message<Object> tombstone = SpringMessages.of(KafkaNull.INSTANCE, Map.of("n", 1));

        assertThat(write(TIME)).isEqualTo(PROTOBUF);
        assertThat(read(PROTOBUF, Timestamp.class)).isEqualTo(TIME);
        assertThat(json.stored(Object.class).write(TIME)).isEqualTo("{\"encoded\":" + PROTOBUF + "}");
        assertThat(json.stored(Object.class).write(tombstone)).isEqualTo("{\"message\":" + MESSAGE + "}");
        assertThat(read(MESSAGE, Message.class)).isEqualTo(tombstone);
        assertThat(json.keyText().of(TIME)).isEqualTo("{\"encoded\":[\"CAUQBw==\"]}");
        assertThat(json.keyText().of(new Account("ann", 5L, null)))
                .isEqualTo(
                        "{\"encoded\":[\"" + Base64.getEncoder().encodeToString("(3'ann,5)".getBytes(UTF_8)) + "\"]}");
        // Another zlib may pack the schema into other bytes, so this one is only read.
        assertThat(read(AVRO, Company.class).getId()).isEqualTo("c");
    }

    @Test
    void aLaterVersionIsRefused() {
        assertUnreadable(PROTOBUF.replace(":1", ":2"), Timestamp.class, "@kedge:2");
        assertUnreadable(PROTOBUF.replace("AQUC", "AgUC"), Timestamp.class, "version 2");
        assertUnreadable(MESSAGE.replace(":1", ":2"), Message.class, "@message:2");
    }
}
