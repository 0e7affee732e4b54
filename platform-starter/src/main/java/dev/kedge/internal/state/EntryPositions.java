package dev.kedge.internal.state;

import dev.kedge.internal.state.store.MapEntry;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;

/** The {@linkplain MapEntry#position positions} of entries. The first byte says what the rest is. A stored format. */
final class EntryPositions {

    static final String FIRST = "";
    static final String END = "ff";

    static final String NUMBER = "01";
    static final String INSTANT = "02";
    static final String TEXT = "03";
    static final String DIGEST = "04";

    /** For the two sides of a join. */
    static final List<String> SIDES = List.of("05", "06");

    private static final HexFormat HEX = HexFormat.of();
    private static final int AFTER_NUMBER = 18;

    private EntryPositions() {}

    static String of(long number) {
        return of(NUMBER, number);
    }

    static String of(String tag, long number) {
        return tag + HEX.toHexDigits(number ^ Long.MIN_VALUE);
    }

    static String of(Instant time) {
        return of(INSTANT, time.getEpochSecond()) + HEX.toHexDigits(time.getNano());
    }

    /** Its UTF-16 units, which is the order of {@link String#compareTo}. */
    static String of(String text) {
        ByteBuffer units = ByteBuffer.allocate(2 * text.length());
        units.asCharBuffer().put(text);
        return TEXT + HEX.formatHex(units.array());
    }

    static String hex(UUID digest) {
        return HEX.toHexDigits(digest.getMostSignificantBits()) + HEX.toHexDigits(digest.getLeastSignificantBits());
    }

    /** The number that follows the tag. */
    static long numberOf(MapEntry entry) {
        return HexFormat.fromHexDigitsToLong(entry.position(), 2, AFTER_NUMBER) ^ Long.MIN_VALUE;
    }

    /** What follows that number. */
    static String restOf(MapEntry entry) {
        return entry.position().substring(AFTER_NUMBER);
    }
}
