package dev.kedge.internal.codec.json;

import dev.kedge.Values;
import dev.kedge.internal.codec.SpringMessages;
import dev.kedge.internal.codec.wire.WireScalars;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.messaging.Message;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.module.SimpleModule;

/**
 * The stored form of values that have no declared type. Null, strings and booleans are themselves; anything else is an
 * object whose one member names its type, such as {@code {"long":"5"}}. The names are a stored format.
 *
 * <p>Records, enums, the JDK's other scalars and arrays of these are {@code {"class":[name, json]}}. A stored name yields
 * no other class, so any other, and one that has been renamed, comes back as the maps, lists and scalars of its JSON.
 * A value that a codec writes is {@code {"encoded":[...]}}, as {@link EncodedJson} says.
 */
final class TypedJson {

    /** A value of any type. */
    record Any(@Nullable Object value) {}

    private record Scalar(String name, Class<?> type, Function<String, Object> parse) {}

    private static final List<Scalar> SCALARS = List.of(
            new Scalar("byte", Byte.class, Byte::valueOf),
            new Scalar("short", Short.class, Short::valueOf),
            new Scalar("int", Integer.class, Integer::valueOf),
            new Scalar("long", Long.class, Long::valueOf),
            new Scalar("float", Float.class, Float::valueOf),
            new Scalar("double", Double.class, Double::valueOf),
            new Scalar("char", Character.class, text -> text.charAt(0)),
            new Scalar("integer", BigInteger.class, BigInteger::new),
            new Scalar("decimal", BigDecimal.class, BigDecimal::new),
            new Scalar("uuid", UUID.class, UUID::fromString),
            new Scalar("instant", Instant.class, Instant::parse),
            new Scalar("duration", Duration.class, Duration::parse),
            new Scalar("date", LocalDate.class, LocalDate::parse),
            new Scalar("time", LocalTime.class, LocalTime::parse),
            new Scalar("dateTime", LocalDateTime.class, LocalDateTime::parse),
            new Scalar("offsetDateTime", OffsetDateTime.class, OffsetDateTime::parse),
            new Scalar("zonedDateTime", ZonedDateTime.class, ZonedDateTime::parse),
            new Scalar("bytes", byte[].class, Base64.getDecoder()::decode));
    private static final Map<Class<?>, Scalar> BY_TYPE =
            SCALARS.stream().collect(Collectors.toMap(Scalar::type, s -> s));
    private static final Map<String, Scalar> BY_NAME = SCALARS.stream().collect(Collectors.toMap(Scalar::name, s -> s));

    private final EncodedJson encoded;

    TypedJson(EncodedJson encoded) {
        this.encoded = encoded;
    }

    JacksonModule module() {
        return new SimpleModule("kedge-typed-json")
                .addSerializer(Any.class, new ValueSerializer<>() {
                    @Override
                    public void serialize(Any any, JsonGenerator out, SerializationContext context) {
                        write(any.value(), out, context);
                    }
                })
                .addSerializer(Values.class, new ValueSerializer<>() {
                    @Override
                    public void serialize(Values values, JsonGenerator out, SerializationContext context) {
                        out.writeStartArray();
                        for (int i = 0; i < values.size(); i++) {
                            write(values.get(i), out, context);
                        }
                        out.writeEndArray();
                    }
                })
                .addDeserializer(KafkaNull.class, new ValueDeserializer<>() {
                    @Override
                    public KafkaNull deserialize(JsonParser in, DeserializationContext context) {
                        in.skipChildren();
                        return KafkaNull.INSTANCE;
                    }
                })
                .addDeserializer(Any.class, new ValueDeserializer<>() {
                    @Override
                    public Any deserialize(JsonParser in, DeserializationContext context) {
                        return new Any(read(in, context));
                    }
                })
                .addDeserializer(Values.class, new ValueDeserializer<>() {
                    @Override
                    public Values deserialize(JsonParser in, DeserializationContext context) {
                        return Values.of(readAll(in, context).toArray());
                    }
                });
    }

    private void write(@Nullable Object value, JsonGenerator out, SerializationContext context) {
        if (value == null) {
            out.writeNull();
        } else if (value instanceof CharSequence text) {
            out.writeString(text.toString());
        } else if (value instanceof Boolean truth) {
            out.writeBoolean(truth);
        } else {
            out.writeStartObject();
            writeNamed(value, out, context);
            out.writeEndObject();
        }
    }

