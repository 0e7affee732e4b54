package dev.kedge.internal.codec.wire;

import static dev.kedge.internal.codec.Samples.generic;
import static dev.kedge.internal.codec.Samples.invoice;
import static dev.kedge.internal.codec.Samples.schema;
import static dev.kedge.internal.codec.Wires.frame;
import static dev.kedge.internal.codec.Wires.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.EnumOptions;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Int32Value;
import com.google.protobuf.Int64Value;
import com.google.protobuf.Mixin;
import com.google.protobuf.Timestamp;
import dev.kedge.InvalidTopologyException;
import dev.kedge.NonRetryableException;
import dev.kedge.ValueCodec;
import dev.kedge.Values;
import dev.kedge.avro.Invoice;
import dev.kedge.avro.v1.Account;
import dev.kedge.internal.codec.Samples;
import dev.kedge.internal.codec.Samples.Price;
import dev.kedge.internal.codec.SpringMessages;
import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.codec.Wires;
import dev.kedge.internal.codec.schema.ValueCodecs;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Stream;
import dev.kedge.internal.graph.Topology;
import dev.kedge.internal.spi.Warnings;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.GenericMessage;

/** Avro, Protobuf, an application's codecs and Spring's messages between replicas. */
class WireCodecsTest {

    private static final Timestamp TIME =
            Timestamp.newBuilder().setSeconds(5).setNanos(7).build();

    private final Warnings warnings = new Warnings();

    @BeforeAll
    static void trust() {
        Samples.trustAvroClasses();
    }

    /** Passes the check of start-up first. */
    private FrameCodec codec(Class<?> type, Consumer<Kryo> customizer, ValueCodec<?>... codecs) {
        Component source = new Component(
                "etl", Component.Kind.BOLT, "EtlBolt", 1, 1, List.of(Stream.of("default", type)), null, null);
        Topology topology = new Topology(List.of(source), List.of(Wires.EDGE));
        WireFormat format = new WireFormat(
                topology, topology, new WireFormat.Context(customizer, ValueCodecs.of(List.of(codecs)), warnings));
        Problems problems = new Problems();
        format.check(Wires.EDGE, problems);
        problems.throwIfAny();
        return format.open(List.of(Wires.EDGE));
    }

    private FrameCodec codec(Class<?> type, ValueCodec<?>... codecs) {
        return codec(type, kryo -> {}, codecs);
    }

    private Object cross(Object value, Class<?> as) {
        return send(codec(value.getClass()), codec(as), value);
    }

    record Mixed(Timestamp time, List<Invoice> invoices, GenericRecord row, ByteString bytes, Values values) {}

    @Test
    void valuesCrossAloneAndInsideOthers() {
        GenericRecord row = generic(schema("Row", "{'name':'n','type':'long'}"), 4L);
        // The text of a generated class arrives as Strings.
        Invoice invoice = invoice();
        invoice.setTags(List.of("new"));
        Mixed mixed =
                new Mixed(TIME, List.of(invoice), row, ByteString.copyFromUtf8("b"), Values.of(TIME, invoice, row));

        assertThat(cross(TIME, Timestamp.class)).isEqualTo(TIME);
        assertThat(cross(invoice(), Invoice.class)).isEqualTo(invoice);
        assertThat(cross(row, GenericRecord.class)).isEqualTo(row);
        assertThat(cross(mixed, Mixed.class)).isEqualTo(mixed);
        assertThat(warnings.troubles()).isEmpty();
    }

    record Box(Object content) {}

