package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.kedge.Bolt;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.InvalidTopologyException;
import dev.kedge.NonRetryableException;
import dev.kedge.Read;
import dev.kedge.Source;
import dev.kedge.SourceEmitter;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import dev.kedge.internal.assembly.Feature;
import dev.kedge.internal.assembly.HopFeature;
import dev.kedge.internal.assembly.RunContext;
import dev.kedge.internal.engine.Observer;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Edge;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.kafka.Probe.TextSpout;
import dev.kedge.testbed.KafkaBroker;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.NestedExceptionUtils;

/** Which edges cross, what two releases can share, and the guards of G12. */
class HopRulesTest extends WithHops {

    @BeforeEach
    void createTopic() {
        app.partitions(2);
    }

    @Bolt("far")
    record Far(Probe probe) {
        @Input(from = "in", groupBy = "value")
        void take(Tuple tuple) {
            probe.seen.add(tuple);
        }
    }

    @Bolt("far")
    static class LocalFar {
        @Input(from = "in", groupBy = "value", local = true)
        void take(String value) {}
    }

    record Old(String id, String lost) {}

    record New(long gained, String id) {}

    @Bolt("near")
    static class OldNear {
        @Input(from = "in")
        Old take(String id) {
            return new Old(id, "x");
        }
    }

    @Bolt("near")
    static class NewNear {
        @Input(from = "in")
        New take(String id) {
            return new New(7, id);
        }
    }

    @Bolt("far")
    record FarFromNear(Probe probe) {
        @Input(from = "near", groupBy = "id")
        void take(Tuple tuple) {
            probe.seen.add(tuple);
        }
    }

    private void assertRefused(List<String> words, Class<?>... beans) {
        assertThatExceptionOfType(RuntimeException.class)
                .isThrownBy(() -> app.start(beans))
                .extracting(NestedExceptionUtils::getMostSpecificCause)
                .isInstanceOfSatisfying(
                        InvalidTopologyException.class,
                        e -> assertThat(e.getMessage()).contains(words));
    }

    @Test
    void twoReleasesSideBySideReadEachOthersTuplesWhenARecordGainsAndLosesAField() {
        Replica old = app.start(TextSpout.class, OldNear.class, FarFromNear.class);
        Replica next = app.start(TextSpout.class, NewNear.class, FarFromNear.class);
        awaitOwners("far", old, next);
        eventually()
                .until(() -> List.of(old, next).stream()
                        .allMatch(replica -> replica.status().partitions().size() == 1 + 3));

        app.send(0, App.numbered("a", 30));
        app.send(1, App.numbered("b", 30));
        eventually().until(() -> old.probe().seen.size() + next.probe().seen.size() == 60);

        assertThat(old.probe().seen)
                .extracting(tuple -> tuple.payload(Old.class).lost())
                .containsOnly("x", null);
        assertThat(next.probe().seen)
                .extracting(tuple -> tuple.payload(New.class).gained())
                .containsOnly(7L, 0L);
    }

    @Spout("in")
    record Queued(Waiting waiting) implements Source<String> {
        @Override
        public void next(SourceEmitter<String> out) {
            String value = waiting.poll();
            if (value != null) {
                out.emit(value, value);
            }
        }
    }

    static class Waiting extends ConcurrentLinkedQueue<String> {
        private static final long serialVersionUID = 1L;
    }

    @Test
    void startUpFailsWhileTheBacklogOfASourcesHopWouldNotBeRead() {
        Replica writer = app.start(Waiting.class, Queued.class, Far.class);
        writer.operations().pause("__hop.far");
        writer.context().getBean(Waiting.class).add("a");
        eventually().ignoreExceptions().until(() -> written("far") == 1);
        writer.close();

        assertRefused(List.of(hop("far"), "1 unfinished record"), Waiting.class, Queued.class, LocalFar.class);
    }

