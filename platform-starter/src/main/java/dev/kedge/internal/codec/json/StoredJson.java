package dev.kedge.internal.codec.json;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.spi.Warnings;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * Stored values of one type, as ASCII JSON. A field that the type has lost is ignored, and one that it has gained is
 * null, zero or false.
 */
public final class StoredJson<T> {

    /** Jackson refuses to read a string that is much longer. */
    public static final int LONGEST = 16 * 1024 * 1024;

    private final JavaType type;
    private final boolean untyped;
    private final StoredMappers mappers;
    private final ObjectReader reader;
    private final ObjectReader strictReader;
    private final ObjectWriter writer;
    private final ObjectWriter plainWriter;
    private final RoundTrip roundTrip;
    private final Warnings warnings;

    /** Set once a value has had a name that the type does not, after which the faster reader is not tried. */
    private volatile boolean otherNames;

    private final Set<String> warnedOwners = ConcurrentHashMap.newKeySet();
    private final Set<Class<?>> readBack = ConcurrentHashMap.newKeySet();

    StoredJson(StoredMappers mappers, Type declared, Warnings warnings) {
        JsonMapper mapper = mappers.named();
        this.mappers = mappers;
        this.warnings = warnings;
        this.type = mapper.constructType(declared);
        this.untyped = type.isJavaLangObject();
        JavaType written = untyped ? mapper.constructType(TypedJson.Any.class) : type;
        this.reader = mapper.readerFor(written);
        this.strictReader = reader.with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
        this.writer = mapper.writerFor(written);
        this.plainWriter = mappers.plain().writerFor(written);
        this.roundTrip = new RoundTrip(mapper.serializationConfig(), mappers.encoded(), type);
    }

    /** The class that a value is stored as. An enum constant with a body has one of its own, which is not it. */
    public static Class<?> classOf(Object value) {
        return value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass();
    }

    /**
     * The value as it is stored.
     *
     * @throws NonRetryableException if it cannot be written, which calling its handler again would not change
     */
    public String write(T value) {
        Object written = untyped ? new TypedJson.Any(value) : value;
        try {
            String named = writer.writeValueAsString(written);
            return mappers.hasNamingStrategy() ? withPlainNames(named, written) : named;
        } catch (JacksonException e) {
            throw unwritable(value, e);
        }
    }

    /** A replica of the first release zeroes a property that it does not find under the one name that it expects. */
    private String withPlainNames(String named, Object value) {
        String plain;
        try {
            plain = plainWriter.writeValueAsString(value);
        } catch (JacksonException needsItsStrategy) {
            return named;
        }
        String both = plain.equals(named) ? named : JsonUnion.of(named, plain, mappers.named());
        return both.length() <= LONGEST ? both : named;
    }

    static NonRetryableException unwritable(Object value, JacksonException failure) {
        return new NonRetryableException(
                "Cannot store a %s as JSON: %s".formatted(value.getClass().getName(), failure.getOriginalMessage()),
                failure);
    }

    /** The paths of the parts that are declared as {@code Object} or the like, and so come back as plain JSON. */
    public List<String> untypedParts() {
        return roundTrip.untypedParts();
    }

    /** Why no value of the type can be written, if that is so. */
    public Optional<String> whyUnwritable() {
        return new StorableTypes(mappers).whyUnwritable(type);
    }

    /** Why no value of the type can be read, if that is so. */
    public Optional<String> whyUnreadable() {
        return new StorableTypes(mappers).whyUnreadable(type);
    }

    /** The same for the parts of a value, by their paths. */
    public Map<String, String> unstorableParts() {
        Map<String, String> reasons = new LinkedHashMap<>();
        roundTrip
                .declaredParts()
                .forEach((path, part) -> new StorableTypes(mappers)
                        .whyUnreadable(part.getContentType() == null ? part : part.getContentType())
                        .ifPresent(reason -> reasons.put(path, reason)));
        return reasons;
    }

    /** What the type's keys are known by, if a codec writes them. */
    public Optional<String> describeKey() {
        Class<?> raw = type.getRawClass();
        return Optional.ofNullable(mappers.encoded().codecOf(raw)).map(codec -> codec.describeKey(raw));
    }

    /** Any stored text for people, with what codecs have written decoded. */
    public String legible(String json) {
        return mappers.encoded().legible(json);
    }