    @Test
    void aMessageThatIsDeclaredNowhereHasToBeRegistered() {
        Consumer<Kryo> registered = kryo -> kryo.register(Timestamp.class);

        assertThat(send(codec(Box.class, registered), codec(Box.class, registered), new Box(TIME)))
                .isEqualTo(new Box(TIME));
        assertThatExceptionOfType(NonRetryableException.class)
                .isThrownBy(() -> cross(new Box(TIME), Box.class))
                .withMessageContainingAll("Timestamp", "KryoCustomizer");
        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> send(codec(Box.class, registered), codec(Box.class), new Box(TIME)))
                .withMessageContaining("not known to this release");
        assertThatExceptionOfType(InvalidTopologyException.class)
                .isThrownBy(() -> codec(DynamicMessage.class))
                .withMessageContaining("not a generated class");
    }

    @Test
    void protobufMayGainAndLoseFieldsButNotChangeAValue() {
        assertThat(((Timestamp) cross(Int64Value.of(5), Timestamp.class)).getSeconds())
                .isEqualTo(5);
        assertThat(cross(cross(TIME, Int64Value.class), Timestamp.class)).isEqualTo(TIME);
        assertThat(warnings.troubles()).isEmpty();
        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> cross(Int64Value.of(1L << 32), Int32Value.class))
                .withMessageContaining("int32");
    }

    @Test
    void aProtobufFieldThatMayHaveGotAnotherNumberIsWarnedOf() {
        cross(Mixin.newBuilder().setName("m").build(), EnumOptions.class);

        assertThat(warnings.troubles()).singleElement().asString().contains("protobuf:EnumOptions.1");
    }

    @Test
    void aGeneratedAvroClassReadsByItsAliasesAndDefaults() {
        assertThat(cross(new Account("ann", 5L, null), dev.kedge.avro.v2.Account.class))
                .isEqualTo(new dev.kedge.avro.v2.Account("ann", 5L, "EUR"));
    }

    record Shorter(String owner, long total) {}

    @Test
    void anAvroFieldIsWarnedOfOnlyIfItsValueMayHaveBeenLost() {
        assertThat(cross(new Shorter("ann", 5), Account.class)).isEqualTo(new Account("ann", 5L, null));
        assertThat(cross(new Account("ann", 5L, "vip"), Shorter.class)).isEqualTo(new Shorter("ann", 5));
        assertThat(warnings.troubles()).isEmpty();

        cross(new dev.kedge.avro.v2.Account("ann", 5L, "EUR"), Account.class);

        assertThat(warnings.troubles()).anyMatch(each -> each.contains("'total', which was read as null or zero"));
    }

    record LikeAccount(String owner, long total, String note) {}

    @Test
    void whatCrossedWithoutACodecKeepsItsBytes() {
        FrameCodec own = codec(
                Timestamp.class,
                kryo -> kryo.register(Timestamp.class, new Serializer<Timestamp>() {
                    @Override
                    public void write(Kryo kryo, Output out, Timestamp time) {
                        out.writeLong(time.getSeconds());
                    }

                    @Override
                    public Timestamp read(Kryo kryo, Input in, Class<? extends Timestamp> type) {
                        return Timestamp.newBuilder().setSeconds(in.readLong()).build();
                    }
                }));

        assertThat(codec(Account.class).write(frame(new Account("ann", 5L, "vip"))))
                .isEqualTo(codec(LikeAccount.class).write(frame(new LikeAccount("ann", 5, "vip"))));
        assertThat(send(own, own, TIME)).isEqualTo(TIME.toBuilder().clearNanos().build());
    }

    record Basket(Price total, BitSet seen) {}

    @Test
    void anApplicationsCodecServesAndTuplesFromBeforeItAreStillRead() {
        Basket basket = new Basket(new Price(5), BitSet.valueOf(new long[] {6}));
        FrameCodec both = codec(Basket.class, new Samples.Prices(), new Samples.Bits());
        FrameCodec earlier = codec(Basket.class, new Samples.Bits());

        assertThat(send(both, both, basket)).isEqualTo(basket);
        assertThat(send(earlier, both, basket)).isEqualTo(basket);
        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> send(both, earlier, basket))
                .withMessageContainingAll("'total'", "codec 'price'");
    }

    /** What Kotlin compiles a data class to. */
    static final class Shipment {
        private final String id;
        private final List<Price> prices;

        Shipment(String id, List<Price> prices) {
            this.id = id;
            this.prices = prices;
        }
    }

    @Test
    void aClassWithNoConstructorWithoutParametersCrosses() {
        Shipment copy = (Shipment) cross(new Shipment("s", List.of(new Price(5))), Shipment.class);

        assertThat(copy.id).isEqualTo("s");
        assertThat(copy.prices).containsExactly(new Price(5));
    }

    record Outgoing(Message<Price> message, Object anything) {}

    @Test
    @SuppressWarnings("unchecked") // As Spring's own tombstones are.
    void aSpringMessageCrossesWithItsHeadersAndATombstoneAsItself() {
        Outgoing priced = new Outgoing(new GenericMessage<>(new Price(5), Map.of("count", 1L)), KafkaNull.INSTANCE);
        Outgoing deleted = new Outgoing(
                (Message<Price>) (Message<?>) new GenericMessage<>(KafkaNull.INSTANCE), new GenericMessage<>("text"));

        assertThat(cross(priced, Outgoing.class)).isEqualTo(priced);
        assertThat(cross(deleted, Outgoing.class)).isEqualTo(deleted);
        assertThat(cross(KafkaNull.INSTANCE, KafkaNull.class)).isSameAs(KafkaNull.INSTANCE);
    }

    private static final String GOLDEN = "4b013e81418b69e40000000000000000000000000b060110826e1402"
            + "0a6b656467652d70726f746f6275e6a0468fbb0b0105020103020508051007cf156ace";

    @Test
    void theGoldenSample() {
        Message<?> message = SpringMessages.of(TIME, Map.of("n", 1));
        FrameCodec codec = codec(Message.class, kryo -> kryo.register(Timestamp.class));

        assertThat(HexFormat.of().formatHex(codec.write(frame(message)))).isEqualTo(GOLDEN);
        assertThat(codec.read(HexFormat.of().parseHex(GOLDEN)).payload()).isEqualTo(message);
    }
}
