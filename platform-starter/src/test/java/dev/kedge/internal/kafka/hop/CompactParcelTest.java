package dev.kedge.internal.kafka.hop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.kedge.Origin;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.codec.Wires;
import dev.kedge.internal.codec.wire.Frame;
import dev.kedge.internal.codec.wire.FrameCodec;
import dev.kedge.internal.codec.wire.FrameId;
import dev.kedge.internal.codec.wire.SplitFrame;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class CompactParcelTest {

    private static final HexFormat HEX = HexFormat.of();

    /** As it is stored in users' topics. It must open in every release. */
    private static final String GOLDEN =
            "4b0201020300003e81418b016f72646572f373686f702e6f72646572f3032f6f72646572733a64656661756c743ab0d0"
                    + "0f80d0adac9b6e00060000106f6ee501020301013e81418b01726566756e64f38a72c3bc636b676162656e002f726566"
                    + "756e64733a64656661756c743a302f65746c3a6269673ab2c10f81d0adac9b6efdffffffffffffffff060000107477ef"
                    + "0102030200c40f86d0adac9b6ed30f0800001074687265e521808075";

    private static final FrameId.Stem ORDERS = new FrameId.Stem("orders", "shop.orders", 3, "/orders:default:0");
    private static final FrameId.Stem REFUNDS =
            new FrameId.Stem("refunds", "rückgaben", 0, "/refunds:default:0/etl:big:2");

    private final FrameCodec codec = Wires.codec(String.class);
    private final CompactParcel parcel = new CompactParcel();

    private static Frame frame(FrameId.Stem stem, long offset, long timestamp, long eventTime, String payload) {
        return new Frame(0, new FrameId.Numbered(stem, offset, timestamp), 1, eventTime, Map.of(), null, payload);
    }

    private SplitFrame split(Frame frame) {
        return codec.split(frame, (FrameId.Numbered) frame.frameId());
    }

    private static ConsumerRecord<byte[], byte[]> record(byte[] value) {
        return new ConsumerRecord<>("hop", 3, 42, new byte[4], value);
    }

    private List<Frame> read(byte[] value) {
        return Parcel.unpack(record(value)).stream()
                .map(part -> codec.read(((SplitRecord) part).frame()))
                .toList();
    }

    @Test
    void theLayoutIsTheseBytesForGood() {
        List<Frame> frames = List.of(
                frame(ORDERS, 1000, 1_893_456_000_000L, 1_893_456_000_000L, "one"),
                frame(REFUNDS, 7, -1, Frame.NO_TIME, "two"),
                frame(ORDERS, 1001, 1_893_456_000_002L, 1_893_455_999_000L, "three"));
        for (int i = 0; i < frames.size(); i++) {
            parcel.add(new byte[] {1, 2, 3, (byte) i}, split(frames.get(i)));
        }

        assertThat(parcel.key()).asHexString().isEqualTo("01020300");
        assertThat(HEX.formatHex(parcel.seal())).isEqualTo(GOLDEN);
        assertThat(read(HEX.parseHex(GOLDEN))).isEqualTo(frames);
        assertThat(Parcel.unpack(record(HEX.parseHex(GOLDEN))))
                .extracting(part -> HEX.formatHex(part.key()), ConsumerRecord::offset)
                .containsExactly(tuple("01020300", 42L), tuple("01020301", 42L), tuple("01020302", 42L));
        assertThat(frames.get(1).id()).isEqualTo("rückgaben:0:7:-1/refunds:default:0/etl:big:2");
        assertThat(frames.get(1).origins()).containsExactly(new Origin("refunds", "rückgaben", 0, 7));
    }

    @Test
    void aLoneTupleIsAFrameThatEveryReleaseReads() {
        Frame frame = frame(ORDERS, 1, 2, 3, "alone");
        parcel.add(new byte[4], split(frame));

        assertThat(parcel.seal()).isEqualTo(codec.write(frame)).startsWith('K', 1);
    }

    @Test
    void aTuplesIdentityAndKeyTakeAboutTenBytes() {
        int bodies = 0;
        for (int i = 0; i < 100; i++) {
            long time = 1_893_456_000_000L + i;
            SplitFrame frame = split(frame(ORDERS, 5_000_000 + 20 * i, time, time, "x"));
            bodies += frame.body().length;
            parcel.add(new byte[4], frame);
        }

        assertThat(parcel.seal().length - bodies).isLessThan(100 * 10);
    }

    @Test
    void whateverFitsComesBackInOrderAndEachPartIsTheFrameThatItWouldHaveBeen() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            boolean large = round % 2 == 0;
            List<FrameId.Stem> stems = Stream.generate(() -> new FrameId.Stem(
                            "s",
                            "t" + random.nextInt(3),
                            random.nextInt(1000),
                            "€".repeat(random.nextInt(large ? 998 : 9))))
                    .limit(1 + random.nextInt(200))
                    .toList();
            List<Frame> added = new ArrayList<>();
            while (parcel.hasRoom()) {
                Frame frame = frame(
                        stems.get(random.nextInt(stems.size())),
                        (random.nextLong() >>> 1) >> random.nextInt(64),
                        random.nextLong() >> random.nextInt(64),
                        random.nextLong() >> random.nextInt(64),
                        "x".repeat(random.nextInt(large ? 4090 : 3)));
                assertThat(CompactParcel.suits(split(frame))).isTrue();
                parcel.add(new byte[4], split(frame));
                added.add(frame);
            }
            byte[] value = parcel.seal();

            assertThat(value.length).isLessThanOrEqualTo(Parcel.MOST_BYTES);
            assertThat(read(value)).isEqualTo(added).hasSizeLessThanOrEqualTo(Parcel.MOST_TUPLES);
            assertThat(Parcel.unpack(record(value)).stream()
                            .map(part -> HEX.formatHex(part.value()))
                            .toList())
                    .isEqualTo(
                            added.stream().map(codec::write).map(HEX::formatHex).toList());
        }
    }

    @Test
    void aParcelThatIsCutOrChangedIsDeadLetteredWhole() {
        byte[] sound = HEX.parseHex(GOLDEN);
        for (int i = 0; i < sound.length; i++) {
            byte[] changed = sound.clone();
            changed[i] ^= 0x10;
            assertIsRefusedWhole(changed);
            assertIsRefusedWhole(Arrays.copyOf(sound, i));
        }
    }

    @Test
    void underARightChecksumAnyBytesAreTuplesOrAreDeadLetteredWholeAndNeverWait() {
        byte[] sound = HEX.parseHex(GOLDEN);
        Random random = new Random(2);
        int refused = 0;
        for (int round = 0; round < 5000; round++) {
            byte[] value = Arrays.copyOf(sound, 10 + random.nextInt(sound.length - 9));
            value[2 + random.nextInt(value.length - 6)] = (byte) random.nextInt();
            int end = value.length - 4;
            ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN).putInt(end, FrameCodec.checksum(value, end));

            List<ConsumerRecord<byte[], byte[]>> parts = Parcel.unpack(record(value));

            if (parts.get(0) instanceof SplitRecord) {
                assertThat(parts).allMatch(part -> FrameCodec.isSound(part.value()));
            } else {
                assertIsRefusedWhole(value);
                refused++;
            }
        }
        assertThat(refused).isBetween(1000, 4999);
    }

    @Test
    void aTupleOfAnEdgeThatThisReleaseLacksWaits() {
        SplitFrame known = split(frame(ORDERS, 1, 2, 3, "a"));
        SplitFrame other = new SplitFrame(known.edge() + 1, 0, known.id(), 3, known.body());

        assertThatExceptionOfType(RetryLaterException.class).isThrownBy(() -> codec.read(other));
        assertThat(codec.isForAnotherRelease(FrameCodec.join(other))).isTrue();
    }

    private void assertIsRefusedWhole(byte[] value) {
        ConsumerRecord<byte[], byte[]> record = record(value);
        assertThat(Parcel.unpack(record)).singleElement().isSameAs(record);
        assertThat(codec.isForAnotherRelease(value)).isFalse();
        assertThatExceptionOfType(UndecodableException.class).isThrownBy(() -> codec.read(value));
    }
}
