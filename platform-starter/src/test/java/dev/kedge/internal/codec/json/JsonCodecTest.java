package dev.kedge.internal.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.kedge.Values;
import dev.kedge.internal.codec.UndecodableException;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

class JsonCodecTest {

    record Order(String orderId, long amount) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Reading(
            Integer count,
            Byte level,
            Double value,
            Float ratio,
            Boolean valid,
            Character grade,
            DayOfWeek day,
            LocalDate date,
            LocalDateTime local,
            Instant time,
            OffsetDateTime offset,
            long[] longs,
            double[] doubles,
            byte[] bytes,
            List<Long> list,
            @JsonFormat(pattern = "yyyy-MM-dd'T'HH:mm") LocalDate patterned) {}

    private final JsonCodec codec = new JsonCodec(JsonMapper.builderWithJackson2Defaults()
            .enable(tools.jackson.databind.MapperFeature.DETECT_PARAMETER_NAMES)
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build());

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            count   | ""
            count   | "null"
            count   | 1.5
            level   | 200
            value   | 1e999
            valid   | 1
            grade   | 65
            day     | 1
            date    | "2030-01-01T00:00:00"
            local   | "2030-01-01T23:00:00Z"
            time    | ""
            time    | "2010-12-01 08:26:00Z"
            time    | 1291191960000
            longs   | [1.0]
            """)
    void aStoredValueIsRefusedEvenWhereARecordIsRead(String field, String value) {
        StoredJson<Reading> stored = codec.stored(Reading.class);

        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> stored.read("{\"" + field + "\":" + value + "}"))
                .withMessageContaining("at '" + field);
    }

    @Test
    void aStoredTimeOpensHoweverFarItIs() {
        Reading reading = codec.<Reading>stored(Reading.class).read("{\"time\":1893456000000.0,\"date\":20300131}");

        assertThat(reading.time()).isEqualTo(Instant.ofEpochSecond(1893456000000L));
        assertThat(reading.date()).isEqualTo(LocalDate.ofEpochDay(20300131));
    }

    @Test
    void keepsTheApplicationsNaming() {
        JsonMapper snake = JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .build();
        byte[] json = new JsonCodec(snake).write(new Order("a", 1), List.of());

        assertThat(json).asString(UTF_8).isEqualTo("{\"order_id\":\"a\",\"amount\":1}");
        assertThat(new RecordJson(snake, feature -> false, false)
                        .<Order>reader(Order.class, warning -> {})
                        .read(json))
                .isEqualTo(new Order("a", 1));
    }

    @Test
    void publishesValuesAsAnObjectByFieldNames() {
        assertThat(codec.write(Values.of("a", 2), List.of("id", "n")))
                .asString(UTF_8)
                .isEqualTo("{\"id\":\"a\",\"n\":2}");
    }

    @Test
    void storedStateMayGainAndLoseFieldsButIsNeverReset() {
        StoredJson<Order> orders = codec.stored(Order.class);

        assertThat(orders.read("{\"orderId\":\"a\",\"lost\":1}")).isEqualTo(new Order("a", 0));
        for (String unreadable : List.of("{\"amount\":1.5}", "{\"amount\":\"x\"}", "[]", "null", "{")) {
            assertThatExceptionOfType(UndecodableException.class).isThrownBy(() -> orders.read(unreadable));
        }
    }

    @Test
    void storedStateComesBackEqualWhateverTheApplicationLeavesOut() {
        record Cart(List<String> items, String note, ZonedDateTime time) {}
        StoredJson<Cart> carts = new JsonCodec(JsonMapper.builder()
                        .changeDefaultPropertyInclusion(all -> all.withValueInclusion(JsonInclude.Include.NON_EMPTY))
                        .build())
                .stored(Cart.class);
        Cart cart = new Cart(List.of(), "\0é\ud800", ZonedDateTime.parse("2030-01-01T00:00+01:00[Europe/Paris]"));

        assertThat(carts.write(cart)).isASCII();
        assertThat(carts.read(carts.write(cart))).isEqualTo(cart);
    }

    @Test
    void storedValuesKeepTheirTypesInAFixedFormat() {
        Values values = Values.of(
                "a",
                null,
                true,
                1,
                2L,
                1.5f,
                new BigDecimal("1.50"),
                Instant.EPOCH,
                new UUID(0, 1),
                new byte[] {1},
                List.of(3L),
                Set.of('c'),
                Map.of(4L, "x"),
                Values.of((short) 5));
        String golden = """
                ["a",null,true,{"int":"1"},{"long":"2"},{"float":"1.5"},{"decimal":"1.50"},\
                {"instant":"1970-01-01T00:00:00Z"},{"uuid":"00000000-0000-0000-0000-000000000001"},{"bytes":"AQ=="},\
                {"list":[{"long":"3"}]},{"set":[{"char":"c"}]},{"map":[{"long":"4"},"x"]},{"values":[{"short":"5"}]}]""";
        StoredJson<Values> stored = codec.stored(Values.class);

        assertThat(stored.write(values)).isEqualTo(golden);
        assertThat(stored.read(golden)).isEqualTo(values);
    }

    @Test
    void storedKeysKeepTheirTypes() {
        StoredJson<Object> keys = codec.stored(Object.class);
        for (Object key : List.of("a", 5L, Arrays.asList("a", null, 1))) {
            assertThat(keys.read(keys.write(key))).isEqualTo(key);
        }
    }

    @Test
    void publishesValuesThatHaveNoFieldNamesAsAnArray() {
        assertThat(codec.write(Values.of("a", 2), List.of("value")))
                .asString(UTF_8)
                .isEqualTo("[\"a\",2]");
        assertThat(codec.write(Map.of("row", Values.of("a", 2)), List.of("value")))
                .asString(UTF_8)
                .isEqualTo("{\"row\":[\"a\",2]}");
    }
}
