package dev.kedge.internal.state.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.kedge.internal.spi.OutboundRecord;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/** The body of an outbox's entry. The manual's page on stored formats has the layout of the bytes. */
final class EntryFormat {

    private static final byte VERSION = 1;
    private static final int HEAD = 1 + Integer.BYTES;

    /** About what a record takes beside its key, value and headers. */
    static final int RECORD_BYTES = 16;

    /** In plain Java, so that no native library has to be loaded. */
    private static final LZ4Factory LZ4 = LZ4Factory.safeInstance();

    private EntryFormat() {}

    /** @param size about how many bytes the records have */
    static byte[] write(List<OutboundRecord> records, int size) {
        Output out = new Output(size + RECORD_BYTES, -1);
        for (OutboundRecord record : records) {
            out.writeVarLong(record.timestamp() == null ? 0 : record.timestamp() + 1, true);
            writeBytes(out, record.key());
            writeBytes(out, record.value());
            out.writeVarInt(record.headers().size(), true);
            for (int i = 0; i < record.headers().size(); i++) {
                OutboundRecord.Header header = record.headers().get(i);
                writeBytes(out, header.name().getBytes(UTF_8));
                writeBytes(out, header.value());
            }
        }
        LZ4Compressor compressor = LZ4.fastCompressor();
        byte[] body = new byte[HEAD + compressor.maxCompressedLength(out.position())];
        ByteBuffer.wrap(body).put(VERSION).putInt(out.position());
        return Arrays.copyOf(body, HEAD + compressor.compress(out.getBuffer(), 0, out.position(), body, HEAD));
    }

    private static void writeBytes(Output out, byte @Nullable [] bytes) {
        out.writeVarInt(bytes == null ? 0 : bytes.length + 1, true);
        if (bytes != null) {
            out.writeBytes(bytes);
        }
    }

    static List<OutboundRecord> read(byte[] body) {
        if (body[0] != VERSION) {
            throw new IllegalStateException("An entry of the outbox has the format " + body[0]
                    + ", which a later release of Kedge has written");
        }
        byte[] plain = new byte[ByteBuffer.wrap(body).getInt(1)];
        int length = LZ4.safeDecompressor().decompress(body, HEAD, body.length - HEAD, plain, 0);
        if (length != plain.length) {
            throw new IllegalStateException("An entry of the outbox has been cut short");
        }
        Input in = new Input(plain);
        List<OutboundRecord> records = new ArrayList<>();
        while (in.position() < plain.length) {
            long time = in.readVarLong(true);
            records.add(new OutboundRecord(time == 0 ? null : time - 1, readBytes(in), readBytes(in), readHeaders(in)));
        }
        return records;
    }

    private static List<OutboundRecord.Header> readHeaders(Input in) {
        int count = in.readVarInt(true);
        if (count == 0) {
            return List.of();
        }
        List<OutboundRecord.Header> headers = new ArrayList<>();
        while (headers.size() < count) {
            headers.add(
                    new OutboundRecord.Header(new String(Objects.requireNonNull(readBytes(in)), UTF_8), readBytes(in)));
        }
        return headers;
    }

    private static byte @Nullable [] readBytes(Input in) {
        int length = in.readVarInt(true);
        return length == 0 ? null : in.readBytes(length - 1);
    }
}
