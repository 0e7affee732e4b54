package dev.kedge.internal.codec.json;

import dev.kedge.Values;
import dev.kedge.internal.spi.Warnings;
import java.lang.reflect.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.LogicalType;

/**
 * Writes JSON as the application's mapper does, with its modules and naming, and reads what was stored so that no value
 * turns into another. {@link RecordJson} reads records.
 * Thread-safe, and so is all that it hands out. The application's mapper is not changed.
 */
public final class JsonCodec {

    private final StoredMappers stored;
    private final Warnings warnings;
    private final ObjectWriter writer;
    private final Map<String, LostFields> lostFields = new ConcurrentHashMap<>();

    /** For publishing, or where warnings about stored values are only to be logged. */
    public JsonCodec(JsonMapper application) {
        this(application, new Warnings());
    }

    public JsonCodec(JsonMapper application, Warnings warnings) {
        this.warnings = warnings;
        this.writer = application
                .rebuild()
                .addModule(new SimpleModule("kedge-values").addSerializer(Values.class, new Unnamed()))
                .build()
                .writer();
        this.stored = StoredMappers.from(exact(application), warnings);
    }

    private static JsonMapper.Builder exact(JsonMapper application) {
        JsonMapper.Builder builder = application
                .rebuild()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES, DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .configure(
                        EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS,
                        !application.serializationConfig().isEnabled(EnumFeature.WRITE_ENUMS_USING_INDEX))
                .withCoercionConfig(
                        LogicalType.Boolean, to -> to.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail))
                .addModule(
                        new SimpleModule("kedge-exact-scalars").setDeserializerModifier(new ExactScalars(true, true)))
                .addModule(new SimpleModule("kedge-exact-times").setDeserializerModifier(new ExactTimes(true)));
        for (LogicalType scalar :
                List.of(LogicalType.Integer, LogicalType.Float, LogicalType.Boolean, LogicalType.DateTime)) {
            builder.withCoercionConfig(
                    scalar, to -> to.setCoercion(CoercionInputShape.EmptyString, CoercionAction.Fail));
        }
        return builder;
    }

    /**
     * Writes and reads stored values of one type, which may gain and lose fields between releases. Ask once for each
     * type. {@code Values} and {@code Object} (for keys) keep the types of what is in them, as {@link TypedJson} says.
     */
    public <T> StoredJson<T> stored(Type type) {
        return new StoredJson<>(stored, type, warnings);
    }

    /** The subject names the values in a warning. All who give the same one share what is found. */
    public LostFields lostFields(String subject) {
        return lostFields.computeIfAbsent(subject, any -> new LostFields(subject, warnings));
    }

    public Warnings warnings() {
        return warnings;
    }

    /** Writes the parts of keys that rows' ids hold as JSON. */
    public KeyText keyText() {
        return new KeyText(stored, warnings);
    }

    /**
     * A value as it is published.
     *
     * @param fields the stream's fields, which name the members of the object that {@code Values} is written as. On a
     *     stream of another type, or inside another value, it has no names and is an array
     */
    public byte[] write(@Nullable Object value, List<String> fields) {
        return writer.writeValueAsBytes(
                value instanceof Values values && values.size() == fields.size() ? byName(values, fields) : value);
    }

    private static Map<String, @Nullable Object> byName(Values values, List<String> fields) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (int i = 0; i < values.size(); i++) {
            object.put(fields.get(i), values.get(i));
        }
        return object;
    }

    private static final class Unnamed extends ValueSerializer<Values> {
        @Override
        public void serialize(Values values, JsonGenerator out, SerializationContext context) {
            context.writeValue(
                    out, IntStream.range(0, values.size()).mapToObj(values::get).toList());
        }
    }
}
