package dev.kedge.internal.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kedge.internal.codec.UndecodableException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.exc.InvalidFormatException;

/**
 * Reads a record's JSON value as one type, on one thread at a time. Nesting and the lengths of numbers and names are
 * bounded by the application's mapper: by default to 500 levels, 1,000 digits and 50,000 characters.
 */
public final class PayloadReader<T> {

    /** The largest value that is read. */
    public static final int MAX_BYTES = 16 * 1024 * 1024;

    private static final Set<Class<?>> MOMENTS = Set.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class);
    private static final Pattern LOCAL_TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\d([T ][\\d:.]+)?");

    private final ObjectReader reader;
    private final ObjectReader withoutRepeats;
    private final @Nullable ObjectWriter writer;
    private final FieldMatch match;

    /** Once a record has repeated a name, the rest are expected to, and spared a first attempt that fails. */
    private boolean expectsRepeats;

    /** @param writer null if the reader's own setting decides about repeated names */
    PayloadReader(ObjectReader reader, @Nullable ObjectWriter writer, FieldMatch match) {
        this.reader = reader;
        this.withoutRepeats = writer == null ? reader : reader.with(StreamReadFeature.STRICT_DUPLICATE_DETECTION);
        this.writer = writer;
        this.match = match;
    }

    /**
     * The value that these bytes hold, which is null for the literal.
     *
     * @throws UndecodableException if they hold none, or it would not be the one that was written
     */
    public @Nullable T read(byte[] json) {
        if (json.length > MAX_BYTES) {
            throw refusal("it has " + json.length + " bytes, and the limit is " + MAX_BYTES);
        }
        T value;
        try {
            value = expectsRepeats ? readRepeats(json, new RepeatedFields(reader, json)) : readPlain(json);
        } catch (JacksonException e) {
            String mismatch = match.find(json, reader.getValueType().getRawClass());
            throw mismatch == null
                    ? undecodable(reader.getValueType(), e)
                    : new UndecodableException(cannotRead(reader.getValueType()) + ": " + mismatch, e);
        }
        if (value != null) {
            match.check(json, value.getClass());
        }
        return value;
    }

    private @Nullable T readPlain(byte[] json) {
        try {
            return withoutRepeats.readValue(json);
        } catch (JacksonException e) {
            RepeatedFields repeats;
            try {
                repeats = writer == null ? null : new RepeatedFields(reader, json);
            } catch (JacksonException malformed) {
                throw e;
            }
            if (repeats == null || !repeats.any()) {
                throw e;
            }
            return readRepeats(json, repeats);
        }
    }

    /** Two values of one name lose nothing if the mapper writes both again, as it may a type id and a field. */
    private @Nullable T readRepeats(byte[] json, RepeatedFields repeats) {
        expectsRepeats = repeats.any();
        T value = reader.readValue(json);
        Set<RepeatedFields.Conflict> lost = repeats.conflicts();
        if (!lost.isEmpty()) {
            byte[] again = Objects.requireNonNull(writer).writeValueAsBytes(value);
            lost.removeAll(new RepeatedFields(reader, again).conflicts());
        }
        if (!lost.isEmpty()) {
            throw refusal("Duplicate field '" + lost.iterator().next().name() + "' has two different values");
        }
        return value;
    }

    /** Jackson's reason why no JSON at all could become this type, if that is so. */
    public Optional<String> whyUnbuildable() {
        JavaType part = reader.getValueType();
        boolean listed = part.isCollectionLikeType() || part.isArrayType();
        try {
            reader.readValue((listed ? "[{}]" : "{}").getBytes(UTF_8));
            return Optional.empty();
        } catch (InvalidDefinitionException e) {
            JavaType failed = e.getType();
            return failed != null && failed.hasRawClass((listed ? part.getContentType() : part).getRawClass())
                    ? Optional.of(String.valueOf(e.getOriginalMessage()))
                    : Optional.empty();
        } catch (RuntimeException needsOtherJson) {
            return Optional.empty();
        }
    }

    public UndecodableException refusal(String reason) {
        return new UndecodableException(cannotRead(reader.getValueType()) + ": " + reason);
    }

    static UndecodableException undecodable(JavaType type, JacksonException failure) {
        String path = failure.getPath().stream()
                .limit(16)
                .map(step -> step.getPropertyName() != null ? step.getPropertyName() : String.valueOf(step.getIndex()))
                .collect(Collectors.joining("."));
        return new UndecodableException(
                cannotRead(type) + (path.isEmpty() ? "" : " at '" + path + "'") + ": " + reasonOf(failure), failure);
    }

    private static String reasonOf(JacksonException failure) {
        if (failure instanceof InvalidFormatException format
                && format.getTargetType() != null
                && MOMENTS.contains(format.getTargetType())
                && format.getValue() instanceof String text
                && LOCAL_TIME.matcher(text).matches()) {
            return "'" + text
                    + "' has no offset, such as Z or +02:00, so it could be any of several moments. Write one,"
                    + " or take a LocalDateTime and give it its zone";
        }
        String reason = String.valueOf(failure.getOriginalMessage());
        return reason.contains("FAIL_ON_NULL_FOR_PRIMITIVES")
                ? "a primitive is absent or null. Use a wrapper type if it is optional, or set"
                        + " spring.jackson.deserialization.fail-on-null-for-primitives=false if the producer leaves out zeros"
                : reason;
    }

    private static String cannotRead(JavaType type) {
        return "Cannot read JSON as " + type.getRawClass().getSimpleName();
    }
}
