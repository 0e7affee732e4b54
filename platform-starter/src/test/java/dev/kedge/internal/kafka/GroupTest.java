package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Batch;
import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import dev.kedge.internal.spi.BrokerStatus;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.kafka.annotation.KafkaListener;

/** Rebalances, under each protocol, and shutdown. */
class GroupTest extends OnABroker {

    private static final String CONSUMER = "spring.kafka.consumer.properties.";

    enum Protocol {
        EAGER(CONSUMER + "heartbeat.interval.ms=100"),
        COOPERATIVE(
                CONSUMER + "heartbeat.interval.ms=100",
                CONSUMER + "partition.assignment.strategy=" + CooperativeStickyAssignor.class.getName()),
        KIP_848(CONSUMER + "group.protocol=consumer");

        @SuppressWarnings("ImmutableEnumChecker")
        private final String[] properties;

        Protocol(String... properties) {
            this.properties = properties;
        }
    }

    private void sendToBoth(String prefix, int count) {
        app.send(0, App.numbered(prefix + "0-", count));
        app.send(1, App.numbered(prefix + "1-", count));
    }

    @ParameterizedTest
    @EnumSource
    @Execution(ExecutionMode.CONCURRENT)
    void aRevocationWaitsForTuplesInFlightAndCommitsThemSoThatNoneIsReadTwice(Protocol protocol) {
        app.with(protocol.properties)
                .with("kedge.commit-interval=1h", "kedge.kafka.revoke-timeout=80s")
                .partitions(2);
        sendToBoth("", 500);
        App.Replica first = app.start(
                Probe.holding(value -> true), Probe.TextSpout.class, Probe.ProbeBolt.class, ConsumerTap.class);
        eventually().until(() -> first.probe().held.size() == 1000);
        Queue<String> calls = first.context().getBean(ConsumerTap.class).calls;

        App.Replica second = app.start(Probe.BEANS);
        // Its polls stop while it drains.
        steadily().pollInterval(Duration.ofMillis(300)).until(() -> {
            boolean silent = calls.isEmpty();
            calls.clear();
            return silent;
        });
        first.probe().release();

        second.awaitPartitions(1);
        int moved = second.status().partitions().get(0).partition();
        assertThat(app.committed(moved)).isEqualTo(500);
        app.send(moved, "next");
        second.probe().awaitValues("next");
        assertThat(first.probe().seen).hasSize(1000);
    }

