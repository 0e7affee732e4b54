package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Letter;
import dev.kedge.Publish;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.internal.assembly.HopFeature;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.spi.GroupSizes;
import dev.kedge.internal.spi.StoreStatus;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.testbed.Backups;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Loopback;
import dev.kedge.testbed.PostgresServer;
import dev.kedge.testbed.Topics;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;

/** The two clusters have a topic and a group of the same name, whose records have the same offsets and timestamps. */
class ClustersTest extends OnABroker {

    private static final long NOW = System.currentTimeMillis();

    private static KafkaBroker second;

    private static synchronized KafkaBroker second() {
        if (second == null) {
            second = KafkaBroker.builder().start();
        }
        return second;
    }

    @AfterAll
    static void stopSecond() {
        if (second != null) {
            second.close();
        }
    }

    static class Eu {
        @Bean(defaultCandidate = false)
        ConsumerFactory<?, ?> eu(@Value("${eu}") String servers) {
            return new DefaultKafkaConsumerFactory<>(config(servers));
        }

        @Bean(defaultCandidate = false)
        ProducerFactory<?, ?> toEu(@Value("${eu}") String servers) {
            return new DefaultKafkaProducerFactory<>(config(servers));
        }
    }

    private static Map<String, Object> config(String servers) {
        return Map.of("bootstrap.servers", servers, "enable.metrics.push", false, "heartbeat.interval.ms", 200);
    }

    @Spout(name = "in", topics = "${in}")
    static class Home extends Probe.TextSpout {}

    @Spout(name = "abroad", topics = "${in}", groupId = "${kedge.name}.in", consumerFactory = "eu")
    static class Abroad extends Probe.TextSpout {}

    @Bolt("total")
    @Publish(topic = "${out}")
    @Publish(topic = "${out}", producerFactory = "toEu")
    record Total(Probe probe) {
        @Input(from = "in")
        @Input(from = "abroad")
        String add(String amount, State<Long> total) {
            probe.action.accept(amount);
            total.set(total.orElse(0L) + Long.parseLong(amount));
            return amount;
        }
    }

    private void send(Topics cluster, int count, String amount) {
        cluster.sendAll(IntStream.range(0, count)
                .mapToObj(i -> new ProducerRecord<>(app.in, 0, NOW, "k".getBytes(UTF_8), amount.getBytes(UTF_8)))
                .toList());
    }

    private static void awaitTotal(Replica replica, long expected) {
        StateStore state = replica.context().getBean(StateStore.class);
        eventually()
                .ignoreExceptions()
                .untilAsserted(
                        () -> assertThat(state.get("total", "k", Long.class)).hasValue(expected));
    }

    private Topics prepareSecond() {
        app.partitions(1).with("eu=" + second().bootstrapServers());
        second().topics().create(app.in, 1);
        return second().topics();
    }

    @BrokerTest
    @Tag("slow")
    void eachSpoutHasItsRecordsLettersLagAndResetsOnItsOwnCluster() {
        Topics eu = prepareSecond();
        send(app.topics, 3, "1");
        send(eu, 2, "10");
        send(eu, 1, "100");
        Replica replica = app.with("kedge.state.store=memory")
                .start(Probe.rejecting("100"::equals), Eu.class, Home.class, Abroad.class, Total.class);

        eventually().until(() -> eu.lag(app.group, app.in) + app.topics.lag(app.group, app.in) == 0);
        awaitTotal(replica, 23);
        assertThat(eu.readValues(app.out))
                .hasSize(5)
                .containsExactlyInAnyOrderElementsOf(app.topics.readValues(app.out));
        assertThat(eu.readValues(app.dlt)).containsExactly("100");
        assertThat(app.topics.read(app.dlt)).isEmpty();
        try (Stream<Letter> letters = replica.operations().deadLetters("abroad")) {
            assertThat(letters).map(Letter::value).containsExactly("100");
        }
        assertThat(replica.context().getBean(GroupSizes.class).sizeOf("abroad"))
                .isEqualTo(new GroupSizes.Size(0, true));

        replica.probe().action = amount -> {};
        replica.operations().pause("abroad");
        send(eu, 2, "1000");
        eventually()
                .untilAsserted(() -> assertThat(replica.status().partitions())
                        .map(each -> each.spout() + " " + each.lag())
                        .containsExactlyInAnyOrder("in 0", "abroad 2"));
        assertThat(replica.operations().replayDeadLetters("in")).isZero();
        assertThat(replica.operations().replayDeadLetters("abroad")).isOne();
        replica.operations().resume("abroad");
        awaitTotal(replica, 2_123);
        eventually().until(() -> eu.lag(app.group, app.in) == 0);

        replica.probe().action = Probe.rejecting("1000"::equals).action;
        replica.operations().resetAndReplay(Instant.EPOCH, "total");
        awaitTotal(replica, 123);
    }

