package dev.kedge.internal.codec.wire;

import static dev.kedge.internal.codec.Wires.codec;
import static dev.kedge.internal.codec.Wires.codecOfValues;
import static dev.kedge.internal.codec.Wires.frame;
import static dev.kedge.internal.codec.Wires.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import dev.kedge.InvalidTopologyException;
import dev.kedge.NonRetryableException;
import dev.kedge.Origin;
import dev.kedge.Values;
import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.codec.Wires;
import dev.kedge.internal.codec.Wires.Card;
import dev.kedge.internal.codec.Wires.Cash;
import dev.kedge.internal.codec.Wires.Line;
import dev.kedge.internal.codec.Wires.Order;
import dev.kedge.internal.graph.Keys;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.graph.Stream;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.MonthDay;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class FrameCodecTest {

    private static final Frame SAMPLE = new Frame(
            0,
            "orders:1:42/etl:default:0",
            3,
            1_893_456_000_000L,
            List.of(new Origin("orders", "orders-topic", 1, 42), new Origin("ticker", null, 0, 7)),
            Map.of("tenant", "é"),
            Keys.canonical(Arrays.asList("a", 1, null, new byte[] {9})),
            new Order(
                    new UUID(1, 2),
                    -1530,
                    Instant.parse("2030-01-01T00:00:00.5Z"),
                    DayOfWeek.MONDAY,
                    List.of(new Line("tea", 2, new BigDecimal("7.65"))),
                    Map.of("t", Set.of(5L)),
                    Optional.of("hi"),
                    new Card("4242"),
                    Values.of(1, null)));

    private static final String SAMPLE_IN_VERSION_1 = """
            4b013e81418b6f72646572733a313a34322f65746c3a64656661756c743ab00300b4c5dab8010000026f72646572f36f7264\
            6572732d746f7069e3012a7469636b65f28000070174656e616ef482c3a90104041082611502002e02090109660d1759111b\
            010000000000000002000000000000007c8bbe3e0315f31778cf04090b1c80b1ef860780cab5ee011d4e8f4207024d4f4e44\
            41d99456966b1e04010103786bcfb104107465e17b4a02f002140458cc5497051a0302fd046c22fbbd090601108274050115\
            0a7b6281c904081068e99262bfa91103de8e8a8c0201f85068570510343234b2ee35dad90509021402004685c5a8""";

    private static final String SCALARS_IN_VERSION_1 = """
            4b013e81418b69e400000000000000000000000001011991839cde0109271082731101120113020014061508160000a04017\
            000000000000184018370019020a1a020a001b080000000000000009000000000000001c958ef58607061d00000000000000\
            0080ade2041eee0f01021f0304050620ee0f01020304050621030405060422ee0f0102030405060423ee0f01020304050645\
            75726f70652f50617269f32404254575726f70652f50617269f326ee0f27ee0f012801022900000b2a0c2b4555d22c66f246\
            d2812d613ae22e02012f02013002020031020632020833020000a040340200000000000018403502370007011061727261f9\
            4f437511""";

    @Test
    @SuppressWarnings("JavaUtilDate")
    void versionOneIsTheseBytesForGood() {
        ZonedDateTime time = ZonedDateTime.parse("2030-01-02T03:04:05.000000006+01:00[Europe/Paris]");
        Values scalars = Values.of(
                "s",
                true,
                (byte) 1,
                (short) 2,
                3,
                4L,
                5f,
                6d,
                '7',
                BigInteger.TEN,
                BigDecimal.TEN,
                new UUID(8, 9),
                time.toInstant(),
                Duration.ofMillis(10),
                time.toLocalDate(),
                time.toLocalTime(),
                time.toLocalDateTime(),
                time.toOffsetDateTime().toOffsetTime(),
                time.toOffsetDateTime(),
                time,
                time.getOffset(),
                time.getZone(),
                Year.from(time),
                YearMonth.from(time),
                MonthDay.from(time),
                Period.ofDays(11),
                new Date(12),
                Currency.getInstance("EUR"),
                Locale.FRANCE,
                URI.create("a:b"),
                new byte[] {1},
                new boolean[] {true},
                new short[] {2},
                new int[] {3},
                new long[] {4},
                new float[] {5},
                new double[] {6},
                new char[] {'7'},
                new Object[] {"array"});
        assertThat(scalars.size()).isEqualTo(WireScalars.TYPES.size() + 1);

        assertGolden(codec(Order.class), SAMPLE, SAMPLE_IN_VERSION_1);
        assertGolden(codecOfValues("all"), frame(Values.of(scalars)), SCALARS_IN_VERSION_1);
    }

    private static void assertGolden(FrameCodec codec, Frame frame, String golden) {
        assertThat(HexFormat.of().formatHex(codec.write(frame))).isEqualTo(golden);
        assertThat(codec.read(HexFormat.of().parseHex(golden))).isEqualTo(frame);
    }

    static class Party {
        private String name;
    }

    static class Customer extends Party {
        private int visits = 5;
        private transient String cache = "fresh";
        private Customer referrer;
    }

    @Test
    void aBeanCrossesWithItsInheritedFieldsAndWithoutItsTransientOnes() {
        Customer customer = new Customer();
        ((Party) customer).name = "Ann";
        customer.visits = 0;
        customer.cache = "stale";
        customer.referrer = new Customer();

        Customer copy = (Customer) send(codec(Customer.class), codec(Customer.class), customer);

        assertThat(((Party) copy).name).isEqualTo("Ann");
        assertThat(copy.visits).isZero();
        assertThat(copy.cache).isEqualTo("fresh");
        assertThat(copy.referrer.visits).isEqualTo(5);
    }

    enum Size {
        SMALL {},
        LARGE
    }

    record Box<T>(T content) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Kinds(
            EnumSet<Size> sizes,
            EnumMap<Size, Line> bySize,
            SortedSet<String> sorted,
            Deque<Long> queue,
            Line[][] grid,
            Box<Card> box) {}

    @Test
    @SuppressWarnings("JdkObsolete")
    void collectionsComeBackAsTheyAreDeclared() {
        Line line = new Line("x".repeat(70_000), 1, BigDecimal.ONE);
        Kinds kinds = new Kinds(
                EnumSet.of(Size.SMALL),
                new EnumMap<>(Map.of(Size.LARGE, line)),
                new TreeSet<>(Set.of("b", "a")),
                new LinkedList<>(Arrays.asList(1L, null)),
                new Line[][] {{line}, {}},
                new Box<>(new Card("1")));

        assertThat(send(codec(Kinds.class), codec(Kinds.class), kinds))
                .usingRecursiveComparison()
                .isEqualTo(kinds);
    }

    @Test
    void twoReleasesReadEachOtherWhenARecordGainsLosesReordersAndWidensFields() {
        record Old(String id, int amount, String lost) {}
        record New(long amount, List<Card> gained, boolean flag, String id) {}

        assertThat(send(codec(Old.class), codec(New.class), new Old("a", 1, "x")))
                .isEqualTo(new New(1, null, false, "a"));
        assertThat(send(codec(New.class), codec(Old.class), new New(1, List.of(new Card("1")), true, "a")))
                .isEqualTo(new Old("a", 1, null));
        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> send(codec(New.class), codec(Old.class), new New(1L << 40, null, true, "a")))
                .withMessageContainingAll("at 'amount'", "overflow");
    }

    @Test
    void aFieldThatChangedItsTypeIsRefusedAndNamed() {
        record Old(List<String> ids) {}
        record New(List<Long> ids) {}

        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> send(codec(Old.class), codec(New.class), new Old(List.of("1"))))
                .withMessageContainingAll("at 'ids'", "String was written where Long is declared");
    }

    @Test
    void valuesMatchByTheNamesOfTheirFields() {
        assertThat(send(codecOfValues("a", "b"), codecOfValues("c", "a"), Values.of(1L, "x")))
                .isEqualTo(Values.of(null, 1L));
    }

    @Test
    void enumConstantsMatchByName() {
        enum Reordered {
            HUGE,
            LARGE,
            SMALL
        }
        assertThat(send(codec(Size.class), codec(Reordered.class), Size.SMALL)).isEqualTo(Reordered.SMALL);
        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> send(codec(Reordered.class), codec(Size.class), Reordered.HUGE))
                .withMessageContaining("HUGE");
    }

    @Test
    void idsDoNotDependOnTheOrderOfRegistration() {
        FrameCodec one = codec(
                Box.class, kryo -> List.of(Card.class, Cash.class, Size.class).forEach(kryo::register));
        FrameCodec other = codec(
                Box.class, kryo -> List.of(Size.class, Cash.class, Card.class).forEach(kryo::register));
        Box<Object> box = new Box<>(List.of(new Card("1"), Size.SMALL));

        assertThat(send(one, other, box)).isEqualTo(box);
    }

    static final class Money {
        final long cents;

        /** Only a constructor would set it, so the class has to be registered. */
        final transient Object lock = new Object();

        Money(long cents) {
            this.cents = cents;
        }
    }

    interface Shape {}

    record Troubled(InputStream body, List<Money> prices, Shape shape, Map<String, Thread> threads) {}

    private static void check(Class<?> type, Consumer<Kryo> customizer) {
        Problems problems = new Problems();
        Wires.format(Stream.of("default", type), customizer).check(Wires.EDGE, problems);
        problems.throwIfAny();
    }

    @Test
    void startUpNamesEveryFieldThatCannotCross() {
        List.of(Order.class, Kinds.class, Customer.class, String.class, byte[].class)
                .forEach(type -> check(type, kryo -> {}));

        assertThatExceptionOfType(InvalidTopologyException.class)
                .isThrownBy(() -> check(Troubled.class, kryo -> {}))
                .withMessageContainingAll(
                        "4 problems",
                        "GmvBolt.add",
                        "Troubled.body",
                        "Troubled.prices",
                        "Troubled.shape",
                        "Troubled.threads",
                        "KryoCustomizer");
    }

    @Test
    void aCustomizerLetsAClassCrossByItsFieldsOrByItsOwnSerializer() {
        Consumer<Kryo> byFields = kryo -> kryo.register(Money.class);
        Consumer<Kryo> doubling = kryo -> kryo.register(Money.class, new Serializer<Money>() {
            @Override
            public void write(Kryo kryo, Output out, Money money) {
                out.writeLong(money.cents);
            }

            @Override
            public Money read(Kryo kryo, Input in, Class<? extends Money> type) {
                return new Money(2 * in.readLong());
            }
        });
        check(Money.class, byFields);
        check(Money.class, doubling);

        assertThat(((Money) send(codec(Money.class, byFields), codec(Money.class, byFields), new Money(7))).cents)
                .isEqualTo(7);
        assertThat(((Money) send(codec(Money.class, doubling), codec(Money.class, doubling), new Money(7))).cents)
                .isEqualTo(14);
    }

    @Test
    void javaSerializationAndSharedIdsAreRefusedAtStartUp() {
        assertThatExceptionOfType(InvalidTopologyException.class)
                .isThrownBy(() -> check(Card.class, kryo -> kryo.register(Money.class, new JavaSerializer())))
                .withMessageContaining("JavaSerializer");
        assertThatExceptionOfType(InvalidTopologyException.class)
                .isThrownBy(() -> check(Card.class, kryo -> {
                    kryo.register(Card.class, 100);
                    kryo.register(Cash.class, 100);
                }))
                .withMessageContaining("same Kryo id");
    }

    @Test
    void whatCannotBeWrittenFailsForGoodAndLeavesTheCodecUsable() {
        FrameCodec codec = codec(Box.class, kryo -> kryo.setRegistrationRequired(false));
        List<Object> cycle = new ArrayList<>();
        cycle.add(cycle);

        assertUnwritable(codec, new Box<>(new Money(1)), "KryoCustomizer");
        assertUnwritable(codec, new Box<>(cycle), "refers to itself");
        assertUnwritable(codec, new Box<>(new byte[FrameCodec.MAX_BYTES]), "StateStore");
        assertUnwritable(
                codec(Kinds.class),
                new Kinds(null, null, new TreeSet<>(Comparator.reverseOrder()), null, null, null),
                "comparator");
        assertThat(send(codec, codec, new Box<>("fine"))).isEqualTo(new Box<>("fine"));
    }

    private static void assertUnwritable(FrameCodec codec, Object payload, String cause) {
        assertThatExceptionOfType(NonRetryableException.class)
                .isThrownBy(() -> codec.write(frame(payload)))
                .withMessageContainingAll("at '", cause);
    }

    @Test
    void knowsTheLargestFieldOfWhatItWrote() {
        FrameCodec codec = codecOfValues("id", "image", "note");
        codec.write(frame(Values.of("a", new byte[1000], "b")));

        assertThat(codec.largestField()).isEqualTo("image");
    }
}