    @ParameterizedTest
    @EnumSource
    @Execution(ExecutionMode.CONCURRENT)
    void anAckFromBeforeAPartitionLeftAndCameBackIsIgnored(Protocol protocol) {
        app.with(protocol.properties).with("kedge.kafka.revoke-timeout=100ms").partitions(2);
        sendToBoth("", 8);
        Predicate<String> seventh = value -> value.endsWith("-7");
        App.Replica first = app.start(Probe.holding(seventh), Probe.BEANS);
        List<Tuple> early =
                List.of(first.probe().awaitHeld("0-7"), first.probe().awaitHeld("1-7"));

        App.Replica second = app.start(Probe.holding(seventh), Probe.BEANS);
        eventually().until(() -> second.probe().held.size() == 1);
        int moved = second.status().partitions().get(0).partition();
        assertThat(second.probe().values()).containsExactly(moved + "-7");
        second.close();
        Tuple old = early.get(moved);
        eventually()
                .until(() -> first.probe().held.get(moved + "-7") != old
                        && first.operations().pending() == 2);

        assertThat(old.isLive()).isFalse();
        old.ack();
        steadily().until(() -> app.committed(moved) == 7 && first.operations().pending() == 2);
        first.probe().release();
        app.awaitNoLag();
        assertThat(first.operations().pending()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    @Execution(ExecutionMode.CONCURRENT)
    void anOperatorsPauseOutlastsARebalanceAndNoFetchedRecordIsLost(Protocol protocol) {
        app.with(protocol.properties).with("kedge.max-pending-bytes=100KB").partitions(2);
        App.Replica first = app.start(Probe.BEANS);
        first.awaitPartitions(2);
        first.operations().pause("in");
        sendToBoth("", 2000);
        eventually().until(() -> first.status().partitions().stream().allMatch(BrokerStatus.Partition::paused));

        App.Replica second = app.start(Probe.BEANS);

        eventually().until(() -> second.probe().seen.size() == 2000);
        steadily().until(() -> first.probe().seen.isEmpty());
        first.operations().resume("in");
        app.awaitNoLag();
        int moved = second.status().partitions().get(0).partition();
        assertThat(second.probe().values()).isEqualTo(App.numbered(moved + "-", 2000));
        assertThat(first.probe().values()).isEqualTo(App.numbered((1 - moved) + "-", 2000));
    }

    @ParameterizedTest
    @EnumSource(names = {"EAGER", "KIP_848"})
    @Execution(ExecutionMode.CONCURRENT)
    void partitionsThatWereLostAreNotCommittedAndAreReadAgain(Protocol protocol) {
        app.with(protocol.properties).with("kedge.commit-interval=1h", CONSUMER + "max.poll.interval.ms=3000");
        app.partitions(1).send(0, "a", "b");
        App.Replica replica = app.start(Probe.TextSpout.class, Probe.ProbeBolt.class, ConsumerTap.class);
        replica.probe().awaitValues("a", "b");
        ConsumerTap tap = replica.context().getBean(ConsumerTap.class);

        tap.gate = new CompletableFuture<>();
        eventually().until(() -> members() == 0);
        tap.gate.complete(null);

        replica.probe().awaitValues("a", "b", "a", "b");
        assertThat(tap.calls).doesNotContain("commitSync");
    }

    @BrokerTest
    void aBoltThatBlocksForLongerThanThePollIntervalWithFullQueuesCausesNoRebalance() {
        app.with(Protocol.EAGER.properties)
                .with(
                        CONSUMER + "max.poll.interval.ms=3000",
                        "kedge.components.probe.queue-size=1",
                        "kedge.max-pending-bytes=100KB");
        app.partitions(1).send(0, App.numbered("", 3000));
        CompletableFuture<Void> blocked = new CompletableFuture<>();
        Probe probe = new Probe();
        probe.action = value -> blocked.join();
        App.Replica replica = app.start(probe, Probe.BEANS);
        eventually()
                .until(() -> replica.partition(0)
                        .filter(BrokerStatus.Partition::paused)
                        .isPresent());

        eventually()
                .during(Duration.ofSeconds(7))
                .failFast(() -> members() == 0)
                .until(() -> probe.seen.size() == 1);
        blocked.complete(null);

        app.awaitNoLag();
        assertThat(probe.values()).isEqualTo(App.numbered("", 3000));
    }

    @Bolt("batch")
    @Publish(topic = "${out}")
    static class SlowBatchBolt {
        @Input(from = "in")
        @Batch(size = 1000, maxWait = "1h")
        List<String> take(List<String> values) {
            return values;
        }
    }

    @BrokerTest
    void aShutdownFlushesAHalfFullBatchPublishesItAndCommitsSoThatTheNextRunSeesNoDuplicate() {
        app.with("kedge.commit-interval=1h", "kedge.shutdown-timeout=80s")
                .partitions(1)
                .send(0, App.numbered("", 500));
        App.Replica first = app.start(Probe.TextSpout.class, SlowBatchBolt.class);
        eventually().until(() -> first.operations().pending() == 500);

        first.close();

        assertThat(app.topics.readValues(app.out)).hasSize(500);
        assertThat(app.committed(0)).isEqualTo(500);
        assertThat(members()).isZero();
        eventually()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .extracting(Thread::getName)
                        .noneMatch(name -> name.contains(app.name + "-kedge") || name.contains(app.group)));
        app.send(0, "next");
        app.start(Probe.BEANS).probe().awaitValues("next");
    }

    @Spout(name = "in", topics = "${in}", parallelism = 2)
    static class TwoTaskSpout extends Probe.TextSpout {}

    @BrokerTest
    void theTasksOfASpoutShareItsPartitionsAlsoAsStaticMembers() {
        app.with(Protocol.EAGER.properties)
                .with(CONSUMER + "group.instance.id=pod-0")
                .partitions(2);
        App.Replica replica = app.start(TwoTaskSpout.class, Probe.ProbeBolt.class);

        eventually()
                .untilAsserted(() -> assertThat(replica.status().partitions())
                        .extracting(BrokerStatus.Partition::task)
                        .containsExactlyInAnyOrder(0, 1));
        sendToBoth("", 1);

        replica.probe().awaitValues("0-0", "1-0");
    }

    static class Listener {
        final Queue<String> heard = new ConcurrentLinkedQueue<>();

        @KafkaListener(topics = "${in}")
        void hear(String value) {
            heard.add(value);
        }
    }

    @Spout(name = "in", topics = "${in}", groupId = "${spring.kafka.consumer.group-id}")
    static class SuccessorSpout extends Probe.TextSpout {}

    @BrokerTest
    void aSpoutTakesOverAListenersGroupOnlyWhenToldToAndHandsItBack() {
        app.with("spring.kafka.consumer.group-id=" + app.name, "spring.kafka.consumer.auto-offset-reset=earliest");
        app.partitions(1).send(0, "a");
        try (App.Replica both = app.start(Listener.class, Probe.TextSpout.class, Probe.ProbeBolt.class)) {
            both.probe().awaitValues("a");
            eventually().until(() -> app.topics.lag(app.name, app.in) == 0);
            assertThat(both.context().getBean(Listener.class).heard).containsExactly("a");
        }

        app.send(0, "b");
        try (App.Replica kedge = app.start(SuccessorSpout.class, Probe.ProbeBolt.class)) {
            kedge.probe().awaitValues("b");
        }

        app.send(0, "c");
        Listener listener = app.start(Listener.class).context().getBean(Listener.class);
        eventually().untilAsserted(() -> assertThat(listener.heard).containsExactly("c"));
    }

    private int members() {
        return AdminCalls.await(app.topics
                        .admin()
                        .describeConsumerGroups(List.of(app.group))
                        .all())
                .get(app.group)
                .members()
                .size();
    }
}
