package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Origin;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import dev.kedge.internal.assembly.TopologyLifecycle;
import dev.kedge.internal.spi.BrokerStatus;
import dev.kedge.testbed.KafkaBroker;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** G2: an offset is committed only when every earlier record of its partition is finished. */
class OffsetsTest extends OnABroker {

    @BrokerTest
    void abortedRecordsAreNotReadAndTransactionMarkersLeaveNoLag() {
        app.partitions(1);
        Map<String, Object> config =
                Map.of("bootstrap.servers", KafkaBroker.shared().bootstrapServers(), "transactional.id", app.name);
        try (Producer<String, String> producer =
                new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            for (String value : List.of("a", "aborted", "b", "aborted")) {
                producer.beginTransaction();
                AdminCalls.await(producer.send(new ProducerRecord<>(app.in, value)));
                if (value.equals("aborted")) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
        }

        Probe probe = app.start(Probe.holding("b"::equals), Probe.BEANS).probe();

        probe.awaitHeld("b");
        steadily().until(() -> app.committed(0) == 4);
        probe.release();
        eventually().until(() -> app.committed(0) == 8);
        assertThat(probe.values()).containsExactly("a", "b");
    }

    @BrokerTest
    void theCommitStaysAtARecordThatFailsWhileLaterOnesSucceedAndTheNextRunBeginsThere() {
        app.partitions(1).send(0, App.numbered("", 6));
        App.Replica first = app.start(Probe.holding(Set.of("3", "4")::contains), Probe.BEANS);

        first.probe().awaitHeld("3").fail();
        first.probe().awaitHeld("4").fail();
        first.probe().awaitValues("0", "1", "2", "3", "4", "5", "3", "4");

        BrokerStatus.Partition expected =
                new BrokerStatus.Partition("in", 0, app.in, 0, 3, 3, new Origin("in", app.in, 0, 3), false, false);
        steadily().untilAsserted(() -> assertThat(first.partition(0)).contains(expected));
        first.close();
        assertThat(app.committed(0)).isEqualTo(3);
        assertThat(app.topics.read(app.dlt)).isEmpty();
        app.start(Probe.BEANS).probe().awaitValues("3", "4", "5");
    }

    @Spout(name = "in", topics = "${in}")
    static class FilteringSpout {
        @Read
        Optional<String> read(String value) {
            return Optional.of(value).filter(text -> !text.startsWith("noise"));
        }
    }

    @BrokerTest
    void recordsThatMapToNothingAndNullValuesAreCommittedAndTheNullsCounted() {
        app.partitions(1).send(0, App.numbered("noise", 100));
        app.topics.send(app.in, "key", null);

        App.Replica replica = app.start(FilteringSpout.class, Probe.ProbeBolt.class);

        app.awaitNoLag();
        assertThat(replica.status().skippedNulls("in")).isEqualTo(1);
        assertThat(replica.probe().seen).isEmpty();
        assertThat(app.topics.read(app.dlt)).isEmpty();
    }

    @BrokerTest
    void aRecordThatIsDeletedFromTheLogWhileItIsOpenIsRetriedFromMemory() {
        app.partitions(1).send(0, "a", "b");
        App.Replica replica = app.start(Probe.holding("a"::equals), Probe.BEANS);
        Tuple held = replica.probe().awaitHeld("a");

        deleteBefore(2);
        replica.probe().holds = value -> false;
        held.fail();

        replica.probe().awaitValues("a", "b", "a");
        app.awaitNoLag();
        assertThat(replica.status().lostOffsets("in")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Execution(ExecutionMode.CONCURRENT)
    void offsetsThatLeftTheLogUnreadAreCountedAndNoMoreAreSkipped(String protocol) {
        app.partitions(1).send(0, App.numbered("", 502));
        moveGroupTo(100);
        deleteBefore(500);

        App.Replica replica = app.with(
                        "spring.kafka.consumer.auto-offset-reset=latest",
                        "spring.kafka.consumer.properties.group.protocol=" + protocol)
                .start(Probe.BEANS);

        replica.probe().awaitValues("500", "501");
        app.awaitNoLag();
        assertThat(replica.status().lostOffsets("in")).isEqualTo(400);
    }

    @BrokerTest
    void aGroupThatIsRewoundBetweenRunsIsReadAgainUnderTheSameIds() {
        app.partitions(1).send(0, "a", "b", "c");
        App.Replica replica = app.start(Probe.BEANS);
        app.awaitNoLag();
        TopologyLifecycle topology = replica.context().getBean(TopologyLifecycle.class);

        topology.stop();
        moveGroupTo(1);
        topology.start();

        replica.probe().awaitValues("a", "b", "c", "b", "c");
        app.awaitNoLag();
        assertThat(replica.probe().seen.stream().map(Tuple::id).distinct()).hasSize(3);
    }

    @BrokerTest
    void aGroupThatIsPastTheEndOfItsLogStartsOver() {
        app.partitions(1).send(0, "a", "b");
        moveGroupTo(50);

        app.start(Probe.BEANS).probe().awaitValues("a", "b");

        eventually().until(() -> app.committed(0) == 2);
    }

    @BrokerTest
    void aTopicThatIsRecreatedAndOutgrowsTheOldOffsetsUnseenIsReadFromItsStart() {
        app.partitions(1).send(0, "old0", "old1");
        App.Replica replica = app.start(Probe.TextSpout.class, Probe.ProbeBolt.class, ConsumerTap.class);
        app.awaitNoLag();
        ConsumerTap tap = replica.context().getBean(ConsumerTap.class);

        tap.gate = new CompletableFuture<>();
        AdminCalls.await(app.topics.admin().deleteTopics(List.of(app.in)).all());
        eventually().ignoreExceptions().until(() -> app.partitions(1), Objects::nonNull);
        eventually().ignoreExceptions().untilAsserted(() -> app.send(0, App.numbered("new", 5)));
        tap.gate.complete(null);

        eventually().untilAsserted(() -> assertThat(replica.probe().values()).containsAll(App.numbered("new", 5)));
        app.awaitNoLag();
        assertThat(replica.probe().seen.stream().map(Tuple::id).distinct()).hasSize(7);
    }

    @BrokerTest
    void aTopicThatAppearsAfterStartUpAndPartitionsThatAreAddedAreReadFromTheirStart() {
        App.Replica replica = app.with("spring.kafka.consumer.properties.metadata.max.age.ms=500")
                .start(Probe.BEANS);
        replica.awaitTrouble("'in' waits for topics that do not exist: [" + app.in + "]");

        app.partitions(1).send(0, "a");
        replica.probe().awaitValues("a");
        AdminCalls.await(app.topics
                .admin()
                .createPartitions(Map.of(app.in, NewPartitions.increaseTo(2)))
                .all());
        app.send(1, "b", "c");

        replica.probe().awaitValues("a", "b", "c");
        eventually().until(() -> replica.status().troubles().isEmpty());
    }

    @BrokerTest
    void failingCommitsAreReportedWhileRecordsFlowAndALaterCommitCoversThem() {
        app.partitions(1).send(0, "a");
        App.Replica replica = app.start(Probe.TextSpout.class, Probe.ProbeBolt.class, ConsumerTap.class);
        app.awaitNoLag();
        ConsumerTap tap = replica.context().getBean(ConsumerTap.class);

        tap.failsCommits = true;
        app.send(0, "b");
        replica.awaitTrouble("The offsets of 'in' could not be committed");
        app.send(0, "c");
        replica.probe().awaitValues("a", "b", "c");
        assertThat(app.committed(0)).isEqualTo(1);
        tap.failsCommits = false;

        steadily()
                .until(() ->
                        app.committed(0) == 3 && replica.status().troubles().isEmpty());
    }

    @BrokerTest
    void aGroupThatStartsFromTheLatestOffsetMissesNothingThatIsWrittenBetweenItsRuns() {
        app.with("spring.kafka.consumer.auto-offset-reset=latest").partitions(1).send(0, "history");
        try (App.Replica first = app.start(Probe.BEANS)) {
            first.awaitPartitions(1);
        }

        app.send(0, "news");

        app.start(Probe.BEANS).probe().awaitValues("news");
    }

    @BrokerTest
    void theSameOffsetOfTwoTopicsIsNeverConfused() {
        app.topics.create(app.out, 1);
        app.topics.send(app.out, null, "other");
        app.partitions(1).send(0, "held");

        Probe probe = app.start(Probe.holding("held"::equals), TwoTopicSpout.class, Probe.ProbeBolt.class)
                .probe();

        probe.awaitValues("held", "other");
        steadily().until(() -> app.topics.lag(app.group, app.out) == 0 && app.committed(0) == 0);
        assertThat(probe.seen.stream().map(Tuple::id).distinct()).hasSize(2);
        long written = app.topics.read(app.in).get(0).timestamp();
        assertThat(probe.awaitHeld("held").id()).isEqualTo(app.in + ":0:0:" + written + "/in:default:0");
    }

    @Spout(
            name = "in",
            topics = {"${in}", "${out}"})
    static class TwoTopicSpout extends Probe.TextSpout {}

    private void moveGroupTo(long offset) {
        Map<TopicPartition, OffsetAndMetadata> offsets =
                Map.of(new TopicPartition(app.in, 0), new OffsetAndMetadata(offset));
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> AdminCalls.await(app.topics
                        .admin()
                        .alterConsumerGroupOffsets(app.group, offsets)
                        .all()));
    }

    private void deleteBefore(long offset) {
        AdminCalls.await(app.topics
                .admin()
                .deleteRecords(Map.of(new TopicPartition(app.in, 0), RecordsToDelete.beforeOffset(offset)))
                .all());
    }
}
