package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.Bolt;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import dev.kedge.testbed.Topics;
import java.util.List;
import java.util.Map;

class BroadcastTest extends OnABroker {

    @Spout(name = "rules", topics = "${out}", broadcast = true, parallelism = 2)
    static class RuleSpout extends Probe.TextSpout {}

    @Bolt("judge")
    static class JudgeBolt extends Probe.ProbeBolt {
        JudgeBolt(Probe probe) {
            super(probe);
        }

        @Override
        @Input(from = "in", manualAck = true)
        @Input(from = "rules", grouping = Grouping.ALL, manualAck = true)
        void take(String value, Tuple tuple) {
            super.take(value, tuple);
        }
    }

    private static final Class<?>[] BEANS = {Probe.TextSpout.class, RuleSpout.class, JudgeBolt.class};

    @BrokerTest
    void everyReplicaProcessesAllTheRulesBeforeAnyOtherRecordAndThenFollowsThem() {
        List<String> rules = App.numbered("rule", 300);
        app.topics.create(app.out, 3, Map.of("cleanup.policy", "compact"));
        app.topics.sendAll(
                rules.stream().map(rule -> Topics.record(app.out, rule, rule)).toList());
        app.with("spring.kafka.consumer.auto-offset-reset=earliest", "spring.kafka.consumer.heartbeat-interval=100ms");
        app.partitions(1).send(0, "order");

        App.Replica first = app.start(Probe.holding("rule299"::equals), BEANS);

        first.awaitPartitions(4);
        steadily()
                .until(() -> first.probe().seen.size() == 300
                        && !first.probe().values().contains("order"));
        first.probe().release();
        app.awaitNoLag();
        assertThat(first.probe().values()).endsWith("order");
        App.Replica second = app.start(BEANS);
        second.probe().awaitValues(rules);
        app.topics.send(app.out, "late", "late");
        eventually()
                .until(() -> first.probe().values().contains("late")
                        && second.probe().values().contains("late"));
        assertThat(app.topics.committed(app.name + ".rules", app.out)).isEmpty();
        assertThatThrownBy(() -> first.operations().replayDeadLetters("rules")).hasMessageContaining("broadcast spout");
    }

    @Spout(name = "apart", topics = "${in}")
    @Publish(topic = "${in}-copy")
    static class UnrelatedSpout extends Probe.TextSpout {}

    @BrokerTest
    void spoutsThatShareABoltWaitForARulesTopicThatDoesNotExistAndBeginOnceItDoesThoughItIsEmpty() {
        app.partitions(1).send(0, "order");
        App.Replica replica = app.start(Probe.TextSpout.class, RuleSpout.class, JudgeBolt.class, UnrelatedSpout.class);

        replica.awaitTrouble("'rules' waits for topics that do not exist");
        eventually().until(() -> app.topics.readValues(app.in + "-copy").equals(List.of("order")));
        steadily()
                .until(() ->
                        replica.partition(0).isPresent() && replica.probe().seen.isEmpty());
        app.topics.create(app.out, 1);

        replica.probe().awaitValues("order");
    }
}
