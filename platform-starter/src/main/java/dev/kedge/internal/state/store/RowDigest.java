package dev.kedge.internal.state.store;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.UUID;

/**
 * The id of a stored row: the first 128 bits of the SHA-256 of what the row stands for. So a key of any length and
 * content is as good as any other, and nobody can choose one that collides. Each part is a tag, a number (its length, or
 * itself) and its content, so no two sequences give the same bytes. This is a stored format.
 */
public final class RowDigest {

    private final MessageDigest sha256;

    public RowDigest() {
        try {
            sha256 = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }

    public static UUID of(String... texts) {
        RowDigest digest = new RowDigest();
        for (String text : texts) {
            digest.addText('s', text);
        }
        return digest.finish();
    }

    /** As UTF-16, because an encoder would turn every unpaired surrogate into the same replacement. */
    public void addText(char tag, String text) {
        addNumber(tag, text.length());
        ByteBuffer units = ByteBuffer.allocate(2 * text.length());
        units.asCharBuffer().put(text);
        sha256.update(units.array());
    }

    public void addBytes(char tag, byte[] content) {
        addNumber(tag, content.length);
        sha256.update(content);
    }

    public void addNumber(char tag, long number) {
        sha256.update(ByteBuffer.allocate(1 + Long.BYTES)
                .put((byte) tag)
                .putLong(number)
                .array());
    }

    public UUID finish() {
        ByteBuffer bytes = ByteBuffer.wrap(sha256.digest());
        return new UUID(bytes.getLong(), bytes.getLong());
    }
}
