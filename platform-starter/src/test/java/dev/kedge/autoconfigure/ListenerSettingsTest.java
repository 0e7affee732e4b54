package dev.kedge.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.kedge.InvalidTopologyException;
import dev.kedge.NonRetryableException;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.engine.RetryRules;
import dev.kedge.internal.kafka.Clients;
import dev.kedge.internal.kafka.Codecs;
import dev.kedge.internal.kafka.ListenerSettings;
import dev.kedge.internal.kafka.consumer.RecordDecoder;
import dev.kedge.internal.kafka.consumer.RecordReader;
import dev.kedge.internal.spi.Warnings;
import jakarta.validation.Valid;
import java.lang.reflect.Type;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.BytesDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.support.converter.JacksonJsonMessageConverter;
import org.springframework.kafka.support.converter.MessagingMessageConverter;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import tools.jackson.databind.json.JsonMapper;

/** How a spout decodes under the application's properties and beans. */
@SuppressWarnings("unused") // Only the parameters of the methods are read.
class ListenerSettingsTest {

    private static final String FOLLOW = "kedge.kafka.follow-listener-settings=";

    record Order(String id, long amount, DayOfWeek day, OffsetDateTime time) {}

    interface Shape {}

    private final Map<String, Object> consumer = new HashMap<>(
            Map.of("key.deserializer", StringDeserializer.class, "value.deserializer", StringDeserializer.class));

    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(JacksonAutoConfiguration.class))
            .withUserConfiguration(ReadingConfiguration.class, Warnings.class);

    void bare(Object value) {}

    void optional(Optional<String> value) {}

    void valid(@Valid Order value) {}

    private static RecordReader.Takes takes(String method, @Nullable Type key, Type value) {
        MethodParameter payload = new MethodParameter(
                BeanUtils.findDeclaredMethodWithMinimalParameters(ListenerSettingsTest.class, method), 0);
        return new RecordReader.Takes(key, value, false, null, null, "Orders#read", payload, List.of());
    }

    private Codecs codecs(ApplicationContext context) {
        return new Codecs(
                new Clients(
                        new DefaultKafkaConsumerFactory<>(consumer),
                        new DefaultKafkaProducerFactory<>(Map.of()),
                        Map.of(),
                        false,
                        "shop"),
                new JsonCodec(JsonMapper.shared()),
                context.getBean(ListenerSettings.class),
                BeanUtils::instantiateClass);
    }

    private static RetryRules noOutages() {
        return new RetryRules(1, Duration.ZERO, Duration.ZERO, null, failure -> RetryRules.Kind.ORDINARY);
    }

    private RecordReader reader(ApplicationContext context, RecordReader.Takes takes) {
        return new RecordReader(takes, (call, argument) -> null, codecs(context), noOutages(), new LongAdder());
    }

    private Object value(ApplicationContext context, RecordReader.Takes takes, byte[] data) {
        return new RecordDecoder(takes, codecs(context), noOutages())
                .value(new ConsumerRecord<>("in", 0, 0, null, data), new RecordHeaders());
    }

    private Object value(ApplicationContext context, Type type, String text) {
        return value(context, takes("bare", null, type), text.getBytes(UTF_8));
    }

    private Object key(ApplicationContext context, Type type, byte[] data) {
        return new RecordDecoder(takes("bare", type, String.class), codecs(context), noOutages())
                .key(new ConsumerRecord<>("in", 0, 0, data, null), new RecordHeaders());
    }

    private String outcome(ApplicationContext context, String json) {
        try {
            return value(context, Order.class, json).toString();
        } catch (NonRetryableException e) {
            return "refused";
        }
    }

    private static List<String> warnings(ApplicationContext context) {
        return context.getBean(Warnings.class).troubles();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            deserialization.accept-float-as-int=true             | {"amount":10.5}         | amount=10,
            deserialization.FAIL_ON_NULL_FOR_PRIMITIVES=false    | {"id":"a"}              | amount=0,
            deserialization.fail-on-trailing-tokens=false        | {"amount":1} {}         | amount=1,
            read.strict-duplicate-detection=false                | {"amount":1,"amount":2} | amount=2,
            datatype.enum.fail-on-numbers-for-enums=false        | {"amount":1,"day":1}    | TUESDAY
            datatype.enum.fail-on-numbers-for-enums=true         | {"amount":1,"day":1}    | refused
            read.strict-duplicate-detection=true                 | {"amount":1,"amount":1} | refused
            """)
    void aSettingThatChangesNothingWhichTheFirstReleaseReadWins(String setting, String json, String outcome) {
        application.withPropertyValues("spring.jackson." + setting).run(context -> {
            assertThat(outcome(context, json)).contains(outcome);
            assertThat(warnings(context)).isEmpty();
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            deserialization.fail-on-unknown-properties=true | {"amount":1,"x":1} | amount=1,  | refused
            deserialization.accept-float-as-int=false       | {"amount":10.0}    | amount=10, | refused
            datatype.datetime.adjust-dates-to-context-time-zone=true | {"amount":1,"time":"2030-01-01T02:00+02:00"} | 02:00+02:00 | 00:00Z
            """)
    void anyOtherIsPassedOverWithAWarningUntilTheApplicationChooses(
            String setting, String json, String unfollowed, String followed) {
        ApplicationContextRunner strict = application.withPropertyValues("spring.jackson." + setting);
        strict.run(context -> {
            assertThat(outcome(context, json)).contains(unfollowed);
            assertThat(warnings(context))
                    .singleElement()
                    .asString()
                    .contains(setting.substring(setting.lastIndexOf('.') + 1), "follow-listener-settings");
        });
        Map.of(true, followed, false, unfollowed)
                .forEach((choice, outcome) -> strict.withPropertyValues(FOLLOW + choice)
                        .run(context -> {
                            assertThat(outcome(context, json)).contains(outcome);
                            assertThat(warnings(context)).isEmpty();
                        }));
    }

    static class CsvConverter extends MessagingMessageConverter {
        @Override
        protected Object extractAndConvertValue(ConsumerRecord<?, ?> record, Type type) {
            String[] columns = ((String) record.value()).split(",", -1);
            return new Order(columns[0], Long.parseLong(columns[1]), null, null);
        }
    }

    static class UnwrappingConverter extends JacksonJsonMessageConverter {
        @Override
        protected Object extractAndConvertValue(ConsumerRecord<?, ?> record, Type type) {
            return getJsonMapper()
                    .treeToValue(
                            getJsonMapper().readTree((String) record.value()).get("payload"), Order.class);
        }
    }

    @Test
    void aConverterOfTheApplicationsOwnIsCalledIfItIsFollowed() {
        application
                .withBean(CsvConverter.class)
                .withPropertyValues(FOLLOW + true)
                .run(context -> {
                    assertThat(outcome(context, "a,5")).contains("id=a, amount=5");
                    assertThat(outcome(context, "a,five")).isEqualTo("refused");
                });
        application
                .withBean(UnwrappingConverter.class)
                .withPropertyValues(FOLLOW + true)
                .run(context -> assertThat(outcome(context, "{\"payload\":{\"amount\":5}}"))
                        .contains("amount=5"));
        application
                .withBean(CsvConverter.class)
                .run(context -> assertThat(outcome(context, "{\"amount\":5}")).contains("amount=5"));
    }

    @Test
    void whatADeserializerLeavesAsTextOrBytesIsReadByItsType() {
        application.run(context -> {
            consumer.put("value.deserializer", ErrorHandlingDeserializer.class);
            for (Class<?> delegate : List.of(StringDeserializer.class, BytesDeserializer.class)) {
                consumer.put(ErrorHandlingDeserializer.VALUE_DESERIALIZER_CLASS, delegate);

                assertThat(outcome(context, "{\"id\":\"Zoë\",\"amount\":5}")).contains("id=Zoë, amount=5");
                assertThat(outcome(context, "{\"amount\":5.5}")).isEqualTo("refused");
                assertThat(value(context, takes("bare", null, byte[].class), new byte[] {-1}))
                        .isEqualTo(new byte[] {-1});
            }
        });
    }

    public static class OptionalDeserializer implements Deserializer<Optional<String>> {
        @Override
        public Optional<String> deserialize(String topic, byte[] data) {
            return Optional.empty();
        }
    }

    @Test
    void aDeserializerMayMakeTheOptionalItself() {
        consumer.put("value.deserializer", OptionalDeserializer.class);

        application.run(context -> assertThat(value(context, takes("optional", null, String.class), new byte[1]))
                .isEqualTo(Optional.empty()));
    }

    @Test
    void aPlainValueIsReadWithOrWithoutQuotes() {
        UUID id = new UUID(1, 2);
        application.run(context -> {
            assertThat(value(context, UUID.class, id.toString())).isEqualTo(id);
            assertThat(value(context, UUID.class, '"' + id.toString() + '"')).isEqualTo(id);
            assertThat(value(context, DayOfWeek.class, "MONDAY")).isEqualTo(DayOfWeek.MONDAY);
            assertThat(value(context, Instant.class, "1970-01-01T00:00:00Z")).isEqualTo(Instant.EPOCH);
            assertThat(value(context, Long.class, "007")).isEqualTo(7L);
            assertThat(value(context, Boolean.class, "True")).isEqualTo(true);
            for (String text : List.of("10.5", "", "null")) {
                assertThatExceptionOfType(NonRetryableException.class)
                        .isThrownBy(() -> value(context, Long.class, text));
            }
            for (String text : List.of("a", "\"a\"")) {
                assertThat(value(context, takes("optional", null, String.class), text.getBytes(UTF_8)))
                        .isEqualTo("a");
            }
            assertThat(value(context, String.class, "\"a\"")).isEqualTo("\"a\"");
        });
    }

    @Test
    void aBinaryKeyIsRefusedUntilItsDeserializerIsNamed() {
        byte[] binary = new IntegerSerializer().serialize("in", 55);
        application.run(context -> {
            assertThat(key(context, Integer.class, "55".getBytes(UTF_8))).isEqualTo(55);
            for (Class<?> type : List.of(Integer.class, Long.class, Character.class, Instant.class, Order.class)) {
                assertThatExceptionOfType(NonRetryableException.class)
                        .isThrownBy(() -> key(context, type, binary))
                        .withMessageContaining("keyDeserializer");
            }

            consumer.put("key.deserializer", IntegerDeserializer.class);
            assertThat(key(context, Integer.class, binary)).isEqualTo(55);
            assertThat(key(context, Long.class, binary)).isEqualTo(55L);
        });
    }

    @Test
    void aTypeThatNothingCouldBuildIsRefusedAndAConverterThatMightIsNamed() {
        Type shapes =
                ResolvableType.forClassWithGenerics(List.class, Shape.class).getType();
        application.run(context -> {
            for (Type type : List.of(Shape.class, shapes)) {
                assertThatExceptionOfType(InvalidTopologyException.class)
                        .isThrownBy(reader(context, takes("bare", null, type))::checked)
                        .withMessageContainingAll("Orders#read", "valueDeserializer", "Shape");
            }
            for (Type type : List.of(Order.class, UUID.class, Long.class, Map.class, Object.class)) {
                reader(context, takes("bare", type, type)).checked();
            }
        });
        application
                .withBean(CsvConverter.class)
                .run(context -> assertThatExceptionOfType(InvalidTopologyException.class)
                        .isThrownBy(reader(context, takes("bare", null, Shape.class))::checked)
                        .withMessageContaining("follow-listener-settings=true"));
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void whatDoesNotApplyIsSaidOnce(CapturedOutput log) {
        application
                .withBean("retries", DefaultErrorHandler.class, DefaultErrorHandler::new)
                .withBean("filter", RecordFilterStrategy.class, () -> record -> false)
                .run(context -> {
                    reader(context, takes("valid", null, Order.class));
                    reader(context, takes("valid", null, Order.class));

                    assertThat(log).containsOnlyOnce("The beans [retries, filter] apply to @KafkaListener");
                    assertThat(warnings(context)).singleElement().asString().contains("nothing validates");
                });
    }
}
