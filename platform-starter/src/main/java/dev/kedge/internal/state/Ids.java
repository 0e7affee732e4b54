package dev.kedge.internal.state;

import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.codec.json.KeyText;
import dev.kedge.internal.graph.Fields;
import dev.kedge.internal.graph.Keys;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The ids of stored rows: the first 128 bits of the SHA-256 of what a row stands for. So a key of any length and content
 * is as good as any other, and nobody can choose one that collides. How parts become bytes is a stored format.
 */
final class Ids {

    private static final MessageDigest PROTOTYPE = sha256();

    private final KeyText other;

    Ids(JsonCodec json) {
        this.other = json.keyText();
    }

    UUID tupleMark(String bolt, String tupleId) {
        return of("tuple", bolt, tupleId);
    }

    UUID businessMark(String bolt, String handler, List<@Nullable Object> key) {
        return of("business", bolt, handler, key);
    }

    UUID lastingMark(UUID mark) {
        return of("lasting", mark.toString());
    }

    long tuple(String tupleId) {
        return of(tupleId).getMostSignificantBits();
    }

    UUID value(String bolt, @Nullable Object key) {
        return of("value", bolt, key);
    }

    UUID pane(String bolt, Object key, long start, long end) {
        return of("pane", bolt, key, start, end);
    }

    UUID parked(String application, String name, Object key) {
        return of("parked", application, name, key);
    }

    private UUID of(@Nullable Object... parts) {
        MessageDigest digest = newDigest();
        for (Object part : parts) {
            add(digest, Keys.canonical(part));
        }
        ByteBuffer bytes = ByteBuffer.wrap(digest.digest());
        return new UUID(bytes.getLong(), bytes.getLong());
    }

    /** Each part is a tag, a number (its length, or itself) and its content, so no two sequences give the same bytes. */
    private void add(MessageDigest digest, Object key) {
        if (key instanceof String text) {
            addText(digest, 's', text);
        } else if (key instanceof Long number) {
            addHeader(digest, 'l', number);
        } else if (key == Keys.NULL) {
            addHeader(digest, 'n', 0);
        } else if (key instanceof Keys.Bytes bytes) {
            addHeader(digest, 'b', bytes.content().length);
            digest.update(bytes.content());
        } else if (key instanceof Enum<?> constant) {
            addText(digest, 'e', constant.name());
        } else if (key instanceof List<?> parts) {
            addAll(digest, '[', parts);
        } else if (key instanceof Record) {
            addAll(digest, 'r', Fields.of(key.getClass()).valuesOf(key));
        } else if (key instanceof Set<?> members) {
            addAll(digest, '{', inAnyOrder(members.stream()));
        } else if (key instanceof Map<?, ?> map) {
            addAll(digest, 'm', inAnyOrder(map.entrySet().stream().map(e -> Arrays.asList(e.getKey(), e.getValue()))));
        } else {
            addText(digest, 'j', other.of(key));
        }
    }

    private List<String> inAnyOrder(Stream<?> members) {
        return members.map(member -> of(new Object[] {member}).toString())
                .sorted()
                .toList();
    }

    private void addAll(MessageDigest digest, char tag, List<? extends @Nullable Object> parts) {
        addHeader(digest, tag, parts.size());
        parts.forEach(part -> add(digest, Keys.canonical(part)));
    }

    /** As UTF-16, because an encoder would turn every unpaired surrogate into the same replacement. */
    private static void addText(MessageDigest digest, char tag, String text) {
        addHeader(digest, tag, text.length());
        ByteBuffer units = ByteBuffer.allocate(2 * text.length());
        units.asCharBuffer().put(text);
        digest.update(units.array());
    }

    private static void addHeader(MessageDigest digest, char tag, long number) {
        digest.update(ByteBuffer.allocate(1 + Long.BYTES)
                .put((byte) tag)
                .putLong(number)
                .array());
    }

    private static MessageDigest newDigest() {
        try {
            return (MessageDigest) PROTOTYPE.clone();
        } catch (CloneNotSupportedException e) {
            return sha256();
        }
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}
