package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.testbed.KafkaBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** G9: each partition is bounded by count and by bytes, and a full one does not stop the others. */
class BudgetTest extends OnABroker {

    @BrokerTest
    void aStuckPartitionFillsItsBudgetIsPausedAndLeavesTheOthersFlowing() {
        List<String> stuck = App.numbered("stuck", 12_000);
        app.with("kedge.max-pending=100").partitions(2).send(0, stuck);
        App.Replica replica = app.start(Probe.holding(value -> value.startsWith("stuck")), Probe.BEANS);
        eventually()
                .until(() -> replica.partition(0)
                        .filter(each -> each.full() && each.paused())
                        .isPresent());

        app.send(1, App.numbered("free", 1000));

        eventually().until(() -> app.committed(1) == 1000);
        assertThat(replica.probe().held).hasSize(75);
        eventually().until(() -> replica.partition(0).orElseThrow().lag() == stuck.size());
        replica.probe().release();
        app.awaitNoLag();
        assertThat(replica.probe().values().stream()
                        .filter(value -> value.startsWith("stuck"))
                        .toList())
                .isEqualTo(stuck);
    }

    @BrokerTest
    void stuckPartitionsThatFillTheWholeReadAheadLeaveAnotherFlowingAndLoseNothing() {
        int stuck = 12;
        app.with("kedge.max-pending=100", "kedge.max-pending-bytes=1MB").partitions(stuck + 1);
        List<String> all = new ArrayList<>();
        for (int partition = 0; partition < stuck; partition++) {
            List<String> values = App.numbered("stuck" + partition + "x".repeat(500), 300);
            app.send(partition, values);
            all.addAll(values);
        }
        App.Replica replica = app.start(Probe.holding(value -> value.startsWith("stuck")), Probe.BEANS);
        eventually()
                .until(() -> replica.status().partitions().stream()
                                .filter(each -> each.full() && each.paused())
                                .count()
                        == stuck);

        List<String> free = App.numbered("free", 300);
        app.send(stuck, free);
        all.addAll(free);
        eventually().until(() -> app.committed(stuck) == free.size());

        replica.probe().release();
        app.awaitNoLag();
        assertThat(replica.probe().values().stream()
                        .sorted()
                        .toList()
                        .equals(all.stream().sorted().toList()))
                .as("each once")
                .isTrue();
    }

    @BrokerTest
    void largeRecordsAreBoundedByBytesAndOneThatIsLargerThanTheBudgetStillPasses() {
        List<String> values = new ArrayList<>(App.numbered("x".repeat(30_000), 40));
        values.add("y".repeat(500_000));
        app.with("kedge.max-pending-bytes=100KB").partitions(1).send(0, values);

        App.Replica replica = app.start(Probe.holding(value -> true), Probe.BEANS);

        steadily().until(() -> replica.probe().held.size() == 4);
        replica.probe().release();
        app.awaitNoLag();
        assertThat(replica.probe().values().equals(values))
                .as("each once, in order")
                .isTrue();
    }

    @BrokerTest
    void recordsGoOnPastAStuckOneUpToTheLimitAndGivingItUpFreesThePartition() {
        app.with("kedge.max-pending=10", "kedge.kafka.max-uncommitted=500")
                .partitions(1)
                .send(0, App.numbered("", 800));
        App.Replica replica = app.start(Probe.holding("7"::equals), Probe.BEANS);

        steadily()
                .until(() -> replica.probe().seen.size() == 507
                        && replica.partition(0).orElseThrow().full());
        replica.operations().giveUp(replica.partition(0).orElseThrow().holding());

        app.awaitNoLag();
        assertThat(app.topics.readValues(app.dlt)).containsExactly("7");
        replica.probe().awaitValues(App.numbered("", 800));
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Execution(ExecutionMode.CONCURRENT)
    void pollsThatAreCutShortForTheirSizeLoseAndRepeatNothing(String protocol) {
        app.with("kedge.max-pending-bytes=1MB", "spring.kafka.consumer.properties.group.protocol=" + protocol);
        app.partitions(3);
        String padding = " ".repeat(200_000);
        Map<String, Object> config =
                Map.of("bootstrap.servers", KafkaBroker.shared().bootstrapServers(), "compression.type", "lz4");
        try (Producer<String, String> producer =
                new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            IntStream.range(0, 150)
                    .mapToObj(i -> producer.send(new ProducerRecord<>(app.in, i % 3, null, i + padding)))
                    .toList()
                    .forEach(AdminCalls::await);
        }

        App.Replica replica = app.start(TrimmingSpout.class, Probe.ProbeBolt.class, ConsumerTap.class);

        app.awaitNoLag();
        replica.probe().awaitValues(App.numbered("", 150));
        assertThat(replica.context().getBean(ConsumerTap.class).calls)
                .filteredOn("seek"::equals)
                .hasSizeGreaterThan(3);
    }

    @Spout(name = "in", topics = "${in}")
    static class TrimmingSpout {
        @Read
        String read(String value) {
            return value.trim();
        }
    }
}
