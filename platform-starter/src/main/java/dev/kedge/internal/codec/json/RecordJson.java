package dev.kedge.internal.codec.json;

import static tools.jackson.core.StreamReadFeature.STRICT_DUPLICATE_DETECTION;
import static tools.jackson.databind.DeserializationFeature.ACCEPT_FLOAT_AS_INT;
import static tools.jackson.databind.DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES;
import static tools.jackson.databind.cfg.DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE;
import static tools.jackson.databind.cfg.EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS;
import static tools.jackson.databind.cfg.EnumFeature.WRITE_ENUMS_USING_INDEX;

import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/**
 * Reads records as one of the application's mappers does, except where that would change a value and the application
 * has not asked for it. Thread-safe. The mapper is not changed.
 */
public final class RecordJson {

    private final JsonMapper mapper;
    private final KnownFields known = new KnownFields();
    private final boolean allowsEqualRepeats;
    private final List<String> passedOver = new ArrayList<>();

    /**
     * Adapts a copy of the mapper.
     *
     * @param isSet whether a property gives a value to one of Jackson's features, so that it counts even at its default
     * @param follows whether settings apply under which a record would be refused, or read otherwise, than without them
     */
    public RecordJson(JsonMapper application, Predicate<Enum<?>> isSet, boolean follows) {
        DeserializationConfig given = application.deserializationConfig();
        boolean writesIndexes = application.serializationConfig().isEnabled(WRITE_ENUMS_USING_INDEX);
        boolean cutsFractions = given.isEnabled(ACCEPT_FLOAT_AS_INT) && isSet.test(ACCEPT_FLOAT_AS_INT);
        boolean refusesPoints = applies(!given.isEnabled(ACCEPT_FLOAT_AS_INT), "accept-float-as-int=false", follows);
        boolean refusesUnknown =
                applies(given.isEnabled(FAIL_ON_UNKNOWN_PROPERTIES), "fail-on-unknown-properties=true", follows);
        boolean adjustsDates = applies(
                given.isEnabled(ADJUST_DATES_TO_CONTEXT_TIME_ZONE) && isSet.test(ADJUST_DATES_TO_CONTEXT_TIME_ZONE),
                "adjust-dates-to-context-time-zone=true",
                follows);
        boolean refusesIndexes = given.isEnabled(FAIL_ON_NUMBERS_FOR_ENUMS)
                && (!writesIndexes || applies(true, "fail-on-numbers-for-enums=true", follows));
        boolean doubtsIndexes = !refusesIndexes && !writesIndexes && !isSet.test(FAIL_ON_NUMBERS_FOR_ENUMS);
        this.allowsEqualRepeats =
                !application.isEnabled(STRICT_DUPLICATE_DETECTION) && !isSet.test(STRICT_DUPLICATE_DETECTION);

        JsonMapper.Builder builder = application
                .rebuild()
                .configure(ACCEPT_FLOAT_AS_INT, cutsFractions)
                .configure(FAIL_ON_UNKNOWN_PROPERTIES, refusesUnknown)
                .configure(ADJUST_DATES_TO_CONTEXT_TIME_ZONE, adjustsDates)
                .configure(FAIL_ON_NUMBERS_FOR_ENUMS, refusesIndexes)
                .addModule(new SimpleModule("kedge-exact-scalars")
                        .setDeserializerModifier(new ExactScalars(false, !cutsFractions && !refusesPoints)))
                .addModule(new SimpleModule("kedge-exact-times").setDeserializerModifier(new ExactTimes(false)))
                .addModule(new SimpleModule("kedge-known-fields").setDeserializerModifier(known));
        if (doubtsIndexes) {
            builder.addModule(new SimpleModule("kedge-enum-positions").setDeserializerModifier(new EnumPositions()));
        }
        this.mapper = builder.build();
    }

    private boolean applies(boolean asked, String setting, boolean follows) {
        if (asked && !follows) {
            passedOver.add(setting);
        }
        return asked && follows;
    }

    /** The mapper's settings that do not apply, as the ends of their properties. */
    public List<String> passedOver() {
        return List.copyOf(passedOver);
    }

    /**
     * A reader for one task.
     *
     * @param warnings takes the end of a sentence about a record that is read, but perhaps not as it was meant
     */
    public <T> PayloadReader<T> reader(Type type, Consumer<String> warnings) {
        ObjectReader reader = mapper.readerFor(mapper.constructType(type))
                .withAttribute(EnumPositions.Listener.class, new EnumPositions.Listener(warnings));
        return new PayloadReader<>(
                reader, allowsEqualRepeats ? mapper.writer() : null, new FieldMatch(reader, known, warnings));
    }
}
