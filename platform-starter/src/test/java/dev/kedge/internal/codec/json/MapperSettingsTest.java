package dev.kedge.internal.codec.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.spi.Warnings;
import java.math.BigDecimal;
import java.text.SimpleDateFormat;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.Month;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.EnumNamingStrategies;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.PropertyNamingStrategy;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;

/** What a stored text means does not depend on the settings of the application's mapper. */
class MapperSettingsTest {

    private static final List<PropertyNamingStrategy> STRATEGIES = List.of(
            PropertyNamingStrategies.LOWER_CAMEL_CASE,
            PropertyNamingStrategies.UPPER_CAMEL_CASE,
            PropertyNamingStrategies.SNAKE_CASE,
            PropertyNamingStrategies.UPPER_SNAKE_CASE,
            PropertyNamingStrategies.KEBAB_CASE,
            PropertyNamingStrategies.LOWER_DOT_CASE,
            PropertyNamingStrategies.LOWER_CASE);

    record Total(long totalCents) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(value = Card.class, name = "card"))
    interface Method {}

    record Card(String lastDigits) implements Method {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    record Line(BigDecimal unitPrice, double taxRate) {}

    record Account(List<Line> openLines, Map<String, Total> byShop, Method method) {}

    private static final Account ACCOUNT = new Account(
            List.of(new Line(new BigDecimal("12345678901234567890.10"), -0.0)),
            Map.of("total_cents", new Total(1), "totalCents", new Total(2)),
            new Card("é42"));

    /** It reads and writes these types as Kedge's first release does. */
    private static JsonMapper mapper(UnaryOperator<JsonMapper.Builder> settings) {
        return settings.apply(JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES))
                .build();
    }

    private static JsonMapper naming(PropertyNamingStrategy strategy) {
        return mapper(builder -> builder.propertyNamingStrategy(strategy));
    }

    private static <T> StoredJson<T> stored(JsonMapper mapper, Class<T> type) {
        return new JsonCodec(mapper).stored(type);
    }

    @Test
    void aValueOpensWholeWhicheverStrategyItWasStoredUnder() {
        for (PropertyNamingStrategy now : STRATEGIES) {
            StoredJson<Account> accounts = stored(naming(now), Account.class);
            for (PropertyNamingStrategy then : STRATEGIES) {
                assertThat(accounts.read(naming(then).writeValueAsString(ACCOUNT)))
                        .isEqualTo(ACCOUNT);
                assertThat(accounts.read(stored(naming(then), Account.class).write(ACCOUNT)))
                        .isEqualTo(ACCOUNT);
            }
        }
    }

    @Test
    void theFirstReleaseReadsWhatIsWrittenWithOrWithoutTheStrategy() {
        JsonMapper snake = naming(PropertyNamingStrategies.SNAKE_CASE);
        String text = stored(snake, Account.class).write(ACCOUNT);

        assertThat(text).isASCII();
        assertThat(snake.readValue(text, Account.class)).isEqualTo(ACCOUNT);
        assertThat(naming(null).readValue(text, Account.class)).isEqualTo(ACCOUNT);
        assertThat(stored(snake, Total.class).write(new Total(100)))
                .isEqualTo("{\"total_cents\":100,\"totalCents\":100}");
        assertThat(stored(naming(null), Total.class).write(new Total(100))).isEqualTo("{\"totalCents\":100}");
    }

    static class Sums {
        long netCents;
    }

    static class Extras {
        final Map<String, Object> more = new HashMap<>();
        long feeCents;

        @JsonAnySetter
        void put(String name, Object value) {
            more.put(name, value);
        }
    }

    static class Flat {
        @JsonUnwrapped(prefix = "day_")
        Sums sums;

        Extras otherParts;
    }

    @Test
    void soDoBeansThatWouldSwallowAnUnknownName() {
        Flat flat = stored(naming(null), Flat.class)
                .read("{\"day_net_cents\":5,\"other_parts\":{\"fee_cents\":7,\"x\":1}}");

        assertThat(flat.sums.netCents).isEqualTo(5);
        assertThat(flat.otherParts.feeCents).isEqualTo(7);
        assertThat(flat.otherParts.more).isEqualTo(Map.of("x", 1));
        assertThat(stored(naming(null), Line.class).read("{\"tax_rate\":0.5}").taxRate())
                .isEqualTo(0.5);
    }

    @Test
    void aValueThatWasWrappedInItsNameOpensWhenWrappingIsOff() {
        assertThat(stored(naming(null), Total.class).read("{\"Total\":{\"totalCents\":100}}"))
                .isEqualTo(new Total(100));
    }

    record Scalars(
            Instant time,
            Duration span,
            Date date,
            Month month,
            DayOfWeek day,
            Map<DayOfWeek, Long> days,
            List<Long> none) {}

    @Test
    void whatCannotBeMadeSafeIsWarnedOf() {
        Warnings warnings = new Warnings();
        StoredJson<Total> totals =
                new JsonCodec(naming(PropertyNamingStrategies.KEBAB_CASE), warnings).stored(Total.class);
        totals.read("{\"totalCents\":1}");
        totals.read("{\"total_cents\":1,\"totalCents\":1}");
        assertThat(warnings.troubles()).isEmpty();

        totals.read("{\"total_cents\":1}");
        totals.read("{\"x_totalCents\":1}");

        assertThat(warnings.troubles())
                .satisfiesExactly(
                        former -> assertThat(former).contains("Total", "no longer set"),
                        custom -> assertThat(custom).contains("Total", "none of the properties"));
    }

    @Test
    @SuppressWarnings("JavaUtilDate")
    void scalarsAreStoredInFormsThatNoSettingChanges() {
        Scalars value = new Scalars(
                Instant.parse("1970-01-02T00:00:00.123456789Z"),
                Duration.ofMillis(1500),
                new Date(86_400_123),
                Month.MARCH,
                DayOfWeek.FRIDAY,
                Map.of(DayOfWeek.MONDAY, 1L),
                List.of());
        List<JsonMapper> mappers = List.of(
                naming(null),
                mapper(builder -> builder.enable(
                                DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS,
                                DateTimeFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
                        .disable(
                                DateTimeFeature.WRITE_DATE_TIMESTAMPS_AS_NANOSECONDS,
                                DateTimeFeature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS,
                                DateTimeFeature.ONE_BASED_MONTHS)),
                mapper(builder -> builder.enable(EnumFeature.WRITE_ENUMS_USING_INDEX)
                        .enable(DateTimeFeature.TRUNCATE_TO_MSECS_ON_WRITE)
                        .disable(SerializationFeature.WRITE_EMPTY_JSON_ARRAYS)),
                mapper(builder -> builder.enumNamingStrategy(EnumNamingStrategies.KEBAB_CASE)));
        JsonMapper patterned = mapper(builder -> builder.defaultDateFormat(new SimpleDateFormat("dd/MM/yyyy")));

        for (JsonMapper then :
                Stream.concat(mappers.stream(), Stream.of(patterned)).toList()) {
            String text = stored(then, Scalars.class).write(value);
            assertThat(then.readValue(text, Scalars.class)).isEqualTo(value);
            mappers.forEach(
                    now -> assertThat(stored(now, Scalars.class).read(text)).isEqualTo(value));
        }
    }

    @Test
    void aConstantThatIsGoneIsNotReadAsNull() {
        JsonMapper lenient = mapper(builder -> builder.enable(EnumFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL));

        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> stored(lenient, Scalars.class).read("{\"day\":\"SOMEDAY\"}"));
    }
}
