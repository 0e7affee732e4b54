package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.kedge.Bolt;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Tag;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Each letter is replayed once, or the replay says why that is not certain. */
class ReplayTest extends OnABroker {

    private final String replayGroup = app.group + ".replay";
    private final String replayTopic = app.group + "-replay";
    private final TopicPartition letters = new TopicPartition(app.dlt, 0);

    /** Its bolt rejects each value the first time that it sees it. */
    private static Probe failingOnce() {
        Probe probe = new Probe();
        probe.action = Probe.rejecting(
                        value -> probe.values().indexOf(value) == probe.values().lastIndexOf(value))
                .action;
        return probe;
    }

    private Replica startWithLetters(String... values) {
        app.partitions(1).send(0, values);
        Replica replica = app.start(failingOnce(), Probe.BEANS);
        app.awaitNoLag();
        return replica;
    }

    private static long replay(Replica replica) {
        return replica.operations().replayDeadLetters("in");
    }

    private void addLetter(String value) {
        app.send(0, value);
        app.awaitNoLag();
    }

    /** The broker refuses while a renewal is in the group. */
    private void setPosition(long offset, String metadata) {
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> AdminCalls.await(app.topics
                        .admin()
                        .alterConsumerGroupOffsets(
                                replayGroup, Map.of(letters, new OffsetAndMetadata(offset, metadata)))
                        .all()));
    }

    private void forgetPosition() {
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> AdminCalls.await(app.topics
                        .admin()
                        .deleteConsumerGroups(List.of(replayGroup))
                        .all()));
    }

    private void deleteBefore(TopicPartition partition, long offset) {
        AdminCalls.await(app.topics
                .admin()
                .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset)))
                .all());
    }

    @BrokerTest
    @Tag("slow")
    void aRunningTopologyKeepsThePositionPastTheBrokersOffsetsRetentionOnBothProtocols() {
        try (KafkaBroker broker = KafkaBroker.builder()
                        .property("offsets.retention.minutes", "1")
                        .property("offsets.retention.check.interval.ms", "500")
                        .start();
                App classic = new App(broker);
                App modern = new App(broker).with("spring.kafka.consumer.properties.group.protocol=consumer")) {
            List<App> both = List.of(classic, modern);
            for (App each : both) {
                each.partitions(1).send(0, "old");
                try (Replica replica = each.start(failingOnce(), Probe.BEANS)) {
                    each.awaitNoLag();
                    assertThat(replay(replica)).isEqualTo(1);
                }
            }
            Map<TopicPartition, OffsetAndMetadata> offset =
                    Map.of(new TopicPartition(classic.dlt, 0), new OffsetAndMetadata(1));
            AdminCalls.await(broker.topics()
                    .admin()
                    .alterConsumerGroupOffsets("unattended", offset)
                    .all());

            // A start renews the offsets, as each hour does.
            eventually().atMost(Duration.ofMinutes(5)).until(() -> {
                for (App each : both) {
                    try (Replica replica = each.start(Probe.BEANS)) {
                        replica.awaitPartitions(2);
                        App.steadily().until(() -> replica.status().isReachable());
                    }
                }
                return broker.topics().committed("unattended", classic.dlt).isEmpty();
            });

            assertThat(both)
                    .allSatisfy(each -> assertThat(each.topics.committed(each.group + ".replay", each.dlt))
                            .isEqualTo(Map.of(0, 1L)));
        }
    }

    @BrokerTest
    void aPositionThatTheBrokerHasForgottenIsFoundInTheReplayTopic() {
        Replica replica = startWithLetters("a", "b");
        assertThat(replay(replica)).isEqualTo(2);
        addLetter("c");
        forgetPosition();

        assertThat(replay(replica)).isEqualTo(1);

        assertThat(app.topics.readValues(replayTopic)).containsExactly("a", "b", "c");
    }

    @BrokerTest
    void copiesOfADeletedTopicsLettersSkipNoneOfTheNewOnes() {
        Replica replica = startWithLetters("a", "b");
        assertThat(replay(replica)).isEqualTo(2);
        replica.probe().awaitValues("a", "b", "a", "b");
        replica.close();

        AdminCalls.await(app.topics.admin().deleteTopics(List.of(app.dlt)).all());
        eventually().ignoreExceptions().until(() -> app.topics.create(app.dlt, 1) != null);

        app.send(0, "c", "d", "e");
        Replica next = app.start(failingOnce(), Probe.BEANS);
        app.awaitNoLag();

        assertThat(replay(next)).isEqualTo(3);
    }

    @BrokerTest
    void copiesThatNameNoLetterLeaveThePositionToTheGroupAndWithoutItTheReplayIsRefused() {
        Replica replica = startWithLetters("a", "b");
        ConsumerRecord<byte[], byte[]> first = app.topics.read(app.dlt).get(0);
        app.topics.create(replayTopic, 1);
        app.topics.send(new ProducerRecord<>(replayTopic, null, first.key(), first.value(), first.headers()));

        assertThatIllegalStateException()
                .isThrownBy(() -> replay(replica))
                .withMessageContaining("The group '" + replayGroup + "' has no offsets");
        setPosition(1, "");

        assertThat(replay(replica)).isEqualTo(1);
        assertThat(app.topics.readValues(replayTopic)).containsExactly("a", "b");
    }

    @BrokerTest
    void withNeitherPositionNorCopiesOnlyLettersTooNewToHaveBeenReplayedAreSent() {
        app.topics.create(replayTopic, 1, Map.of("retention.ms", "-1"));
        Replica replica = startWithLetters("a");
        assertThat(replay(replica)).isEqualTo(1);
        replica.probe().awaitValues("a", "a");
        forgetPosition();
        deleteBefore(new TopicPartition(replayTopic, 0), 1);

        assertThatIllegalStateException().isThrownBy(() -> replay(replica)).withMessageContaining("has no offsets");

        deleteBefore(letters, 1);
        configure(replayTopic, "retention.ms", "3600000");
        addLetter("b");
        assertThat(replay(replica)).isEqualTo(1);
    }

    private void configure(String topic, String name, String value) {
        AlterConfigOp change = new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET);
        AdminCalls.await(app.topics
                .admin()
                .incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(change)))
                .all());
    }

    @BrokerTest
    void aReplayThatFailsHalfwayRepeatsNoLetter() {
        String large = WithHops.noise(200_000);
        Replica able = startWithLetters("a", large, "b");
        // Its producer refuses the large letter at once, and sends the other two in one batch.
        Replica limited = app.with("spring.kafka.producer.properties.max.request.size=100000")
                .start(Probe.BEANS);

        assertThatIllegalStateException().isThrownBy(() -> replay(limited));
        replay(able);

        assertThat(app.topics.readValues(replayTopic).stream().map(value -> value.equals(large) ? "large" : value))
                .containsExactlyInAnyOrder("a", "large", "b");
    }

    @BrokerTest
    void aCallerThatCrashedBeforeItsCommitIsNotRepeatedButAGroupThatWasResetIs() {
        Replica replica = startWithLetters("a", "b");
        assertThat(replay(replica)).isEqualTo(2);
        String receipt = WithHops.header(app.topics.read(replayTopic).get(1), "kedge-replay");
        assertThat(receipt).matches("\\d+ " + app.dlt + " 0 1 [\\w-]{22}");
        addLetter("c");

        setPosition(0, "kedge/1 copying " + receipt.split(" ", 2)[0]);
        assertThat(replay(replica)).isEqualTo(1);
        setPosition(1, "");
        assertThat(replay(replica)).isEqualTo(2);

        assertThat(app.topics.readValues(replayTopic)).containsExactly("a", "b", "c", "b", "c");
    }

    @BrokerTest
    void lettersThatTheBrokerDeletedBeforeTheirReplayAreNamedInHealth() {
        Replica replica = startWithLetters("a", "b", "c", "d");
        setPosition(1, "");
        deleteBefore(letters, 3);

        assertThat(replay(replica)).isEqualTo(1);

        assertThat(replica.status().troubles()).anyMatch(each -> each.contains("had deleted 2 letters in " + letters));
    }

    @BrokerTest
    void aHopsLettersFromBeforeTheBrokerCouldHaveForgottenItsGroupAreRefused() {
        String hopLetters = app.topics.create(app.name + ".far-dlt", 1, Map.of("retention.ms", "-1"));
        long then = Instant.now().minus(Duration.ofDays(8)).toEpochMilli();
        app.topics.send(new ProducerRecord<>(hopLetters, 0, then, null, new byte[1]));
        Replica replica = app.partitions(1)
                .with("kedge.distributed=true", "kedge.hops.partitions=1")
                .start(RestrictedBrokerTest.Near.class, RestrictedBrokerTest.Far.class);

        assertThatIllegalStateException()
                .isThrownBy(() -> replica.operations().replayDeadLetters("__hop.far"))
                .withMessageContaining("has no offsets");
    }

    static class Billing {
        @Bean
        static ThreadPoolTaskScheduler scheduler() {
            return new ThreadPoolTaskScheduler();
        }

        @RetryableTopic(attempts = "1", autoCreateTopics = "false", autoStartDltHandler = "false")
        @KafkaListener(topics = "${in}", groupId = "${kedge.name}-billing", properties = "auto.offset.reset=earliest")
        void bill(String value) {
            throw new IllegalStateException("No card");
        }
    }

    @BrokerTest
    void theLettersOfAnotherApplicationsRetryableTopicAreLeftAlone() {
        app.topics.create(app.dlt, 1);
        app.partitions(1).send(0, "fine for the spout");
        Replica replica = app.start(Probe.TextSpout.class, Probe.ProbeBolt.class, Billing.class);
        eventually().until(() -> app.topics.read(app.dlt).size() == 1);
        ProducerRecord<byte[], byte[]> connector = Topics.record(app.dlt, null, "of a connector");
        connector.headers().add("__connect.errors.topic", app.in.getBytes(UTF_8));
        app.topics.send(connector);

        assertThat(replay(replica)).isZero();
    }

    @Bolt("count")
    static class Count {
        @Input(from = "in", grouping = Grouping.GLOBAL)
        void add(String value, State<Long> count) {
            count.set(count.orElse(0L) + 1);
        }
    }

    private Replica startCounting(Probe probe, String... properties) {
        return app.with("kedge.state.store=memory", "kedge.state.retention=1h")
                .with(properties)
                .start(probe, Probe.TextSpout.class, Probe.ProbeBolt.class, Count.class);
    }

    /** Writes the first letter again, as if that had been two hours ago. */
    private void addOldLetter(String failed) {
        ConsumerRecord<byte[], byte[]> letter = app.topics.read(app.dlt).get(0);
        letter.headers().add("kedge-component", failed.getBytes(UTF_8));
        long then = Instant.now().minus(Duration.ofHours(2)).toEpochMilli();
        app.topics.send(new ProducerRecord<>(app.dlt, 0, then, letter.key(), letter.value(), letter.headers()));
    }

    @BrokerTest
    void aLetterThatAnotherBoltHasAppliedAndForgottenIsRefusedUnlessThatIsAskedFor() {
        app.partitions(1).send(0, "a");
        Replica replica = startCounting(failingOnce());
        app.awaitNoLag();
        addOldLetter("probe");

        assertThatIllegalStateException()
                .isThrownBy(() -> replay(replica))
                .withMessageContaining("after 1 dead letters")
                .withMessageContaining(letters + "@1 is older than the state retention of 'count'");
        eventually().until(() -> app.topics.lag(app.group, replayTopic) == 0);
        assertThat(replica.context().getBean(StateStore.class).get("count", null, Long.class))
                .contains(1L);
        replica.close();

        Replica willing = startCounting(new Probe(), "kedge.kafka.replay-past-retention=true");
        assertThat(replay(willing)).isEqualTo(1);
        willing.awaitTrouble("older than the state's retention, so 'count' applies again");
    }

    @BrokerTest
    void anOldLetterOfTheStatefulBoltItselfIsReplayedWithAWarningAndKeepsItsAgeIfItFailsAgain() {
        app.partitions(1).send(0, "a");
        Replica replica = startCounting(Probe.rejecting(value -> true));
        app.awaitNoLag();
        addOldLetter("count");
        setPosition(1, "");

        assertThat(replay(replica)).isEqualTo(1);
        replica.awaitTrouble("older than the state's retention");

        eventually().until(() -> app.topics.read(app.dlt).size() == 3);
        assertThatIllegalStateException().isThrownBy(() -> replay(replica)).withMessageContaining("@2 is older");
    }

    @BrokerTest
    void aLetterWithNoOriginIsReplayedWithAWarningIfThereIsState() {
        app.partitions(1).topics.create(app.dlt, 1);
        app.topics.send(app.dlt, null, "bare");
        Replica replica = startCounting(new Probe());

        assertThat(replay(replica)).isEqualTo(1);

        replica.awaitTrouble("sent letters that have no origin, so 'count' applies again");
    }
}
