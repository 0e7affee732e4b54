package dev.kedge.internal.graph;

import java.lang.reflect.Array;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Currency;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes keys compare by content. A <em>canonical</em> key is never null, has {@code equals} and {@code hashCode}, and
 * is what tuples, lanes and stores hold; {@link #visible} turns it back into what the application sees.
 */
public final class Keys {

    /** The canonical form of the key null, which is a key like any other. */
    public static final Object NULL = Null.KEY;

    private enum Null {
        KEY
    }

    /** The canonical form of a byte array, which must not change afterwards. */
    public static final class Bytes {

        private final byte[] content;

        private Bytes(byte[] content) {
            this.content = content;
        }

        public byte[] content() {
            return content;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Bytes that && Arrays.equals(content, that.content);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(content);
        }

        /** Part of the ids of a source's tuples, so its form must not change. */
        @Override
        public String toString() {
            return HexFormat.of().formatHex(content);
        }
    }

    private Keys() {}

    /** Text becomes a String, an integral number a Long, a byte array {@link Bytes}, and any other array a List. */
    public static Object canonical(@Nullable Object key) {
        if (key instanceof String || key instanceof Long) {
            return key;
        }
        if (key == null) {
            return NULL;
        }
        if (key instanceof Integer
                || key instanceof Short
                || key instanceof Byte
                || (key instanceof BigInteger big && big.bitLength() < Long.SIZE)) {
            return ((Number) key).longValue();
        }
        if (key instanceof byte[] bytes) {
            return new Bytes(bytes);
        }
        if (key instanceof CharSequence) {
            return key.toString();
        }
        if (key instanceof List<?> parts) {
            return parts.stream().map(Keys::canonical).toList();
        }
        if (key.getClass().isArray()) {
            return IntStream.range(0, Array.getLength(key))
                    .mapToObj(i -> canonical(Array.get(key, i)))
                    .toList();
        }
        return key;
    }

    public static @Nullable Object visible(@Nullable Object canonical) {
        if (canonical instanceof Bytes bytes) {
            return bytes.content.clone();
        }
        if (canonical instanceof List<?> parts) {
            return parts.stream().map(Keys::visible).toList();
        }
        return canonical instanceof Null ? null : canonical;
    }

    /**
     * A well-spread hash of a canonical key, the same on every JVM and in every release. Only a class of the
     * application's that is neither a record nor an enum is hashed by its own {@code hashCode}.
     */
    public static int hash(Object canonical) {
        return spread(contentHash(canonical));
    }

    /** Which of {@code count} places a hash belongs to. */
    public static int place(int hash, int count) {
        return (int) ((Integer.toUnsignedLong(hash) * count) >>> Integer.SIZE);
    }

    /** Rehashes, so that a second choice does not follow from the first. */
    public static int spread(int hash) {
        long mixed = (hash + 1L) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
        return (int) (mixed >>> 32);
    }

    private static int contentHash(Object key) {
        if (key instanceof String || key instanceof Long) {
            return key.hashCode();
        }
        if (key instanceof Enum<?> constant) {
            return constant.name().hashCode();
        }
        if (key instanceof List<?> parts) {
            int hash = 1;
            for (Object part : parts) {
                hash = 31 * hash + contentHash(canonical(part));
            }
            return hash;
        }
        if (key instanceof Optional<?> optional) {
            return contentHash(canonical(optional.orElse(null)));
        }
        if (key instanceof Set<?> members) {
            return members.stream()
                    .mapToInt(member -> contentHash(canonical(member)))
                    .sum();
        }
        if (key instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .mapToInt(entry -> contentHash(Arrays.asList(entry.getKey(), entry.getValue())))
                    .sum();
        }
        if (key instanceof Currency currency) {
            return currency.getCurrencyCode().hashCode();
        }
        return key instanceof Record
                ? contentHash(Fields.of(key.getClass()).valuesOf(key))
                : GeneratedTypes.stableHash(key);
    }
}