    @Test
    void startUpFailsWhileAHopThatWouldNotBeReadHasABacklog() {
        Replica writer = app.start(TextSpout.class, Far.class);
        writer.operations().pause("__hop.far");
        app.send(0, "a");
        app.awaitNoLag();
        app.send(0, "b");
        app.awaitNoLag();
        writer.close();

        assertRefused(List.of(hop("far"), "2 unfinished records"), TextSpout.class, LocalFar.class);
        assertRefused(List.of(hop("far"), "no longer takes"), TextSpout.class, OldNear.class, FarFromNear.class);
        app.with("kedge.distributed=false");
        assertRefused(List.of(hop("far"), "kedge.distributed is false"), TextSpout.class, Far.class);

        Replica drainer = app.with("kedge.distributed=true").start(TextSpout.class, Far.class);
        drainer.probe().awaitValues("a", "b");
        drainer.close();
        // As Kafka does by itself when the group has been empty for long.
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> app.topics
                        .admin()
                        .deleteConsumerGroups(List.of(hop("far")))
                        .all()
                        .get());
        Replica single = app.with("kedge.distributed=false").start(TextSpout.class, Far.class);
        app.send(0, "c");
        single.probe().awaitValues("c");
    }

    @Bolt("far")
    static class RefusingFar {
        @Input(from = "in", groupBy = "value")
        void take(String value) {
            throw new NonRetryableException("Refused");
        }
    }

    @Test
    void aHopsDeadLettersAreReportedWhileNoReplicaCanReplayThem() {
        app.with("kedge.hops.partitions=1").send(0, "a", "b");
        try (Replica writer = app.start(TextSpout.class, RefusingFar.class)) {
            awaitLetters("far", 2);
            awaitDrained("far");
            assertThat(troublesOf(writer)).isEmpty();
        }
        Replica local = app.start(TextSpout.class, LocalFar.class);
        eventually()
                .untilAsserted(() -> assertThat(troublesOf(local))
                        .singleElement()
                        .asString()
                        .contains(app.name + ".far-dlt", "2 dead letters"));

        try (Replica replayer = app.start(TextSpout.class, Far.class)) {
            assertThat(replayer.operations().replayDeadLetters("__hop.far")).isEqualTo(2);
            replayer.probe().awaitValues("a", "b");
        }
        eventually().until(() -> troublesOf(local).isEmpty());
        steadily().until(() -> troublesOf(local).isEmpty());
    }

    private static List<String> troublesOf(Replica replica) {
        return replica.context().getBean(HopFeature.class).troubles();
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    @ResourceLock(Resources.SYSTEM_OUT)
    void aSecondReplicaIsReportedWhileEdgesThatShouldCrossDoNot(CapturedOutput log) {
        app.with("kedge.distributed=false", "kedge.components.in.parallelism=2");
        Replica first = app.start(TextSpout.class, Far.class);
        first.awaitPartitions(2);
        steadily().until(() -> troublesOf(first).isEmpty());

        Replica second = app.start(TextSpout.class, LocalFar.class);
        eventually().until(() -> !troublesOf(first).isEmpty());
        assertThat(troublesOf(first).get(0)).contains(app.group, "kedge.distributed=true", "Far#take");
        assertThat(log).contains(troublesOf(first).get(0));
        steadily().until(() -> troublesOf(second).isEmpty());

        second.close();
        eventually().until(() -> troublesOf(first).isEmpty());
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    @ResourceLock(Resources.SYSTEM_OUT)
    void aLargeTupleIsMeasuredAndWarnedOfByStreamAndField(CapturedOutput log) {
        app.send(0, noise(100_000));
        Replica replica = app.start(TextSpout.class, OldNear.class, FarFromNear.class, Sizes.class);

        eventually().until(() -> replica.probe().seen.size() == 1);

        assertThat(replica.context().getBean(Sizes.class).bySource.get("near")).isBetween(100_000, 100_200);
        assertThat(log).contains("stream 'default' of 'near'", "largest field is 'id'", "StateStore");
    }

    static class Sizes implements Feature, Observer {
        final Map<String, Integer> bySource = new ConcurrentHashMap<>();

        @Override
        public TaskFactory open(TaskFactory earlier, RunContext launch) {
            launch.observeWith(this);
            return earlier;
        }

        @Override
        public IntConsumer crossingsOf(Edge edge) {
            return bytes -> bySource.put(edge.source(), bytes);
        }
    }

    @Test
    @Tag("slow")
    void aBacklogThatCouldNotBeLookedForAtStartUpIsReportedWhenTheBrokerIsBack() {
        try (KafkaBroker broker = KafkaBroker.builder().start();
                App own = new App(broker)) {
            String stranded = own.topics.create(own.name + ".__hop.gone", 1);
            own.topics.send(stranded, "k", "v");
            own.topics.send(own.topics.create(own.name + ".other.__hop.far", 1), "k", "another application's");
            own.partitions(1);
            broker.stop();

            Replica replica = own.start(TextSpout.class, LocalFar.class);
            broker.start();

            eventually()
                    .untilAsserted(() -> assertThat(troublesOf(replica))
                            .singleElement()
                            .asString()
                            .contains(stranded, "1 unfinished"));
        }
    }

    record Upload(String id, InputStream body) {}

    @Bolt("near")
    static class Uploads {
        @Input(from = "in", grouping = Grouping.ALL)
        Upload take(String id) {
            return new Upload(id, InputStream.nullInputStream());
        }
    }

    @Test
    void aTypeThatCannotCrossAndAnAllEdgeThatWouldNotReachAllStopStartUpOnlyWhenDistributed() {
        Class<?>[] beans = {TextSpout.class, Uploads.class, FarFromNear.class};
        assertRefused(List.of("2 problems", "Upload.body", "Uploads#take", "ALL reaches only"), beans);

        Probe probe = app.with("kedge.distributed=false").start(beans).probe();
        app.send(0, "a");
        eventually().until(() -> probe.seen.size() == 1);
    }

    @Spout(name = "rules", topics = "${in}-rules", broadcast = true)
    static class Rules {
        @Read
        String read(String rule) {
            return rule;
        }
    }

    @Bolt("parse")
    static class Parse {
        @Input(from = "rules", groupBy = "value")
        String parse(String rule) {
            return rule;
        }
    }

    @Bolt(name = "judge", parallelism = 3)
    record Judge(Probe probe) {
        @Input(from = "parse", grouping = Grouping.ALL)
        @Input(from = "in", groupBy = "value")
        void take(Tuple tuple) {
            probe.seen.add(tuple);
        }
    }

    private static void awaitAtEveryTask(Replica replica, String... rules) {
        List<String> all = List.of(rules);
        eventually()
                .untilAsserted(() -> assertThat(replica.probe().seen.stream()
                                .filter(tuple -> tuple.sourceComponent().equals("parse"))
                                .collect(Collectors.groupingBy(
                                        Tuple::targetTask,
                                        Collectors.mapping(tuple -> tuple.getString("value"), Collectors.toList()))))
                        .isEqualTo(Map.of(0, all, 1, all, 2, all)));
    }

    @Test
    void broadcastRulesReachEveryTaskOfEveryReplicaBeforeAnyTupleAlsoAfterARestart() {
        Class<?>[] beans = {TextSpout.class, Rules.class, Parse.class, Judge.class};
        String rules = app.topics.create(app.in + "-rules", 1);
        app.topics.send(rules, "1", "first");
        Replica one = app.start(beans);
        Replica other = app.start(beans);
        app.topics.send(rules, "2", "second");
        awaitAtEveryTask(one, "first", "second");
        awaitAtEveryTask(other, "first", "second");

        other.close();
        one.operations().pause("__hop.judge");
        app.send(0, "order");
        app.awaitNoLag();
        one.close();
        Replica restarted = app.start(beans);

        eventually().until(() -> restarted.probe().values().contains("order"));
        assertThat(restarted.probe().values()).last().isEqualTo("order");
        awaitAtEveryTask(restarted, "first", "second");
        assertThat(app.topics.names()).doesNotContain(hop("parse"));
    }
}
