package dev.kedge.internal.codec.schema;

import dev.kedge.ValueCodec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A codec, with what a schema lets it say about its values. The defaults are those of an application's codec. */
public interface ExtendedCodec<T> extends ValueCodec<T> {

    /** Starts the name of each built-in codec. */
    String BUILT_IN = "kedge";

    /** Hears of data that was written and that the reader's schema has no place for. */
    interface Losses {

        Losses IGNORED = (field, replaced) -> {};

        /**
         * Notes one field.
         *
         * @param field as in {@link #fields}
         * @param replaced whether the reader's type has a field that the writer's lacks
         */
        void add(String field, boolean replaced);
    }

    /**
     * What a schema says of a field of a generated class.
     *
     * @param byDefault null if it has no default
     */
    record SchemaField(Set<String> aliases, @Nullable Supplier<@Nullable Object> byDefault) {}

    /** The fields of a generated class, and the classes that they may hold whatever Java types they declare. */
    record FieldLayout(Map<String, SchemaField> byJavaName, List<Class<?>> classes) {}

    default boolean isBuiltIn() {
        return name().startsWith(BUILT_IN);
    }

    default boolean handles(Class<?> candidate) {
        return type().isAssignableFrom(candidate);
    }

    /** Whether a value can be decoded when no more than this is known of its class. */
    default boolean canDecodeAs(Class<?> declared) {
        return true;
    }

    /** Why no value that is declared so could be stored, as a sentence without its full stop. */
    default Optional<String> obstacle(Class<?> declared) {
        return Optional.empty();
    }

    default T decode(byte[] bytes, Class<? extends T> type, Losses losses) throws IOException {
        return decode(bytes, type);
    }

    /** What a key is known by. This is a stored format. */
    default byte[] identity(T key) throws IOException {
        return encode(key);
    }

    /** Words that change when the identities of a class's keys do. This is a stored format. */
    default String describeKey(Class<?> declared) {
        return declared.getSimpleName() + " by " + name();
    }

    /** The value for people, as maps, lists and scalars. */
    default Object legible(T value) {
        return value.toString();
    }

    /** {@code <format>:<type>.<field>} for each field that a class reads or ignores, at any depth. */
    default Set<String> fields(Class<?> declared) {
        return Set.of();
    }

    default boolean isImmutable() {
        return false;
    }

    /** The value in its format's own encoding, with nothing of Kedge's around it. */
    default byte[] bare(T value) throws IOException {
        return encode(value);
    }

    /**
     * The library's own classes, which keep Jackson and Kryo from writing its values. An application that has dealt with
     * them has a form of its own, which it keeps.
     */
    default List<Class<?>> internals() {
        return List.of();
    }

    /** Present for a class that crosses replicas as its fields, and not as this codec's bytes. */
    default Optional<FieldLayout> layout(Class<?> generated) {
        return Optional.empty();
    }
}