    /** Any value as another type, by way of its stored form. */
    public Object convert(Object value, Type wanted) {
        return mappers.named().convertValue(value, mappers.named().constructType(wanted));
    }

    /** Whether the declared type shows that a value cannot change, and that all of it is stored. */
    public boolean isImmutable() {
        return roundTrip.isImmutable(type, 0);
    }

    /**
     * Warns, once for each owner, if a value would not come back as it is. Where the declared type rules that out, only
     * the first value of each class is looked at.
     *
     * @param owner the subject of the warning
     */
    public void warnIfChanged(String owner, T value, String json) {
        boolean first = readBack.add(value.getClass());
        if ((!first && roundTrip.isLossless()) || warnedOwners.contains(owner)) {
            return;
        }
        Optional<String> difference;
        try {
            difference = roundTrip.difference(value, read(json));
            if (first && difference.isEmpty()) {
                verify(value, json);
            }
        } catch (UndecodableException e) {
            // Its message may quote the value.
            difference = Optional.of("a " + value.getClass().getName() + " cannot be read back from JSON");
        }
        difference.ifPresent(what -> {
            warnedOwners.add(owner);
            warnings.add(
                    "%s does not come back from the store as it was: %s. Keep it in a record of fully declared types."
                            .formatted(owner, what));
        });
    }

    /**
     * Reads back what was written for a value.
     *
     * @throws UndecodableException if that fails, or yields less than the value
     */
    public void verify(T value, String json) {
        T copy = read(json);
        if (copy.equals(value)) {
            return;
        }
        boolean container = value instanceof Collection || value instanceof Map;
        if (!container && copy.getClass() != value.getClass() && copy.getClass().isInstance(value)) {
            throw new UndecodableException(
                    "it would become a " + copy.getClass().getName() + "; give that class @JsonTypeInfo");
        }
        // The last test passes a value whose JSON changes by itself, as with a getter that reads the clock.
        if (!content(write(copy)).equals(content(json)) && write(value).equals(json)) {
            throw new UndecodableException("its content would change; keep it in a record of plain values");
        }
    }

    private Object content(String json) {
        return inAnyOrder(reader.readTree(json));
    }

    /** The members of a set may come back in another order. */
    private static Object inAnyOrder(JsonNode node) {
        if (node.isObject()) {
            return node.propertyStream()
                    .collect(Collectors.toMap(Map.Entry::getKey, member -> inAnyOrder(member.getValue())));
        }
        return node.isArray()
                ? node.valueStream().collect(Collectors.groupingBy(StoredJson::inAnyOrder, Collectors.counting()))
                : node;
    }

    /**
     * A fresh copy of the value, never null.
     *
     * @throws UndecodableException if it does not fit the type
     */
    public T read(String json) {
        return read(json, UnaryOperator.identity());
    }

    /** The same, and notes the fields that hold data and that the type has lost. */
    public T read(String json, LostFields lost) {
        UnreadFields unread = new UnreadFields(lost);
        T value = read(json, plain -> plain.withAttribute(UnreadFields.class, unread));
        unread.judge(() -> reader.readTree(json), () -> rewritten(value));
        return value;
    }

    /** A value may be unfit to write for want of the very field that it has lost. */
    private JsonNode rewritten(T value) {
        try {
            return reader.readTree(write(value));
        } catch (NonRetryableException e) {
            return MissingNode.getInstance();
        }
    }

    /** {@code <class>.<name>} for each name that the type's classes read or ignore. */
    public SortedSet<String> fields() {
        return FieldNames.of(type, mappers.named().deserializationConfig(), mappers.encoded());
    }

    @SuppressWarnings("unchecked")
    private T read(String json, UnaryOperator<ObjectReader> adapted) {
        @Nullable Object value;
        try {
            value = parse(json, adapted);
        } catch (JacksonException e) {
            throw PayloadReader.undecodable(type, e);
        }
        value = value instanceof TypedJson.Any any ? any.value() : value;
        if (value == null) {
            throw new UndecodableException("The stored " + type.getRawClass().getSimpleName() + " is null");
        }
        return (T) value;
    }

    private @Nullable Object parse(String json, UnaryOperator<ObjectReader> adapted) {
        if (!otherNames) {
            try {
                return adapted.apply(strictReader).readValue(json);
            } catch (JacksonException e) {
                otherNames = true;
            }
        }
        return adapted.apply(reader).readValue(json);
    }
}
