package dev.kedge.internal.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.kedge.internal.codec.UndecodableException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.json.JsonMapper;

class RecordJsonTest {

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
            boolean[] flags,
            Date legacy,
            List<Long> list,
            @JsonFormat(pattern = "yyyy-MM-dd'T'HH:mm") LocalDate patterned) {}

    private final List<String> warnings = new ArrayList<>();
    private RecordJson records =
            recordsOf(JsonMapper.builder().enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));

    private static RecordJson recordsOf(JsonMapper.Builder mapper) {
        return new RecordJson(mapper.build(), feature -> false, false);
    }

    private <T> T read(Class<T> type, String json) {
        return records.<T>reader(type, warnings::add).read(json.getBytes(UTF_8));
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
            {"orderId":"a","amount":10,"orderId":"a"}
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
            ''                                | No content
            """)
    void refusesAnOrderThatWouldBeReadAsAnother(String json, String cause) {
        assertRefused(Order.class, json, cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            count   | 2147483648
            count   | 2147483648.0
            level   | 200
            level   | "200"
            value   | 1e999
            value   | "1e999"
            value   | 1e-999
            value   | 9007199254740993
            ratio   | 1e39
            ratio   | 16777217
            valid   | 2
            day     | "SOMEDAY"
            date    | "2030-01-01T23:00:00Z"
            date    | "2030-02-30"
            local   | "2030-01-01T23:00:00Z"
            time    | 1e99
            time    | 99999999999999999
            longs   | [1.5]
            longs   | [null]
            doubles | [1e999]
            bytes   | [200]
            list    | [1.5]
            level   | 200.0
            day     | 7
            grade   | 7
            date    | "2030-01-01T00:00:00.001"
            date    | "2030-01-01 08:00:00"
            date    | 20300131
            local   | "2030-01-01 23:00:00Z"
            time    | 1893456000000.0
            time    | -1893456000000
            offset  | "1893456000000.0"
            legacy  | 1893456000000000
            flags   | [1,2]
            """)
    void refusesAScalarThatWouldChangeAndNamesItsField(String field, String value) {
        assertRefused(Reading.class, "{\"" + field + "\":" + value + "}", "at '" + field);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            count  | ""                             | null
            valid  | 1                              | true
            valid  | 0                              | false
            flags  | [0,1]                          | [false,true]
            grade  | 65                             | "A"
            longs  | [1.0,2e3]                      | [1,2000]
            date   | "2030-01-31T00:00:00"          | "2030-01-31"
            date   | "2030-01-31T00:00:00.000Z"     | "2030-01-31"
            date   | "2030-01-31 00:00:00"          | "2030-01-31"
            date   | 2932896                        | "9999-12-31"
            local  | "2010-12-01 08:26:00.5"        | "2010-12-01T08:26:00.5"
            time   | "2010-12-01 08:26:00Z"         | "2010-12-01T08:26:00Z"
            time   | "2010-12-01 10:26:00+02"       | "2010-12-01T08:26:00Z"
            offset | "2010-12-01 10:26:00+02:00"    | "2010-12-01T10:26:00+02:00"
            time   | 1291191960.5                   | "2010-12-01T08:26:00.500Z"
            time   | 253402300799.0                 | "9999-12-31T23:59:59Z"
            time   | 31556889864403199.999999999    | "+1000000000-12-31T23:59:59.999999999Z"
            """)
    void readsAnotherNotationOfTheSameValue(String field, String written, String usual) {
        assertThat(read(Reading.class, "{\"" + field + "\":" + written + "}"))
                .usingRecursiveComparison()
                .isEqualTo(read(Reading.class, "{\"" + field + "\":" + usual + "}"));
        assertThat(warnings).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "2030-01-01T00:00:00" | has no offset
            "2030-01-01 00:00:00" | has no offset
            1893456000000.0       | epoch milliseconds
            1893456000000000      | epoch microseconds
            1893456000000000000   | epoch nanoseconds
            """)
    void namesWhatIsWrongWithATime(String written, String cause) {
        assertRefused(Reading.class, "{\"time\":" + written + "}", cause);
    }

    static class Account {
        public long balance;
        public boolean closed;
        public int retries = 3;
    }

    @Test
    void aBeanKeepsItsOwnValueOfAnAbsentPrimitive() {
        assertThat(read(Account.class, "{\"balance\":5}"))
                .extracting("balance", "closed", "retries")
                .containsExactly(5L, false, 3);
    }

    @Test
    void aNumberForAnEnumIsAPositionWhichDrawsAWarning() {
        assertThat(read(Reading.class, "{\"day\":\"TUESDAY\"}").day()).isEqualTo(DayOfWeek.TUESDAY);
        assertThat(warnings).isEmpty();

        assertThat(read(Reading.class, "{\"day\":1}").day()).isEqualTo(DayOfWeek.TUESDAY);
        assertThat(warnings).singleElement().asString().contains("DayOfWeek", "position from 0");
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
    @JsonSubTypes(@JsonSubTypes.Type(value = Opened.class, name = "opened"))
    interface Event {}

    record Opened(String type, Long id) implements Event {}

    @Test
    void aTypeIdAndAFieldOfOneNameAreReadAsTheMapperWritesThem() {
        PayloadReader<Event> reader = records.reader(Event.class, warnings::add);
        for (Opened event : List.of(new Opened("opened", 1L), new Opened("OPENED", 2L))) {
            byte[] json = JsonMapper.shared().writeValueAsBytes(event);

            assertThat(json).asString(UTF_8).containsPattern("\"type\".*\"type\"");
            assertThat(reader.read(json)).isEqualTo(event);
        }
        assertThatExceptionOfType(UndecodableException.class)
                .isThrownBy(() -> reader.read("{\"type\":\"opened\",\"id\":1,\"id\":2}".getBytes(UTF_8)))
                .withMessageContaining("'id' has two different values");
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    record Invoice(@JsonAlias("no") String number, Long id) {}

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"schema":{"id":1},"payload":{"id":41}} | Kafka Connect envelope
            {"Number":"n1"}                         | another case
            {"colour":"red"}                        | Check that the topic
            """)
    void aRecordWithNoneOfTheFieldsDrawsOneWarningEvenAmongGoodOnes(String json, String remedy) {
        PayloadReader<Invoice> reader = records.reader(Invoice.class, warnings::add);
        for (String good : List.of("{\"id\":1}", "{\"x\":[{}],\"no\":\"n\"}", "{\"number\":null}", "{}")) {
            reader.read(good.getBytes(UTF_8));
        }
        assertThat(warnings).isEmpty();

        reader.read(json.getBytes(UTF_8));
        assertThat(reader.read(json.getBytes(UTF_8))).isEqualTo(new Invoice(null, null));

        assertThat(warnings).singleElement().asString().contains("none of its fields [id, no, number]", remedy);
    }

    @Test
    void aRefusalOfSuchARecordSaysSoToo() {
        assertRefused(Order.class, "{\"schema\":{},\"payload\":{\"amount\":1}}", "Kafka Connect envelope");
    }

    static class Open {
        public String id;

        @JsonAnySetter
        void put(String name, Object value) {}
    }

    static class Flat {
        @JsonUnwrapped
        public Account account;
    }

    @Test
    void namesThatAreReadInOtherWaysDrawNoWarning() {
        read(Open.class, "{\"a\":1,\"b\":2}");
        read(Flat.class, "{\"balance\":1}");
        read(Map.class, "{\"a\":1}");
        records = recordsOf(JsonMapper.builder().enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES));

        assertThat(read(Invoice.class, "{\"Number\":\"n1\"}").number()).isEqualTo("n1");
        assertThat(warnings).isEmpty();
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
    void refusesEpochMillisecondsThatWouldBeReadAsSeconds() {
        record Timed(Instant time) {}
        Timed event = new Timed(Instant.parse("2010-12-01T08:26:00Z"));

        assertRefused(Timed.class, "{\"time\":1291191960000}", "epoch milliseconds");
        assertRefused(Timed.class, "{\"time\":\"1291191960000\"}", "epoch milliseconds");
        assertThat(read(Timed.class, "{\"time\":1291191960}")).isEqualTo(event);

        records = recordsOf(JsonMapper.builder().disable(DateTimeFeature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS));
        assertRefused(Timed.class, "{\"time\":1291191960000000}", "epoch microseconds");
        assertThat(read(Timed.class, "{\"time\":1291191960000}")).isEqualTo(event);
    }
}
