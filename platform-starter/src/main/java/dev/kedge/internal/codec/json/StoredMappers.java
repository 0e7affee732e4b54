package dev.kedge.internal.codec.json;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.kedge.internal.spi.Warnings;
import java.lang.reflect.Method;
import java.sql.Timestamp;
import java.time.Month;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.MapperBuilder;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializer;
import tools.jackson.databind.util.StdDateFormat;

/**
 * The application's mapper, adapted for what is stored. All keep its modules, mix-ins and annotations.
 *
 * @param ids writes the keys of which rows' ids are digests. What it writes must never change
 * @param named reads values, and writes them with the application's naming strategy, as Kedge's first release needs.
 *     Otherwise it writes only forms that mean the same under any settings
 * @param plain the same with the names that the properties have in Java
 * @param encoded which classes a codec writes, in values
 */
record StoredMappers(JsonMapper ids, JsonMapper named, JsonMapper plain, EncodedJson encoded) {

    static StoredMappers from(JsonMapper.Builder exact, Warnings warnings) {
        JsonMapper fields = exact.disable(
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                        DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                        DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                .disable(SerializationFeature.INDENT_OUTPUT)
                // Jackson would leave out, and so reset, a field that has no getter or no way to be set.
                .changeDefaultVisibility(visible -> visible.withFieldVisibility(JsonAutoDetect.Visibility.ANY))
                .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
                // An empty list that was left out would come back as null.
                .changeDefaultPropertyInclusion(
                        ignored -> JsonInclude.Value.construct(JsonInclude.Include.ALWAYS, JsonInclude.Include.ALWAYS))
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(DateTimeFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE)
                // ASCII survives any database's encoding, even when a string holds half a surrogate pair.
                .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                .build();
        EncodedJson encoded = new EncodedJson(fields, true);
        JsonMapper named = EncodedModule.addTo(unambiguous(fields, warnings), encoded);
        return new StoredMappers(
                // An id is never read, so a serializer alone has always been enough for one.
                EncodedModule.addTo(fields, new EncodedJson(fields, false)),
                named,
                fields.serializationConfig().getPropertyNamingStrategy() == null
                        ? named
                        : named.rebuild().propertyNamingStrategy(null).build(),
                encoded);
    }

    private static JsonMapper unambiguous(JsonMapper mapper, Warnings warnings) {
        JsonMapper.Builder builder = mapper.rebuild()
                .disable(DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS, DateTimeFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
                .disable(
                        EnumFeature.WRITE_ENUMS_USING_INDEX,
                        EnumFeature.WRITE_ENUM_KEYS_USING_INDEX,
                        EnumFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL)
                .enable(SerializationFeature.WRITE_EMPTY_JSON_ARRAYS)
                .enable(DeserializationFeature.FAIL_ON_INVALID_SUBTYPE)
                .addHandler(new AnySpelling.OfEnums())
                .addModule(new SimpleModule("kedge-any-spelling")
                        .setDeserializerModifier(new AnySpelling(warnings))
                        // As a number, January is 0 or 1.
                        .addSerializer(Month.class, ToStringSerializer.instance));
        // By name, since Jackson 3.0 lacks them.
        Method defaultView = ClassUtils.getMethodIfAvailable(MapperBuilder.class, "defaultView", Class.class);
        if (defaultView != null) {
            ReflectionUtils.invokeMethod(defaultView, builder, new Object[] {null});
        }
        Arrays.stream(DateTimeFeature.values())
                .filter(feature -> feature.name().startsWith("TRUNCATE_TO_MSECS"))
                .forEach(feature -> builder.disable(feature));
        // A pattern of the application's may leave out the zone or the milliseconds, and a number is read under any.
        if (!(mapper.serializationConfig().getDateFormat() instanceof StdDateFormat)) {
            JsonFormat.Value millis = JsonFormat.Value.forShape(JsonFormat.Shape.NUMBER);
            for (Class<?> type : List.of(Date.class, Timestamp.class, Calendar.class)) {
                builder.withConfigOverride(type, override -> override.setFormat(millis));
            }
        }
        return builder.build();
    }

    boolean hasNamingStrategy() {
        return named != plain;
    }
}
