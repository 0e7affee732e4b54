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
import tools.jackson.databind.cfg.DateTimeFeature;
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

    private <T> T read(Class<T> type, String json) {
        return codec.<T>payloadReader(type).read(json.getBytes(UTF_8));
    }

    private void assertRefused(Class<?> type, String json, String cause) {
        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> read(type, json))
                .withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"orderId":"a","amount":10,"unknown":{"x":[1]}}
            {"orderId":"a","amount":10.0}
            {"orderId":"a","amount":1e1}
            {"orderId":"a","amount":"10"}
            """)
    void acceptsUnknownFieldsAndOtherSpellingsOfTheSameValue(String json) {
        assertThat(read(Order.class, json)).isEqualTo(new Order("a", 10));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"amount":10.5}                   | has a fraction
            {"amount":"10.5"}                 | at 'amount'
            {"amount":1e-999999999}           | has a fraction
            {"amount":1e999999999}            | out of range
            {"amount":9223372036854775808}    | out of range
            {"amount":1} {"amount":2}         | Trailing token
            {"amount":1}x                     | Unrecognized token
            {"orderId":"a"}                   | at 'amount': a primitive is absent or null
            {"amount":null}                   | at 'amount': a primitive is absent or null
            {"amount":""}                     | at 'amount'
            {"amount":true}                   | at 'amount'
            {"amount":1,"amount":2}           | Duplicate
            {"amount":1                       | end-of-input
            null                              | literal null
            ''                                | No content
            """)
    void refusesAnOrderThatWouldBeReadAsAnother(String json, String cause) {
        assertRefused(Order.class, json, cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            count   | 2147483648
            count   | 2147483648.0
            count   | ""
            count   | " "
            count   | "null"
            level   | 200
            level   | "200"
            value   | 1e999
            value   | "1e999"
            value   | 1e-999
            value   | 9007199254740993
            ratio   | 1e39
            ratio   | 16777217
            valid   | 2
            grade   | 65
            day     | 1
            day     | "1"
            day     | "SOMEDAY"
            date    | "2030-01-01T23:00:00Z"
            date    | "2030-02-30"
            local   | "2030-01-01T23:00:00Z"
            time    | ""
            time    | 1e99
            time    | 99999999999999999
            longs   | [1.5]
            longs   | [null]
            doubles | [1e999]
            bytes   | [200]
            list    | [1.5]
            """)
    void refusesAScalarThatWouldChangeAndNamesItsField(String field, String value) {
        assertRefused(Reading.class, "{\"" + field + "\":" + value + "}", "at '" + field);
    }

    static class Account {
        public long balance;
        public int retries = 3;
        public Account parent;
    }

    @Test
    void aBeansPrimitiveMayBeAbsentOnlyIfTheBeanGivesItAValue() {
        assertThat(read(Account.class, "{\"balance\":0,\"parent\":{\"balance\":1}}").retries)
                .isEqualTo(3);
        assertRefused(Account.class, "{\"parent\":{\"balance\":1}}", "at 'balance': a primitive is absent");
        assertRefused(Account.class, "{\"balance\":1,\"parent\":{}}", "at 'parent.balance': a primitive is absent");
        assertThat(codec.<Account>stored(Account.class).read("{}").balance).isZero();
    }

    @Test
    void readsOrdinaryScalarsUnchanged() {
        Reading reading = read(Reading.class, """
                {"level":-128,"value":0.0,"ratio":0.1,"grade":"7","offset":"2030-01-01T00:00:00+02:00",
                 "doubles":[1,2.5],"bytes":"AQI=","patterned":"2030-01-02T03:04"}""");

        assertThat(reading.level()).isEqualTo((byte) -128);
        assertThat(reading.value()).isZero();
        assertThat(reading.ratio()).isEqualTo(0.1f);
        assertThat(reading.grade()).isEqualTo('7');
        assertThat(reading.offset()).hasToString("2030-01-01T00:00+02:00");
        assertThat(reading.doubles()).containsExactly(1, 2.5);
        assertThat(reading.bytes()).containsExactly(1, 2);
        assertThat(reading.patterned()).isEqualTo("2030-01-02");
    }

    @Test
    void refusesValuesPastTheLimitsOfSizeAndNesting() {
        assertRefused(Order.class, " ".repeat(PayloadReader.MAX_BYTES + 1), "the limit is 16777216");
        assertRefused(Order.class, "{\"amount\":1,\"x\":" + "[".repeat(100_000), "nesting depth");
    }

    @Test
    void keepsTheApplicationsNaming() {
        JsonCodec snake = new JsonCodec(JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .build());
        byte[] json = snake.write(new Order("a", 1), List.of());

        assertThat(json).asString(UTF_8).isEqualTo("{\"order_id\":\"a\",\"amount\":1}");
        assertThat(snake.payloadReader(Order.class).read(json)).isEqualTo(new Order("a", 1));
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

    @Test
    void refusesEpochMillisecondsThatWouldBeReadAsSeconds() {
        record Event(Instant time) {}
        JsonCodec millis = new JsonCodec(JsonMapper.builder()
                .disable(DateTimeFeature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS)
                .build());
        Event event = new Event(Instant.parse("2010-12-01T08:26:00Z"));

        assertRefused(Event.class, "{\"time\":1291191960000}", "epoch milliseconds");
        assertRefused(Event.class, "{\"time\":\"1291191960000\"}", "epoch milliseconds");
        assertThat(read(Event.class, "{\"time\":1291191960}")).isEqualTo(event);
        assertThat(millis.payloadReader(Event.class).read("{\"time\":1291191960000}".getBytes(UTF_8)))
                .isEqualTo(event);
    }
}
