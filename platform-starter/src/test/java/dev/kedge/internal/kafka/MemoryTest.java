package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.internal.spi.BrokerStatus;
import dev.kedge.testbed.ChildJvm;
import dev.kedge.testbed.KafkaBroker;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** G9, in a JVM of its own. */
@Tag("slow")
class MemoryTest extends OnABroker {

    private static final int HEAP_MB = 256;
    private static final int RECORDS = 10 * HEAP_MB;
    private static final int PARTITIONS = 16;

    @Spout(name = "in", topics = "${in}")
    static class ByteSpout {
        @Read
        byte[] read(byte[] value) {
            return value;
        }
    }

    @Bolt("sink")
    static class BlockedBolt {
        private final Probe probe;

        BlockedBolt(Probe probe) {
            this.probe = probe;
        }

        @Input(from = "in")
        void take(byte[] value) {
            probe.action.accept("");
        }
    }

    /** Blocks its sink until all partitions are paused and some seconds more, then reads the whole backlog. */
    static final class Child {
        private Child() {}

        public static void main(String[] properties) {
            CompletableFuture<Void> blocked = new CompletableFuture<>();
            AtomicInteger taken = new AtomicInteger();
            Probe probe = new Probe();
            probe.action = value -> {
                blocked.join();
                taken.incrementAndGet();
            };
            try (ConfigurableApplicationContext context =
                    App.contextOf(List.of(properties), probe, ByteSpout.class, BlockedBolt.class)) {
                BrokerStatus status = context.getBean(BrokerStatus.class);
                eventually()
                        .until(() -> status.partitions().stream()
                                        .filter(BrokerStatus.Partition::paused)
                                        .count()
                                == PARTITIONS);
                long first = usedMegabytes();
                eventually().during(Duration.ofSeconds(2)).until(() -> taken.get() == 0);
                System.out.println("used " + first + " then " + usedMegabytes());
                blocked.complete(null);
                eventually().atMost(Duration.ofMinutes(4)).until(() -> taken.get() >= RECORDS);
                System.out.println("took " + taken);
            }
        }
    }

    @Test
    void aBacklogOfTenTimesTheHeapInLargeRecordsThatCompressWellFitsBehindABlockedSink(@TempDir Path directory) {
        String servers = KafkaBroker.shared().bootstrapServers();
        app.partitions(PARTITIONS);
        Map<String, Object> config = Map.of(
                "bootstrap.servers",
                servers,
                "compression.type",
                "snappy",
                "max.request.size",
                2 << 20,
                "max.in.flight.requests.per.connection",
                1);
        try (Producer<byte[], byte[]> producer =
                new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
            byte[] megabyte = new byte[1 << 20];
            IntStream.range(0, RECORDS)
                    .mapToObj(i -> producer.send(new ProducerRecord<>(app.in, i % PARTITIONS, null, megabyte)))
                    .toList()
                    .forEach(AdminCalls::await);
        }

        try (ChildJvm child = ChildJvm.startMain(
                directory.resolve("child.log"),
                jvmOptions(HEAP_MB),
                Child.class,
                List.of("kedge.name=" + app.name, "in=" + app.in, "spring.kafka.bootstrap-servers=" + servers))) {
            assertThat(child.awaitExit(Duration.ofMinutes(6))).as(child::log).isZero();

            Matcher used = Pattern.compile("used (\\d+) then (\\d+)").matcher(child.log());
            assertThat(used.find()).isTrue();
            System.out.println(used.group());
            assertThat(Long.parseLong(used.group(2)))
                    .isLessThan(HEAP_MB / 2)
                    .isLessThan(Long.parseLong(used.group(1)) + 16);
            assertThat(child.log()).contains("took " + RECORDS);
        }
        assertThat(app.topics.lag(app.group, app.in)).isZero();
    }

    static long usedMegabytes() {
        System.gc();
        return (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) >> 20;
    }

    static List<String> jvmOptions(int heapMegabytes) {
        return List.of(
                "-Xmx" + heapMegabytes + "m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1");
    }
}
