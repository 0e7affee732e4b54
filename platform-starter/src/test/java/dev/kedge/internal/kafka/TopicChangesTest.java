package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.assembly.TopologyLifecycle;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.kafka.BroadcastTest.JudgeBolt;
import dev.kedge.internal.kafka.BroadcastTest.RuleSpout;
import dev.kedge.internal.kafka.consumer.CommitPosition;
import dev.kedge.internal.kafka.consumer.TopicMonitor;
import dev.kedge.internal.spi.CommitGuard;
import dev.kedge.internal.spi.TroubleLog;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where reading goes on when a topic is recreated or gets more partitions, and where {@code auto.offset.reset} applies. */
class TopicChangesTest extends OnABroker {

    private static final String CONSUMER = "spring.kafka.consumer.properties.";

    private final TopicPartition first = new TopicPartition(app.in, 0);

    TopicChangesTest() {
        app.with(CONSUMER + "metadata.max.age.ms=300");
    }

    private App with(String protocol, String reset) {
        if (protocol.equals("classic")) {
            app.with(CONSUMER + "heartbeat.interval.ms=100");
        }
        return app.with(CONSUMER + "group.protocol=" + protocol, "spring.kafka.consumer.auto-offset-reset=" + reset);
    }

    @BrokerTest
    void aCommitThatLandsOnTheNextTopicOfTheSameNameIsNeitherProgressNorFollowed() {
        OffsetAndMetadata late = commitAfterReading(35);
        app.recreate(app.in, 1);
        app.send(0, App.numbered("new", 105));
        commit(late);

        Subscription subscription = new Subscription("in", 1, List.of(app.in), app.group, null, false, Map.of());
        try (TopicMonitor monitor =
                new TopicMonitor(subscription, CommitGuard.NONE, app.topics::admin, () -> {}, "", new TroubleLog())) {
            monitor.start();
            assertThat(eventually().until(monitor::latest, Objects::nonNull).partitions())
                    .containsExactly(new Progress.Partition(first.toString(), 0, 105, Progress.NONE, Progress.NONE));
        }
        Probe probe = with("classic", "latest").start(Probe.BEANS).probe();

        eventually().until(() -> app.committed(0) == 105);
        assertThat(probe.values()).isEqualTo(App.numbered("new", 105));
    }

