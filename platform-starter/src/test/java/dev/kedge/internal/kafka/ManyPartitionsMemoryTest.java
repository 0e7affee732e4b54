package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.internal.spi.BrokerStatus;
import dev.kedge.testbed.ChildJvm;
import dev.kedge.testbed.KafkaBroker;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;

/** G9 for a backlog that is spread over many partitions. It is not compressed, so what Kafka's client keeps counts. */
@Tag("slow")
class ManyPartitionsMemoryTest {

    private static final int HEAP_MB = 256;
    private static final int RECORDS = 159_000;
    private static final int RECORD_BYTES = 2_000;

    /** Counts the records that come in their partition's order. */
    @Bolt("sink")
    static class Sink {
        static final CompletableFuture<Void> OPEN = new CompletableFuture<>();
        static final AtomicInteger IN_ORDER = new AtomicInteger();
        private final int[] next = new int[1_000];

        @Input(from = "in")
        void take(byte[] value) {
            OPEN.join();
            ByteBuffer fields = ByteBuffer.wrap(value);
            if (next[fields.getInt()]++ == fields.getInt()) {
                IN_ORDER.incrementAndGet();
            }
        }
    }

    /** Blocks its sink until a hundred partitions are paused and some seconds more, and then reads the whole backlog. */
    static final class Child {
        private Child() {}

        public static void main(String[] properties) {
            try (ConfigurableApplicationContext context =
                    App.contextOf(List.of(properties), new Probe(), MemoryTest.ByteSpout.class, Sink.class)) {
                BrokerStatus status = context.getBean(BrokerStatus.class);
                eventually()
                        .until(() -> status.partitions().stream()
                                        .filter(BrokerStatus.Partition::paused)
                                        .count()
                                >= 100);
                eventually().during(Duration.ofSeconds(5)).until(() -> Sink.IN_ORDER.get() == 0);
                System.out.println("used " + MemoryTest.usedMegabytes());
                Sink.OPEN.complete(null);
                eventually().until(() -> Sink.IN_ORDER.get() == RECORDS);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"150, consumer", "1000, classic"})
    void aBacklogThatIsLargerThanTheHeapFitsBehindABlockedSink(
            int partitions, String protocol, @TempDir Path directory) {
        try (KafkaBroker broker = KafkaBroker.builder().start();
                App app = new App(broker)) {
            app.partitions(partitions);
            fill(broker, app.in, partitions);

            try (ChildJvm child = ChildJvm.startMain(
                    directory.resolve("child.log"),
                    MemoryTest.jvmOptions(HEAP_MB),
                    Child.class,
                    List.of(
                            "kedge.name=" + app.name,
                            "in=" + app.in,
                            "spring.kafka.bootstrap-servers=" + broker.bootstrapServers(),
                            "spring.kafka.consumer.properties.group.protocol=" + protocol))) {
                assertThat(child.awaitExit(Duration.ofMinutes(4)))
                        .as(child::log)
                        .isZero();
                Matcher used = Pattern.compile("used (\\d+)").matcher(child.log());
                assertThat(used.find()).isTrue();
                System.out.println(used.group() + " MB at " + partitions + " partitions");
                assertThat(Long.parseLong(used.group(1))).isLessThan(HEAP_MB / 2);
            }
        }
    }

    private static void fill(KafkaBroker broker, String topic, int partitions) {
        int each = RECORDS / partitions;
        Map<String, Object> config = Map.of(
                "bootstrap.servers",
                broker.bootstrapServers(),
                "batch.size",
                128 << 10,
                "delivery.timeout.ms",
                600_000,
                "max.in.flight.requests.per.connection",
                1);
        try (Producer<byte[], byte[]> producer =
                new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
            IntStream.range(0, RECORDS)
                    .mapToObj(i -> producer.send(new ProducerRecord<>(
                            topic,
                            i / each,
                            null,
                            ByteBuffer.allocate(RECORD_BYTES)
                                    .putInt(i / each)
                                    .putInt(i % each)
                                    .array())))
                    .toList()
                    .forEach(AdminCalls::await);
        }
    }
}
