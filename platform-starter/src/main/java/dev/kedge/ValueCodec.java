package dev.kedge;

import java.io.IOException;

/**
 * A bean that turns the values of one type into bytes and back, wherever Kedge stores them or sends them to another
 * replica: in {@link State}, keys, stored emits and the {@link StateStore}, alone or inside another value. It is for a
 * type that has a format of its own, or that JSON cannot hold. Avro records and Protobuf messages need none. It does not
 * read or write the application's own topics, which is the job of Kafka's serializers.
 *
 * <pre>{@code
 * @Component
 * class BitSetCodec implements ValueCodec<BitSet> {
 *     public String name() { return "bit-set"; }
 *     public Class<BitSet> type() { return BitSet.class; }
 *     public byte[] encode(BitSet bits) { return bits.toByteArray(); }
 *     public BitSet decode(byte[] bytes, Class<? extends BitSet> type) { return BitSet.valueOf(bytes); }
 * }
 * }</pre>
 *
 * <p>It is called from many threads at once. If it throws, the tuple is dead-lettered and what is stored stays as it is.
 * Of several codecs for one class, the first in the beans' order writes, and each reads what was written under its name.
 *
 * @param <T> the type of the values
 */
public interface ValueCodec<T> {

    /**
     * Is stored with each value, and so must never change. It has up to 40 lowercase letters, digits, dots and hyphens,
     * and does not start with {@code kedge}.
     */
    String name();

    /** The class or interface of the values. Its subtypes are included. */
    Class<T> type();

    /** The bytes of a value. A key is known by its bytes, so equal keys must give the same ones, in every release. */
    byte[] encode(T value) throws IOException;

    /**
     * The value that any release of the application encoded. If it is mutable, each call must return a new one.
     *
     * @param type the class that the value had, or else the declared type or {@link #type()}. Kedge does not know a
     *     class that has been renamed, or one that crosses replicas and is neither declared nor registered
     */
    T decode(byte[] bytes, Class<? extends T> type) throws IOException;
}
