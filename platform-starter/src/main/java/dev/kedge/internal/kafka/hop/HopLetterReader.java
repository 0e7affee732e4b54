package dev.kedge.internal.kafka.hop;

import dev.kedge.Origin;
import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.codec.wire.Frame;
import dev.kedge.internal.codec.wire.FrameCodec;
import dev.kedge.internal.kafka.deadletter.DeadLetterFormat;
import dev.kedge.internal.kafka.deadletter.LetterReader;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** Reads a hop's letters as the tuples that they were. Their topic may also hold those of the bolt's panes or timers. */
final class HopLetterReader implements LetterReader {

    private final Hop hop;
    private final SingletonSupplier<FrameCodec> codec;

    HopLetterReader(Hop hop, Supplier<FrameCodec> codec) {
        this.hop = hop;
        this.codec = SingletonSupplier.of(codec);
    }

    @Override
    public boolean owns(ConsumerRecord<byte[], byte[]> letter) {
        return letter.headers().lastHeader(HopDeadLetters.FRAME) != null
                || (letter.value() != null && FrameCodec.isSound(letter.value()))
                || isKnownByItsPlace(letter);
    }

    /** So is a record that could not be read. */
    private boolean isKnownByItsPlace(ConsumerRecord<byte[], byte[]> letter) {
        return String.valueOf(DeadLetterFormat.treeId(letter)).startsWith(hop.topic() + ':');
    }

    @Override
    public @Nullable String recordId(ConsumerRecord<byte[], byte[]> letter) {
        Frame frame = frameOf(letter);
        if (frame != null) {
            return frame.id();
        }
        return isKnownByItsPlace(letter) ? null : DeadLetterFormat.treeId(letter);
    }

    @Override
    public @Nullable Origin origin(ConsumerRecord<byte[], byte[]> letter) {
        Frame frame = frameOf(letter);
        return frame == null || frame.origins().isEmpty()
                ? null
                : frame.origins().get(0);
    }

    @Override
    public @Nullable Object key(ConsumerRecord<byte[], byte[]> letter) {
        Frame frame = frameOf(letter);
        return frame == null ? LetterReader.undecoded(letter.key()) : HopDeadLetters.keyOf(hop, frame);
    }

    @Override
    public @Nullable Object value(ConsumerRecord<byte[], byte[]> letter) {
        Frame frame = frameOf(letter);
        return frame == null ? LetterReader.undecoded(letter.value()) : frame.payload();
    }

    /** Null if this release cannot read it. */
    private synchronized @Nullable Frame frameOf(ConsumerRecord<byte[], byte[]> letter) {
        Header header = letter.headers().lastHeader(HopDeadLetters.FRAME);
        byte[] bytes = header == null ? letter.value() : header.value();
        try {
            return bytes == null || codec.obtain().isForAnotherRelease(bytes)
                    ? null
                    : codec.obtain().read(bytes);
        } catch (UndecodableException e) {
            return null;
        }
    }
}