    @BrokerTest
    void aCommitThatAMirrorHasTranslatedFromAnotherClusterIsFollowed() {
        app.partitions(1).send(0, "a", "b", "c");
        commit(new OffsetAndMetadata(2, "kedge/1 5000 900 cluster=elsewhere epoch=7 topic=AAAAAAAAAAAAAAAAAAAABQ"));

        Probe probe = app.start(Probe.BEANS).probe();

        app.awaitNoLag();
        assertThat(probe.values()).containsExactly("c");
        assertThat(CommitPosition.of(commit()).lastDated()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"classic,latest", "consumer,latest", "classic,none", "consumer,by_duration:PT0S"})
    @Execution(ExecutionMode.CONCURRENT)
    void partitionsThatAppearUnderARunningGroupAreReadFromTheirStart(String protocol, String reset) {
        app.partitions(1).send(0, "old");
        commit(new OffsetAndMetadata(0));
        App.Replica replica =
                with(protocol, reset).start(Probe.TextSpout.class, Probe.ProbeBolt.class, ConsumerTap.class);
        app.awaitNoLag();
        ConsumerTap tap = replica.context().getBean(ConsumerTap.class);

        tap.gate = new CompletableFuture<>();
        addPartition();
        app.send(1, "added");
        tap.gate.complete(null);
        app.awaitNoLag();
        assertThat(replica.probe().values()).containsExactly("old", "added");

        tap.gate = new CompletableFuture<>();
        app.recreate(app.in, 2);
        app.send(0, App.numbered("new", 5));
        app.send(1, "other");
        tap.gate.complete(null);

        eventually()
                .untilAsserted(() -> assertThat(replica.probe().values())
                        .containsAll(App.numbered("new", 5))
                        .contains("other"));
        app.awaitNoLag();
        assertThat(replica.status().lostOffsets("in")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Execution(ExecutionMode.CONCURRENT)
    void aPartitionThatWasAddedWhileAllWereStoppedIsReadFromItsStartByAnyReplica(String protocol) {
        with(protocol, "latest").partitions(1).send(0, "history");
        try (App.Replica replica = app.start(Probe.BEANS)) {
            replica.awaitPartitions(1);
        }
        addPartition();
        app.send(1, "a", "b");

        List<App.Replica> replicas = List.of(app.start(Probe.BEANS), app.start(Probe.BEANS));

        app.awaitNoLag();
        assertThat(replicas.stream().flatMap(replica -> replica.probe().values().stream()))
                .containsOnly("a", "b");
    }

    @BrokerTest
    void aNewGroupSkipsHistoryInEveryPartitionThoughAnotherReplicaHasCommittedFirst() {
        with("classic", "latest").partitions(2).send(1, "history");
        try (App.Replica replica = app.start(Probe.BEANS)) {
            replica.awaitPartitions(2);
        }
        AdminCalls.await(app.topics
                .admin()
                .deleteConsumerGroupOffsets(app.group, Set.of(new TopicPartition(app.in, 1)))
                .all());

        Probe probe = app.start(Probe.BEANS).probe();

        eventually().until(() -> app.committed(1) == 1);
        assertThat(probe.values()).isEmpty();
    }

    @BrokerTest
    void byDurationBeginsAtTheFirstRecordThatIsRecentEnoughOrElseAtTheEnd() {
        with("classic", "by_duration:PT1H").partitions(2);
        long old = System.currentTimeMillis() - Duration.ofHours(2).toMillis();
        app.topics.send(new ProducerRecord<>(app.in, 0, old, null, "old".getBytes(UTF_8)));
        app.topics.send(new ProducerRecord<>(app.in, 1, old, null, "old".getBytes(UTF_8)));
        app.send(0, "recent");

        Probe probe = app.start(Probe.BEANS).probe();

        app.awaitNoLag();
        assertThat(probe.values()).containsExactly("recent");
    }

    @BrokerTest
    void noneReadsNothingAndSaysWhyUntilTheGroupHasAnOffset() {
        with("classic", "none").partitions(1).send(0, "a", "b");
        App.Replica replica = app.start(Probe.BEANS);

        replica.awaitTrouble("has no offset for " + first + ", and auto.offset.reset is none");
        assertThat(replica.probe().seen).isEmpty();
        commit(new OffsetAndMetadata(1));

        replica.probe().awaitValues("b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Execution(ExecutionMode.CONCURRENT)
    void recordsThatWereDeletedWithTheirTopicBeforeTheyFinishedAreCounted(String protocol) {
        with(protocol, "earliest").with("kedge.kafka.revoke-timeout=100ms").partitions(1);
        app.send(0, "done", "held0", "held1", "held2");
        App.Replica replica = app.start(Probe.holding(value -> value.startsWith("held")), Probe.BEANS);
        eventually().until(() -> app.committed(0) == 1 && replica.probe().held.size() == 3);

        app.recreate(app.in, 1);
        app.send(0, "new");

        eventually().until(() -> replica.probe().values().contains("new"));
        steadily().until(() -> replica.status().lostOffsets("in") == 3);
    }

    @BrokerTest
    void aBroadcastTopicThatIsRecreatedSmallerBeforeItWasReadThroughHoldsNothingUp() {
        app.topics.create(app.out, 2);
        for (int i = 0; i < 6; i++) {
            app.topics.send(new ProducerRecord<>(app.out, i % 2, null, "held".getBytes(UTF_8)));
        }
        app.partitions(1).send(0, "order");
        Probe probe = app.start(Probe.holding("held"::equals), Probe.TextSpout.class, RuleSpout.class, JudgeBolt.class)
                .probe();
        eventually().until(() -> probe.seen.size() == 6);

        app.recreate(app.out, 1);
        app.topics.send(new ProducerRecord<>(app.out, 0, null, "rule".getBytes(UTF_8)));

        eventually().untilAsserted(() -> assertThat(probe.values()).contains("rule", "order"));
    }

    @BrokerTest
    void aHopsCommitHasItsEpochAndIsNotFollowedIntoTheNextTopicOfThatName() {
        Class<?>[] beans = {HopTest.Events.class, HopTest.Near.class, HopTest.Far.class};
        TopicPartition hop = new TopicPartition(app.name + ".__hop.far", 0);
        app.with("kedge.distributed=true", "kedge.hops.partitions=1").partitions(1);
        app.send(0, Collections.nCopies(50, "{\"key\":\"k\",\"text\":\"t\",\"time\":\"2020-01-01T00:00:00Z\"}"));
        App.Replica replica = app.with("kedge.auto-startup=false").start(beans);
        replica.operations().pause("__hop.far");
        replica.context().getBean(TopologyLifecycle.class).start();
        app.awaitNoLag();
        List<ConsumerRecord<byte[], byte[]>> parcels = app.topics.read(hop.topic());
        replica.operations().resume("__hop.far");
        eventually().until(() -> app.topics.lag(hop.topic(), hop.topic()) == 0);
        replica.close();
        OffsetAndMetadata late = commitOf(hop.topic(), hop);
        assertThat(CommitPosition.of(late).leaderEpoch()).contains(0);

        app.recreate(hop.topic(), 1);
        parcels.forEach(each -> app.topics.send(
                new ProducerRecord<>(hop.topic(), 0, each.timestamp(), each.key(), each.value(), each.headers())));
        commit(hop.topic(), hop, late);
        Probe probe = app.with("kedge.auto-startup=true").start(beans).probe();

        eventually().untilAsserted(() -> assertThat(probe.seen).hasSize(50));
    }

    private OffsetAndMetadata commitAfterReading(int records) {
        app.partitions(1).send(0, App.numbered("old", records));
        try (App.Replica ignored = app.start(Probe.BEANS)) {
            app.awaitNoLag();
        }
        return commit();
    }

    private OffsetAndMetadata commit() {
        return commitOf(app.group, first);
    }

    private OffsetAndMetadata commitOf(String group, TopicPartition partition) {
        return AdminCalls.await(
                        app.topics.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .get(partition);
    }

    private void commit(OffsetAndMetadata offset) {
        commit(app.group, first, offset);
    }

    private void commit(String group, TopicPartition partition, OffsetAndMetadata offset) {
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> AdminCalls.await(app.topics
                        .admin()
                        .alterConsumerGroupOffsets(group, Map.of(partition, offset))
                        .all()));
    }

    private void addPartition() {
        AdminCalls.await(app.topics
                .admin()
                .createPartitions(Map.of(app.in, NewPartitions.increaseTo(2)))
                .all());
    }
}
