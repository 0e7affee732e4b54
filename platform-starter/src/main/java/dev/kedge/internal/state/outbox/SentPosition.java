package dev.kedge.internal.state.outbox;

import dev.kedge.internal.state.store.RowDigest;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What is committed in Kafka together with a batch. Its text is a stored format.
 *
 * @param outbox the {@link OutboxStore.Head#id}
 * @param holder the sender's lease, which makes the text differ if a restored outbox reaches the number again
 */
record SentPosition(long outbox, long batch, long holder) {

    private static final Pattern TEXT = Pattern.compile("1:(\\p{XDigit}{1,16}):(\\d{1,18}):(\\p{XDigit}{1,16})");

    /** Empty if it is not of this form. */
    static Optional<SentPosition> parse(String text) {
        Matcher parts = TEXT.matcher(text);
        return parts.matches()
                ? Optional.of(new SentPosition(
                        Long.parseUnsignedLong(parts.group(1), 16),
                        Long.parseLong(parts.group(2)),
                        Long.parseUnsignedLong(parts.group(3), 16)))
                : Optional.empty();
    }

    String text() {
        return "1:" + Long.toHexString(outbox) + ':' + batch + ':' + Long.toHexString(holder);
    }

    /** What an operator names to go on from a position that the outbox lacks. The letter keeps YAML from reading a number. */
    static String incidentOf(String outbox, String text) {
        return "p" + RowDigest.of("position", outbox, text).toString().substring(0, 8);
    }
}
