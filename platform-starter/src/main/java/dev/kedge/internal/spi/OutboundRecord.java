package dev.kedge.internal.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record for a topic, as it is sent.
 *
 * @param timestamp null for the time of sending
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing changes the bytes, and records are never compared.
public record OutboundRecord(
        @Nullable Long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {

    @SuppressWarnings("ArrayRecordComponent") // As above.
    public record Header(String name, byte @Nullable [] value) {}

    /** About how many bytes it has. */
    public int size() {
        int size = lengthOf(key) + lengthOf(value);
        for (int i = 0; i < headers.size(); i++) {
            size += headers.get(i).name().length() + lengthOf(headers.get(i).value());
        }
        return size;
    }

    private static int lengthOf(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
