package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Letter;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.spi.BrokerStatus;
import dev.kedge.internal.spi.WaitingLetters;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pattern is the application's name, a dot and anything, which the names of Kedge's own topics are too. */
class TopicPatternTest extends OnABroker {

    private final String eu = app.name + ".eu";
    private final String us = app.name + ".us";

    @Spout(name = "in", topicPattern = "${kedge.name}\\..*")
    static class Regions extends Probe.TextSpout {}

    TopicPatternTest() {
        app.with("spring.kafka.consumer.properties.metadata.max.age.ms=500");
    }

    private static List<String> topicsOf(Replica replica) {
        return replica.status().partitions().stream()
                .map(BrokerStatus.Partition::topic)
                .distinct()
                .sorted()
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Execution(ExecutionMode.CONCURRENT)
    void aTopicThatAppearsIsReadFromItsStartAndOneThatIsDeletedIsLetGo(String protocol) {
        app.topics.send(app.topics.create(eu, 1), null, "before the group");
        Replica replica = app.with(
                        "spring.kafka.consumer.auto-offset-reset=latest",
                        "spring.kafka.consumer.properties.group.protocol=" + protocol)
                .start(Regions.class, Probe.ProbeBolt.class);
        replica.awaitPartitions(1);

        app.topics.send(app.topics.create(us, 1), null, "first");
        replica.probe().awaitValues("first");

        AdminCalls.await(app.topics.admin().deleteTopics(List.of(eu, us)).all());
        replica.awaitTrouble("'in' waits for a topic that matches");
        replica.awaitPartitions(0);

        app.topics.send(app.topics.create(eu, 1), null, "again");
        eventually().until(() -> replica.probe().values().contains("again"));
        eventually()
                .until(() -> app.topics.lag(app.group, eu) == 0
                        && replica.status().troubles().isEmpty());
    }

    @BrokerTest
    void lettersAreListedAndReplayedOnceAndNoneOfKedgesOwnTopicsIsRead() {
        app.topics.send(app.topics.create(us, 1), null, "us 1");
        app.topics.send(us, null, "us 2");
        app.topics.create(eu, 1);
        app.topics.send(app.topics.create("other-" + eu, 1), null, "of another name");
        for (String own : List.of(".other.__hop.total", ".gone-replay", ".gone-dlt-dlt")) {
            app.topics.send(app.topics.create(app.name + own, 1), null, own);
        }
        Replica replica = app.start(Probe.rejecting(value -> true), Regions.class, Probe.ProbeBolt.class);
        WaitingLetters waiting = replica.context().getBean(WaitingLetters.class);
        eventually().until(() -> app.topics.lag(app.group, us) == 0);
        WaitingLetters.Page first = waiting.page("in", null, letter -> true, 1, 100);

        // Its dead-letter topic appears between two pages, and sorts before the other.
        app.topics.send(eu, null, "eu 1");
        eventually().until(() -> app.topics.lag(app.group, eu) == 0);
        assertThat(first.letters()).map(Letter::value).containsExactly("us 1");
        assertThat(waiting.page("in", first.next(), letter -> true, 10, 100).letters())
                .map(Letter::value)
                .containsExactly("us 2", "eu 1");

        replica.probe().action = value -> {};
        replica.probe().seen.clear();
        assertThat(replica.operations().discardDeadLetters("in", letter -> "us 2".equals(letter.value())))
                .isOne();
        assertThat(replica.operations().replayDeadLetters("in")).isEqualTo(2);

        replica.probe().awaitValues("us 1", "eu 1");
        eventually().until(() -> topicsOf(replica).equals(List.of(eu, app.name + ".in-replay", us)));
        steadily().until(() -> replica.probe().seen.size() == 2);
    }

    record Sale(String shop, Instant time) {}

    static class Factor extends AtomicLong {
        private static final long serialVersionUID = 1L;

        Factor() {
            super(1);
        }
    }

    /** A record is a minute's number. */
    @Spout(
            name = "in",
            topicPattern = "#{T(java.util.regex.Pattern).compile('${kedge.name}\\.(EU|US)', 2)}",
            eventTime = "time")
    static class Sales {
        @Read
        Sale read(ConsumerRecord<String, String> record) {
            return new Sale(
                    "shop", Instant.parse("2020-01-01T00:00:00Z").plusSeconds(60 * Long.parseLong(record.value())));
        }
    }

    @Bolt("minutes")
    @Windowed(size = "1m", lateness = "1s")
    @Publish(topic = "${out}")
    @Publish(stream = "late", topic = "${out}")
    static class Minutes {
        @Input(from = "in", groupBy = "shop")
        void add(Sale sale, State<Long> count) {
            count.set(count.orElse(0L) + 1);
        }

        @WindowEnd
        String end(Pane<String, Long> pane) {
            return pane.start().getEpochSecond() / 60 % 60 + ":" + pane.value();
        }
    }

    @Bolt("total")
    record Total(Factor factor) {
        @Input(from = "in", groupBy = "shop")
        void add(Sale sale, State<Long> total) {
            total.set(total.orElse(0L) + factor.get());
        }
    }

    @BrokerTest
    @Tag("slow")
    void aTopicThatAppearsHoldsTheWatermarkAndIsRewoundByAReset() {
        app.topics.send(app.topics.create(eu, 1), null, "0");
        app.topics.send(eu, null, "1");
        Replica replica = app.with("kedge.state.store=memory", "kedge.idle-timeout=10m")
                .start(Factor.class, Sales.class, Minutes.class, Total.class);
        StateStore state = replica.context().getBean(StateStore.class);
        app.topics.send(eu, null, "2");
        eventually().until(() -> app.topics.readValues(app.out).equals(List.of("0:1")));

        app.topics.create(us, 1);
        app.topics.send(eu, null, "9");
        eventually().until(() -> app.topics.lag(app.group, eu) == 0);
        eventually()
                .during(Duration.ofSeconds(2))
                .until(() -> app.topics.readValues(app.out).size() == 1);
        app.topics.send(us, null, "2");
        app.topics.send(us, null, "9");
        eventually().until(() -> app.topics.readValues(app.out).size() == 3);
        assertThat(app.topics.readValues(app.out)).containsExactly("0:1", "1:1", "2:2");

        replica.context().getBean(Factor.class).set(100);
        replica.operations().resetAndReplay(Instant.EPOCH, "total");
        eventually()
                .ignoreExceptions()
                .until(() -> state.get("total", "shop", Long.class).orElse(0L) == 600);
    }

    @Spout(name = "in", topicPattern = "${kedge.name}\\..*", broadcast = true, parallelism = 2)
    static class Rules extends Probe.TextSpout {}

    @BrokerTest
    void theTasksOfABroadcastSpoutShareTheTopicsThatMatch() {
        app.topics.send(app.topics.create(eu, 2), null, "a");
        app.topics.send(app.topics.create(us, 1), null, "b");

        Replica replica = app.start(Rules.class, Probe.ProbeBolt.class);

        replica.awaitPartitions(3);
        replica.probe().awaitValues("a", "b");
    }

    @Spout(name = "loop", topicPattern = "orders.*", groupId = "shared")
    @Publish(topic = "orders.large")
    static class Loop extends Probe.TextSpout {}

    @Spout(name = "named", topics = "orders.eu", groupId = "shared")
    static class SameGroup extends Probe.TextSpout {}

    @Spout(name = "both", topics = "a", topicPattern = "b")
    static class Both extends Probe.TextSpout {}

    @Spout(name = "glob", topicPattern = "*.orders")
    static class Glob extends Probe.TextSpout {}

    @BrokerTest
    void aPatternThatCannotWorkStopsStartUp() {
        assertThatThrownBy(() -> app.start(Loop.class, SameGroup.class, Both.class, Glob.class))
                .hasMessageContainingAll(
                        "4 problems",
                        "Loop: its topicPattern matches 'orders.large', where 'loop' publishes",
                        "it reads 'orders.eu' in the group 'shared'",
                        "Both: it has both topics and a topicPattern",
                        "Glob: topicPattern is '*.orders', which is no regular expression");
    }
}