    private void writeNamed(Object value, JsonGenerator out, SerializationContext context) {
        Scalar scalar = BY_TYPE.get(value.getClass());
        if (scalar != null) {
            out.writeStringProperty(
                    scalar.name(),
                    value instanceof byte[] bytes ? Base64.getEncoder().encodeToString(bytes) : value.toString());
        } else if (encoded.codecOf(StoredJson.classOf(value)) != null) {
            context.writeValue(out.writeName("encoded"), value);
        } else if (SpringMessages.isPlain(value.getClass())) {
            context.writeValue(out.writeName("message"), value);
        } else if (value instanceof KafkaNull) {
            out.writeBooleanProperty("tombstone", true);
        } else if (value instanceof Collection<?> elements) {
            writeAll(value instanceof Set ? "set" : "list", elements.stream(), out, context);
        } else if (value instanceof Map<?, ?> map) {
            writeAll("map", map.entrySet().stream().flatMap(e -> Stream.of(e.getKey(), e.getValue())), out, context);
        } else if (mayBeNamed(StoredJson.classOf(value))) {
            out.writeArrayPropertyStart("class");
            out.writeString(StoredJson.classOf(value).getName());
            context.writeValue(out, value);
            out.writeEndArray();
        } else {
            out.writeName(value instanceof Values ? "values" : "json");
            context.writeValue(out, value);
        }
    }

    private static boolean mayBeNamed(Class<?> type) {
        return type.isArray()
                ? mayBeNamed(type.getComponentType())
                : type.isRecord() || type.isEnum() || type.isPrimitive() || WireScalars.TYPES.contains(type);
    }

    private void writeAll(String name, Stream<?> elements, JsonGenerator out, SerializationContext context) {
        out.writeArrayPropertyStart(name);
        elements.forEachOrdered(element -> write(element, out, context));
        out.writeEndArray();
    }

    private @Nullable Object read(JsonParser in, DeserializationContext context) {
        if (!in.isExpectedStartObjectToken()) {
            return context.readValue(in, Object.class);
        }
        String name = String.valueOf(in.nextName());
        in.nextToken();
        Object value = switch (name) {
            case "list" -> readAll(in, context);
            case "set" -> new LinkedHashSet<>(readAll(in, context));
            case "map" -> pairUp(readAll(in, context));
            case "values" -> Values.of(readAll(in, context).toArray());
            case "class" -> readByClass(in, context);
            case "encoded" -> encoded.read(context.readValue(in, List.class), Object.class, context);
            case "message" -> context.readValue(in, Message.class);
            case "tombstone" -> KafkaNull.INSTANCE;
            case "json" -> context.readValue(in, Object.class);
            default -> readScalar(name, in, context);
        };
        if (in.nextToken() != JsonToken.END_OBJECT) {
            context.reportInputMismatch(Object.class, "a typed value has one member");
        }
        return value;
    }

    private static @Nullable Object readByClass(JsonParser in, DeserializationContext context) {
        Class<?> type = classNamed(String.valueOf(in.nextStringValue()));
        in.nextToken();
        Object value = context.readValue(in, type);
        if (in.nextToken() != JsonToken.END_ARRAY) {
            context.reportInputMismatch(type, "a class's name and one value were expected");
        }
        return value;
    }

    private static Class<?> classNamed(String name) {
        try {
            Class<?> type = ClassUtils.forName(name, null);
            return mayBeNamed(type) ? type : Object.class;
        } catch (ClassNotFoundException renamed) {
            return Object.class;
        }
    }

    private static Object readScalar(String name, JsonParser in, DeserializationContext context) {
        Scalar scalar = BY_NAME.get(name);
        if (scalar == null) {
            return context.reportInputMismatch(Object.class, "'%s' is not a known type", name);
        }
        String text = in.getString();
        try {
            return scalar.parse().apply(text);
        } catch (RuntimeException e) {
            throw context.weirdStringException(text, scalar.type(), e.getMessage());
        }
    }

    private List<@Nullable Object> readAll(JsonParser in, DeserializationContext context) {
        if (!in.isExpectedStartArrayToken()) {
            context.reportInputMismatch(Object.class, "an array was expected");
        }
        List<@Nullable Object> elements = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
            elements.add(read(in, context));
        }
        return elements;
    }

    private static Map<@Nullable Object, @Nullable Object> pairUp(List<@Nullable Object> keysAndValues) {
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = 1; i < keysAndValues.size(); i += 2) {
            map.put(keysAndValues.get(i - 1), keysAndValues.get(i));
        }
        return map;
    }
}
