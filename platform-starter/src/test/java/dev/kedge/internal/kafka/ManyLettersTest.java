package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Letter;
import dev.kedge.TopologyOperations;
import dev.kedge.internal.assembly.TopologyLifecycle;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.spi.WaitingLetters;
import dev.kedge.testbed.KafkaBroker;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs how long each operation takes on as many letters as the property {@code letters} says. */
@Tag("slow")
class ManyLettersTest extends OnABroker {

    private static final Logger LOG = LoggerFactory.getLogger(ManyLettersTest.class);
    private static final long LETTERS = Long.getLong("letters", 20_000);
    private static final String OFFSET = "kafka_dlt-original-offset";

    private static <T> T timed(String what, Supplier<T> operation) {
        long start = System.nanoTime();
        T result = operation.get();
        LOG.warn("{} of {} letters took {} ms", what, LETTERS, (System.nanoTime() - start) / 1_000_000);
        return result;
    }

    /** Copies of a real letter, with its stack trace, compressed as Kedge does. */
    private void multiply(ConsumerRecord<byte[], byte[]> real) {
        try (Producer<byte[], byte[]> producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        KafkaBroker.shared().bootstrapServers(),
                        "compression.type",
                        "gzip",
                        "batch.size",
                        64 << 10,
                        "linger.ms",
                        20),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
            for (long i = 1; i < LETTERS; i++) {
                ProducerRecord<byte[], byte[]> letter = new ProducerRecord<>(
                        app.dlt,
                        (int) (i % 4),
                        (byte[]) null,
                        ("order " + i).getBytes(UTF_8),
                        List.of(real.headers().toArray()));
                letter.headers()
                        .remove(OFFSET)
                        .add(OFFSET, ByteBuffer.allocate(8).putLong(i).array());
                var unused = producer.send(letter);
            }
        }
    }

    /** One in ten of each partition. */
    private static Predicate<Letter> tenth(int which) {
        return letter -> letter.origin().offset() / 4 % 10 == which;
    }

    @Test
    void everyOperationGivesTheExactNumber() {
        app.partitions(1).topics.create(app.dlt, 4);
        app.send(0, "order 0");
        Replica failing = app.start(Probe.rejecting(value -> true), Probe.BEANS);
        app.awaitNoLag();
        failing.close();
        multiply(app.topics.read(app.dlt).get(0));
        Replica replica = app.start(Probe.BEANS);
        TopologyOperations operations = replica.operations();
        WaitingLetters waiting = replica.context().getBean(WaitingLetters.class);

        assertThat(timed(
                        "The first count",
                        () -> eventually()
                                .atMost(Duration.ofMinutes(10))
                                .until(() -> waiting.counts().get("in"), count -> count != null)))
                .isEqualTo(LETTERS);
        assertThat(timed("A discarding of a tenth", () -> operations.discardDeadLetters("in", tenth(3))))
                .isEqualTo(LETTERS / 10);
        timed(
                "The next count",
                () -> eventually().until(() -> waiting.counts().get("in"), Long.valueOf(LETTERS / 10 * 9)::equals));
        assertThat(timed("A page", () -> waiting.page("in", null, letter -> true, 50, 10_000))
                        .letters())
                .hasSize(50);
        // So that the probe keeps none of what is replayed.
        replica.context().getBean(TopologyLifecycle.class).stop();
        assertThat(timed("A replay of a tenth", () -> operations.replayDeadLetters("in", tenth(7))))
                .isEqualTo(LETTERS / 10);
        try (Stream<Letter> letters = operations.deadLetters("in")) {
            assertThat(timed("A listing", letters::count)).isEqualTo(LETTERS / 10 * 8);
        }
        assertThat(timed("A replay of the rest", () -> operations.replayDeadLetters("in")))
                .isEqualTo(LETTERS / 10 * 8);
        assertThat(app.topics.endOffsets(app.group + "-replay")).containsEntry(0, LETTERS / 10 * 9);
    }
}
