package dev.kedge.internal.graph;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.google.protobuf.Any;
import com.google.protobuf.Api;
import com.google.protobuf.ByteString;
import com.google.protobuf.SourceContext;
import dev.kedge.InvalidTopologyException;
import dev.kedge.NonRetryableException;
import dev.kedge.avro.Company;
import dev.kedge.avro.Invoice;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.Utf8;
import org.junit.jupiter.api.Test;
import org.springframework.core.ResolvableType;

class FieldPathsTest {

    sealed interface Event {
        String orderId();
    }

    record Opened(String orderId, int shop, String note) implements Event {}

    record Closed(String orderId, int shop) implements Event {}

    static class Plain {
        public long account = 7;
        public Currency currency = Currency.getInstance("EUR");
    }

    record Change<T>(T after, Optional<T> before, Map<String, Object> source) {}

    private static Stream streamOf(Class<?> type, Class<?>... arguments) {
        Type generic = arguments.length == 0
                ? type
                : ResolvableType.forClassWithGenerics(type, arguments).getType();
        return new Stream("s", type, generic, Fields.of(type));
    }

    private static Object keyOf(Stream stream, String field, Object payload) {
        Problems problems = new Problems();
        TopologyRules.checkKeyField(stream, field, "here", problems);
        problems.throwIfAny();
        return Keys.visible(stream.fields().keyReader(List.of(field)).apply(payload));
    }

    private static void assertNoField(Stream stream, String field, String advice) {
        assertThatExceptionOfType(InvalidTopologyException.class)
                .isThrownBy(() -> keyOf(stream, field, ""))
                .withMessageContainingAll("has no field '" + field + "'", advice);
    }

    @Test
    void aSealedInterfaceHasItsAccessorsAndWhatAllItsClassesHave() {
        Stream events = streamOf(Event.class);

        assertThat(keyOf(events, "orderId", new Closed("a", 1))).isEqualTo("a");
        assertThat(keyOf(events, "shop", new Opened("a", 2, ""))).isEqualTo(2L);
        assertNoField(events, "note", "");
        assertThat(events.fields().names()).isEmpty();
    }

    @Test
    void publicFieldsAndTheJdksValuesAreKeys() {
        assertThat(keyOf(streamOf(Plain.class), "account", new Plain())).isEqualTo(7L);
        assertThat(keyOf(streamOf(LocalDate.class), "year", LocalDate.of(2030, 1, 1)))
                .isEqualTo(2030L);

        Object currency = keyOf(streamOf(Plain.class), "currency", new Plain());
        assertThat(Keys.hash(currency)).as("the same in every JVM").isEqualTo(Keys.hash("EUR"));
    }

    @Test
    void aPathLeadsThroughTypeArgumentsOptionalsAndMapsAndEndsAtANull() {
        Stream changes = streamOf(Change.class, Closed.class);
        Change<Closed> change =
                new Change<>(new Closed("a", 1), Optional.of(new Closed("b", 1)), Map.of("db", Map.of("id", 5)));
        Change<Closed> blank = new Change<>(null, Optional.empty(), Map.of());

        assertThat(keyOf(changes, "after.orderId", change)).isEqualTo("a");
        assertThat(keyOf(changes, "before.orderId", change)).isEqualTo("b");
        assertThat(keyOf(changes, "source.db.id", change)).isEqualTo(5L);
        assertThat(keyOf(changes, "after.orderId", blank)).isNull();
        assertThat(keyOf(changes, "before.orderId", blank)).isNull();
        assertNoField(changes, "after.orderid", "Did you mean 'after.orderId'?");
        assertNoField(changes, "after.", "");
        assertThatExceptionOfType(NonRetryableException.class)
                .isThrownBy(() -> keyOf(changes, "source.db", blank))
                .withMessage("The map has no field 'db'");
    }

    @Test
    void aProtobufFieldHasItsJavaNameAndItsSchemasName() {
        SourceContext context =
                SourceContext.newBuilder().setFileName("a.proto").build();
        Api api = Api.newBuilder().setSourceContext(context).build();
        Any any = Any.newBuilder().setValue(ByteString.copyFromUtf8("id")).build();

        assertThat(keyOf(streamOf(Api.class), "sourceContext.fileName", api)).isEqualTo("a.proto");
        assertThat(keyOf(streamOf(Api.class), "source_context.file_name", api)).isEqualTo("a.proto");
        assertThat(keyOf(
                        streamOf(Change.class, Any.class),
                        "after.value",
                        new Change<>(any, Optional.empty(), Map.of())))
                .isEqualTo("id".getBytes(UTF_8));
        assertNoField(streamOf(Api.class), "file_name", "");
    }

    @Test
    void aProtobufMessageIsHashedByItsContentAlone() {
        SourceContext context = SourceContext.newBuilder().setFileName("a").build();

        // Its bytes are its field's tag, its length and the letter.
        assertThat(Keys.hash(context)).isEqualTo(Keys.spread(Keys.spread(10) + Keys.spread(1) + Keys.spread('a')));
    }

    private static final Schema SIDE = SchemaBuilder.enumeration("Side").symbols("BUY");
    private static final Schema TRADE = SchemaBuilder.record("Trade")
            .fields()
            .requiredString("trade_id")
            .requiredBytes("hash")
            .name("side")
            .type(SIDE)
            .noDefault()
            .endRecord();

    /** Shaped as Avro's compiler shapes a class. */
    static class Trade extends SpecificRecordBase {
        private static final long serialVersionUID = 1L;

        public CharSequence getTradeId() {
            return new Utf8("t1");
        }

        @Override
        public Schema getSchema() {
            return TRADE;
        }

        @Override
        public Object get(int field) {
            return getTradeId();
        }

        @Override
        public void put(int field, Object value) {}
    }

    @Test
    void anAvroFieldIsCheckedAtStartUpInAClassAndWhenItIsReadInAGenericRecord() {
        GenericRecord trade = new GenericData.Record(TRADE);
        trade.put("trade_id", new Utf8("t1"));
        trade.put("hash", ByteBuffer.wrap(new byte[] {1}));
        trade.put("side", new GenericData.EnumSymbol(SIDE, "BUY"));
        Stream generic = streamOf(GenericRecord.class);

        assertThat(keyOf(streamOf(Trade.class), "trade_id", new Trade())).isEqualTo("t1");
        assertNoField(streamOf(Trade.class), "trade_no", "tradeId");
        assertThat(keyOf(generic, "trade_id", trade)).isEqualTo("t1");
        assertThat(keyOf(generic, "hash", trade)).isEqualTo(new byte[] {1});
        assertThat(keyOf(generic, "side", trade)).isEqualTo("BUY");
        assertThatExceptionOfType(NonRetryableException.class)
                .isThrownBy(() -> keyOf(generic, "trade_no", trade))
                .withMessage("The Avro record has no field 'trade_no'");
    }

    @Test
    void aPathLeadsThroughAnAvroUnion() {
        Invoice invoice = new Invoice();
        invoice.setPayer(new Company("acme"));

        assertThat(keyOf(streamOf(Invoice.class), "payer.id", invoice)).isEqualTo("acme");
    }

    @Test
    void aSpoutsKeyThatOneStreamListsIsNotLookedForOnTheOthers() {
        List<Stream> streams = List.of(Stream.of("closed", Closed.class), Stream.of("raw", Map.class));
        Component spout = new Component("in", Component.Kind.SPOUT, "here", 1, 1, streams, "orderId", null);

        assertThat(spout.streams())
                .extracting(stream -> stream.fields().find("orderId").isPresent())
                .containsExactly(true, false);
    }
}