    @BrokerTest
    @Tag("slow")
    @EnabledIf("dev.kedge.testbed.PostgresServer#available")
    void aReplayAfterARollbackRewindsEachGroupToItsOwnCheckpoint() {
        Topics eu = prepareSecond();
        String url = PostgresServer.shared().newDatabase();
        Class<?>[] beans = {RollbackTest.Pool.class, Eu.class, Home.class, Abroad.class, Total.class};
        JdbcTemplate database = new JdbcTemplate(new DriverManagerDataSource(url));
        Backups backups = new Backups(url);
        send(app.topics, 3, "1");
        send(eu, 7, "100");
        Replica first = app.with("url=" + url, "kedge.state.retention=5m").start(beans);
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(database.queryForObject(
                                "select value_json from kedge_value where bolt like '%__checkpoint'", String.class))
                        .contains("\"offset\":3,", "\"offset\":7,"));
        String backup = backups.take();
        send(eu, 2, "100");
        eventually().until(() -> eu.lag(app.group, app.in) == 0);

        backups.restore(backup);
        StoreStatus store = first.context().getBean(StoreStatus.class);
        eventually().until(store::hasRolledBack);
        Matcher incident =
                Pattern.compile("incident (\\w+)").matcher(store.troubles().toString());
        assertThat(incident.find()).isTrue();
        first.close();

        awaitTotal(app.with("kedge.state.rollback.replay=" + incident.group(1)).start(beans), 903);
    }

    @Bolt("copy")
    @Publish(topic = "${out}")
    static class Copy {
        @Input(from = "in")
        String copy(String value) {
            return value;
        }
    }

    @BrokerTest
    @Tag("slow")
    void aClusterThatIsDownIsNamedInHealthAndHoldsUpNoOther() {
        app.partitions(1).with("eu=127.0.0.1:" + Loopback.freePort()).send(0, "a");

        Replica replica = app.start(Eu.class, Home.class, Abroad.class, Copy.class);

        app.awaitNoLag();
        replica.awaitTrouble("On the cluster of 'eu': Kafka at 127.0.0.1:");
        assertThat(replica.status().isReachable()).isFalse();
        assertThat(app.topics.readValues(app.out)).containsExactly("a");
    }

    @Bolt("grouped")
    static class Grouped {
        @Input(from = "abroad", groupBy = "value")
        void take(String value) {}
    }

    @BrokerTest
    @Tag("slow")
    void anotherReplicaIsNoticedInAGroupOfTheOtherCluster() {
        prepareSecond();
        app.start(Eu.class, Abroad.class, Grouped.class);
        Troubles hops =
                app.start(Eu.class, Abroad.class, Grouped.class).context().getBean(HopFeature.class);

        eventually()
                .untilAsserted(() ->
                        assertThat(hops.troubles()).anyMatch(each -> each.contains("Another replica is in the group")));
    }

    static class TwoConsumers {
        @Bean
        ConsumerFactory<?, ?> eu(@Value("${spring.kafka.bootstrap-servers}") String servers) {
            return new DefaultKafkaConsumerFactory<>(config(servers));
        }

        @Bean
        ConsumerFactory<?, ?> us(@Value("${spring.kafka.bootstrap-servers}") String servers) {
            return new DefaultKafkaConsumerFactory<>(config(servers));
        }

        /** Boot's own wants one consumer factory. */
        @Bean
        String kafkaListenerContainerFactory() {
            return "none";
        }
    }

    @Spout(name = "misspelt", topics = "${in}", consumerFactory = "ue")
    @Publish(topic = "${out}", producerFactory = "eu")
    static class Misspelt extends Probe.TextSpout {}

    @Spout(name = "twin", topics = "${in}", groupId = "${kedge.name}.in", consumerFactory = "us")
    static class Twin extends Probe.TextSpout {}

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void amongSeveralFactoriesASpoutMustNameItsOwnAndTheLogSaysWhereThatLeads(CapturedOutput log) {
        app.partitions(1).with("kedge.auto-startup=false");
        assertThatThrownBy(() -> app.start(TwoConsumers.class, Home.class, Abroad.class, Twin.class, Misspelt.class))
                .hasMessageContainingAll(
                        "4 problems",
                        "Home: there are the ConsumerFactory beans [eu, us], and none is primary. Name one as its consumerFactory.",
                        "Misspelt: there is no ConsumerFactory bean 'ue'.",
                        "Misspelt @Publish: there is no ProducerFactory bean 'eu'.",
                        "in the group '" + app.group + "'");

        app.start(TwoConsumers.class, Abroad.class);

        assertThat(log)
                .contains("'abroad' reads [%s] from Kafka at %s"
                        .formatted(app.in, KafkaBroker.shared().bootstrapServers()));
    }
}
