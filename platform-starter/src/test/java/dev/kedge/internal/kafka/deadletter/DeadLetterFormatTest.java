package dev.kedge.internal.kafka.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.kafka.deadletter.DeadLetterFormat.Detail;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.support.KafkaHeaders;

class DeadLetterFormatTest {

    /** Version 1. Binary values are in hexadecimal. */
    private static final List<String> GOLDEN = List.of(
            "tenant=acme",
            "kafka_dlt-exception-fqcn=org.springframework.kafka.listener.ListenerExecutionFailedException",
            "kafka_dlt-original-topic=orders",
            "kafka_dlt-original-partition=0x00000003",
            "kafka_dlt-original-offset=0x000000000000002a",
            "kafka_dlt-original-timestamp=0x0000012ca1093dc0",
            "kafka_dlt-original-timestamp-type=CreateTime",
            "kafka_dlt-original-consumer-group=shop.orders",
            "kafka_dlt-exception-cause-fqcn=dev.kedge.NonRetryableException",
            "kafka_dlt-exception-message='etl' failed; The amount is zero",
            "kedge-component=etl",
            "kedge-dlt-version=1");

    private static final Failure FAILURE = failure(new NonRetryableException("The amount is zero"));

    private static Failure failure(Throwable cause) {
        return new Failure("etl", 0, null, 1, Failure.Reason.EXCEPTION, cause);
    }

    private static ConsumerRecord<byte[], byte[]> record(String topic, int partition, long offset, Headers headers) {
        return new ConsumerRecord<>(
                topic,
                partition,
                offset,
                0x12ca1093dc0L,
                TimestampType.CREATE_TIME,
                -1,
                1,
                null,
                new byte[1],
                headers,
                Optional.empty());
    }

    private static ConsumerRecord<byte[], byte[]> order() {
        return record("orders", 3, 42, new RecordHeaders().add("tenant", "acme".getBytes(UTF_8)));
    }

    private static List<String> lines(Headers headers) {
        return Arrays.stream(headers.toArray())
                .map(header -> header.key() + "="
                        + (header.value()[0] == 0
                                ? "0x" + HexFormat.of().formatHex(header.value())
                                : new String(header.value(), UTF_8)))
                .toList();
    }

    private static Headers parse(List<String> lines) {
        Headers headers = new RecordHeaders();
        for (String line : lines) {
            String[] parts = line.split("=", 2);
            headers.add(
                    parts[0],
                    parts[1].startsWith("0x")
                            ? HexFormat.of().parseHex(parts[1].substring(2))
                            : parts[1].getBytes(UTF_8));
        }
        return headers;
    }

    private static ConsumerRecord<byte[], byte[]> replayed(Headers letter) {
        return DeadLetterFormat.original(
                record("shop.orders-replay", 0, 0, DeadLetterFormat.replayHeaders(record("orders-dlt", 1, 7, letter))));
    }

    @Test
    void aLetterHasTheHeadersOfVersionOne() {
        assertThat(lines(DeadLetterFormat.headersFor(order(), "shop.orders", FAILURE, Detail.BRIEF)))
                .isEqualTo(GOLDEN);
    }

    @Test
    void aLetterOfVersionOneIsReplayedAsTheRecordThatItWas() {
        ConsumerRecord<byte[], byte[]> original = replayed(parse(GOLDEN));

        assertThat(original)
                .usingRecursiveComparison()
                .ignoringFields("firstFailure")
                .isEqualTo(order());
    }

    @Test
    void theLetterOfARecordThatFailsAgainSaysWhenTheFirstWasWritten() {
        Headers second = DeadLetterFormat.headersFor(replayed(parse(GOLDEN)), "shop.orders", FAILURE, Detail.BRIEF);

        assertThat(lines(second)).containsAll(GOLDEN).contains("kedge-first-failure=0x0000012ca1093dc0");
    }

    @Test
    void aRecordThatWasADeadLetterAlreadyKeepsItsEarlierOriginThroughAReplay() {
        ConsumerRecord<byte[], byte[]> source = record("review", 0, 5, parse(GOLDEN));

        ConsumerRecord<byte[], byte[]> original =
                replayed(DeadLetterFormat.headersFor(source, "g", FAILURE, Detail.FULL));

        assertThat(original.topic() + "@" + original.offset()).isEqualTo("review@5");
        assertThat(lines(original.headers()))
                .isEqualTo(GOLDEN.stream()
                        .filter(line -> line.matches("tenant.*|.*-original-.*"))
                        .toList());
    }

    @Test
    void aLetterWithoutAnOriginIsKnownByItsPlaceInTheDeadLetterTopic() {
        ConsumerRecord<byte[], byte[]> original = replayed(new RecordHeaders());

        assertThat(original.topic() + "-" + original.partition() + "@" + original.offset())
                .isEqualTo("orders-dlt-1@7");
    }

    @Test
    void aLetterOfALaterVersionIsRefused() {
        assertThatThrownBy(() -> replayed(parse(List.of("kedge-dlt-version=2"))))
                .hasMessage("The dead letter at orders-dlt-1@7 was written by a later release of Kedge");
    }

    @Test
    void theMessageAndTheStackTraceAreBoundedAndAnErrorIsNamed() {
        Headers headers = DeadLetterFormat.headersFor(
                order(), "g", failure(new AssertionError("x".repeat(1 << 20))), Detail.FULL);

        assertThat(new String(
                        headers.lastHeader(KafkaHeaders.DLT_EXCEPTION_STACKTRACE)
                                .value(),
                        UTF_8))
                .hasSize(8192)
                .contains("Caused by: java.lang.AssertionError: xxx");
        assertThat(new String(
                        headers.lastHeader(KafkaHeaders.DLT_EXCEPTION_MESSAGE).value(), UTF_8))
                .hasSize(1024);
        assertThat(lines(headers)).contains("kafka_dlt-exception-cause-fqcn=java.lang.AssertionError");
    }

    @Test
    void aLetterWithNoSourceRecordHasItsIdInPlaceOfAnOrigin() {
        assertThat(lines(DeadLetterFormat.headersFor("pane-1", FAILURE, Detail.ORIGIN_ONLY)))
                .containsExactly("kedge-component=etl", "kedge-dlt-version=1", "kedge-id=pane-1");
    }
}
