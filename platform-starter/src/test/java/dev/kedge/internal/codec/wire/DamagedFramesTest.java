package dev.kedge.internal.codec.wire;

import static dev.kedge.internal.codec.Wires.frame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.esotericsoftware.kryo.io.Output;
import com.sun.management.ThreadMXBean;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.codec.Wires;
import dev.kedge.internal.codec.Wires.Card;
import dev.kedge.internal.codec.Wires.Cash;
import dev.kedge.internal.codec.Wires.Line;
import dev.kedge.internal.codec.Wires.Order;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

/** Properties over seeded random orders. A failure names its seed. */
class DamagedFramesTest {

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** Most of this is the stack traces of the refusal. */
    private static final long ALLOCATION_LIMIT = 1024 * 1024;

    private final FrameCodec codec = Wires.codec(Order.class);
    private final FrameCodec untyped = Wires.codec(Object.class);

    private static Order order(Random random) {
        return new Order(
                new UUID(random.nextLong(), random.nextLong()),
                random.nextLong() >> random.nextInt(64),
                Instant.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000_000)),
                DayOfWeek.of(1 + random.nextInt(7)),
                Stream.generate(() -> new Line(
                                text(random),
                                random.nextInt(),
                                BigDecimal.valueOf(random.nextLong(), random.nextInt(9))))
                        .limit(random.nextInt(4))
                        .toList(),
                Map.of(text(random), Set.of(random.nextLong())),
                Optional.of(text(random)).filter(text -> random.nextBoolean()),
                random.nextBoolean() ? new Card(text(random)) : new Cash(),
                random.nextBoolean() ? null : List.of(random.nextDouble(), Map.of(text(random), new Cash())));
    }

    private static String text(Random random) {
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(random.nextBoolean() ? 6 : 140), 0, random.nextBoolean() ? 128 : 65536)
                .forEach(unit -> text.append((char) unit));
        return text.toString();
    }

    @Test
    void everyOrderComesBackEqual() {
        for (int seed = 0; seed < 2_000; seed++) {
            Order order = order(new Random(seed));
            assertThat(Wires.send(codec, codec, order)).as("seed %d", seed).isEqualTo(order);
        }
    }

    @Test
    void aFrameThatIsCutShortExtendedOrHasABitFlippedIsAlwaysRefused() {
        for (int seed = 0; seed < 1_000; seed++) {
            Random random = new Random(seed);
            byte[] whole = codec.write(frame(order(random)));
            byte[] flipped = whole.clone();
            flipped[random.nextInt(whole.length)] ^= (byte) (1 << random.nextInt(8));
            byte[] cut = Arrays.copyOf(whole, random.nextInt(whole.length));
            byte[] resealedCut = sealed(Arrays.copyOf(whole, 10 + random.nextInt(whole.length - 10)));
            byte[] resealedLonger = sealed(Arrays.copyOf(whole, whole.length + 1));

            for (byte[] damaged : List.of(flipped, cut, resealedCut, resealedLonger)) {
                assertThat(isRefused(codec, damaged)).as("seed %d", seed).isTrue();
            }
        }
    }

    @Test
    void damageUnderARightChecksumGivesAnOrderOrARefusalInBoundedMemory() {
        int refused = 0;
        for (int seed = 0; seed < 10_000; seed++) {
            Random random = new Random(seed);
            byte[] bytes = codec.write(frame(order(random)));
            byte[] junk =
                    random.nextBoolean() ? new byte[] {-1, -1, -1, -1, 3} : new byte[] {(byte) random.nextInt(256)};
            System.arraycopy(junk, 0, bytes, 6 + random.nextInt(bytes.length - 6 - junk.length), junk.length);

            refused += isRefusedInBoundedMemory(codec, sealed(bytes), "seed " + seed) ? 1 : 0;
        }
        assertThat(refused).isBetween(1_000, 9_999);
    }

    @Test
    void noTagAllocatesByALengthThatItIsOnlyToldOf() {
        for (int tag = 0; tag < 256; tag++) {
            for (byte first : new byte[] {-1, (byte) 0xfe}) {
                int written = tag;
                byte[] bytes = withPayload(out -> {
                    out.writeByte(written);
                    out.writeBytes(new byte[] {first, -1, -1, 0x7f, 0, 0, 0, 0, 0});
                });
                isRefusedInBoundedMemory(untyped, bytes, "tag " + tag);
            }
        }
    }

    @Test
    void endlessNestingIsRefusedWithoutAllocatingAtEachLevel() {
        byte[] bytes = withPayload(out -> {
            for (int level = 0; level < 200_000; level++) {
                out.writeByte(4);
                out.writeVarInt(500_000, true);
            }
        });

        assertThat(isRefusedInBoundedMemory(untyped, bytes, "nesting")).isTrue();
        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> untyped.read(bytes))
                .withMessageContaining("deeper than 128");
    }

    @Test
    void aClassGivenByNameIsNeverLoaded() {
        byte[] bytes = withPayload(out -> {
            out.writeBytes(new byte[] {3, 1, 0});
            out.writeString("java.util.ArrayList");
            out.writeByte(1);
        });

        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> untyped.read(bytes))
                .withMessageContaining("never loaded");
    }

    @Test
    void aFramePastTheLimitIsRefusedUnread() {
        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> codec.read(new byte[FrameCodec.MAX_BYTES + 1]))
                .withMessageContaining("the limit is 8388608");
    }

    @Test
    void aSoundFrameOfAnotherVersionOrEdgeWaitsForAReleaseThatReadsIt() {
        for (int position : new int[] {1, 2}) {
            byte[] bytes = untyped.write(frame("a"));
            assertThat(untyped.isForAnotherRelease(bytes)).isFalse();
            // The next version is that of a compact parcel.
            bytes[position] = (byte) (bytes[position] + 2);
            assertThat(untyped.isForAnotherRelease(bytes)).isFalse();

            assertThat(untyped.isForAnotherRelease(sealed(bytes))).isTrue();
            assertThatExceptionOfType(RetryLaterException.class).isThrownBy(() -> untyped.read(sealed(bytes)));
        }
    }

    private static boolean isRefusedInBoundedMemory(FrameCodec codec, byte[] bytes, String which) {
        // The first reading also loads classes and links call sites.
        isRefused(codec, bytes);
        long before = THREADS.getCurrentThreadAllocatedBytes();
        boolean refused = isRefused(codec, bytes);
        assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).as(which).isLessThan(ALLOCATION_LIMIT);
        return refused;
    }

    private static boolean isRefused(FrameCodec codec, byte[] bytes) {
        try {
            codec.read(bytes);
            return false;
        } catch (UndecodableException e) {
            return true;
        }
    }

    private byte[] withPayload(Consumer<Output> payload) {
        byte[] ofTrue = untyped.write(frame(true));
        Output out = new Output(64, -1);
        out.writeBytes(ofTrue, 0, ofTrue.length - 2 - Integer.BYTES);
        payload.accept(out);
        out.writeInt(0);
        return sealed(out.toBytes());
    }

    /** With its last four bytes made the right checksum. */
    private static byte[] sealed(byte[] frame) {
        int end = frame.length - Integer.BYTES;
        CRC32C crc = new CRC32C();
        crc.update(frame, 0, end);
        return ByteBuffer.wrap(frame.clone())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(end, (int) crc.getValue())
                .array();
    }
}
