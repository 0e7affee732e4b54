package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static dev.kedge.internal.kafka.App.steadily;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.Source;
import dev.kedge.SourceEmitter;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import dev.kedge.internal.assembly.Assembly;
import dev.kedge.internal.engine.Failure;
import dev.kedge.internal.engine.InputStats;
import dev.kedge.internal.engine.TaskStats;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Topics;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.springframework.dao.DataAccessResourceFailureException;

/** Brokers and databases that are down, locked or not needed. */
class ConnectionTest extends OnABroker {

    @BrokerTest
    @Tag("slow")
    void anApplicationStartsWithoutItsBrokerOutlastsAnOutageAndConnectsThroughSasl() {
        try (KafkaBroker broker =
                        KafkaBroker.builder().saslPlain("shop", "secret").start();
                App own = new App(broker)) {
            own.with(
                    "spring.kafka.bootstrap-servers=" + broker.saslBootstrapServers(),
                    "spring.kafka.security.protocol=SASL_PLAINTEXT",
                    "spring.kafka.properties.sasl.mechanism=PLAIN",
                    login("secret"),
                    "spring.kafka.producer.buffer-memory=32KB");
            List<String> values = App.numbered("value-", 5000);
            own.partitions(1)
                    .topics
                    .sendAll(values.stream()
                            .map(value -> Topics.record(own.in, "k", value))
                            .toList());
            broker.stop();

            App.Replica replica = own.start(Probe.holding(value -> true), Probe.TextSpout.class, GateBolt.class);
            replica.awaitTrouble("Kafka at " + broker.saslBootstrapServers() + " does not answer");
            assertThat(replica.status().isReachable()).isFalse();
            broker.start();
            eventually()
                    .until(() -> replica.operations().pending() == values.size()
                            && replica.status().troubles().isEmpty());

            // The broker goes away between reading and publishing.
            broker.stop();
            replica.probe().holds = value -> false;
            eventually()
                    .until(() -> replica.probe().seen.size() == values.size()
                            && !replica.status().isReachable());
            assertThat(replica.operations().pending()).isEqualTo(values.size());
            TaskStats sink =
                    replica.context().getBean(Assembly.class).engine().stats().task("__publish-" + own.out, 0);
            eventually().until(() -> sink.heartbeatAgeNanos() == 0);
            broker.start();

            own.awaitNoLag();
            assertThat(own.topics.readValues(own.out).stream().distinct().toList())
                    .isEqualTo(values);
            assertThat(own.topics.read(own.dlt)).isEmpty();
            eventually().until(() -> replica.status().troubles().isEmpty());
            replica.close();

            own.with(login("wrong")).start(Probe.BEANS).awaitTrouble("Authentication failed");
        }
    }

    private static String login(String password) {
        return "spring.kafka.properties.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule"
                + " required username=\"shop\" password=\"" + password + "\";";
    }

    /** Its database is down for as long as the probe holds values. */
    @Bolt("gate")
    @Publish(topic = "${out}")
    static class GateBolt {
        private final Probe probe;

        GateBolt(Probe probe) {
            this.probe = probe;
        }

        @Input(from = "in")
        String pass(String value, Tuple tuple) {
            if (probe.holds.test(value)) {
                probe.held.put(value, tuple);
                throw new DataAccessResourceFailureException("The database is down");
            }
            probe.seen.add(tuple);
            return value;
        }
    }

    @BrokerTest
    void whileTheDatabaseIsDownIntakeStopsNothingIsDeadLetteredAndItResumesByItself() {
        List<String> values = App.numbered("", 2000);
        // Probes go round the keys, a backoff apart.
        app.with("kedge.max-pending=100", "kedge.retry.backoff=1ms", "kedge.retry.max-backoff=1ms");
        app.partitions(1).send(0, values);
        App.Replica replica = app.start(Probe.holding(value -> true), Probe.TextSpout.class, GateBolt.class);

        eventually().until(() -> replica.probe().awaitHeld("0").attempt() > 15);
        assertThat(replica.probe().held).hasSize(100);
        assertThat(app.committed(0)).isZero();
        replica.probe().holds = value -> false;

        app.awaitNoLag();
        assertThat(app.topics.readValues(app.out)).hasSize(2000).doesNotHaveDuplicates();
        assertThat(app.topics.read(app.dlt)).isEmpty();
    }

    @BrokerTest
    void aPublishThatFailsLongAfterItWasSentIsNotAckedAndIsSentAgain() {
        app.with(
                "spring.kafka.producer.properties.delivery.timeout.ms=1500",
                "spring.kafka.producer.properties.request.timeout.ms=1000");
        app.partitions(1).send(0, "first");
        App.Replica replica = app.with("kedge.kafka.create-topics=false").start(PublishingTest.Relay.class);
        app.topics.create(app.out, 1);
        app.awaitNoLag();
        InputStats sink = replica.context()
                .getBean(Assembly.class)
                .engine()
                .stats()
                .task("__publish-" + app.out, 0)
                .inputs()
                .get(0);
        long failures = sink.failed(Failure.Reason.EXCEPTION);

        AdminCalls.await(app.topics.admin().deleteTopics(List.of(app.out)).all());
        eventually().until(() -> !app.topics.names().contains(app.out));
        app.send(0, "second");

        eventually().until(() -> sink.failed(Failure.Reason.EXCEPTION) > failures);
        assertThat(app.committed(0)).isEqualTo(1);
        app.topics.create(app.out, 1);
        app.awaitNoLag();
        assertThat(app.topics.readValues(app.out)).containsExactly("second");
    }

    @Spout("in")
    static class OneMessageSource implements Source<String> {
        private boolean sent;

        @Override
        public void next(SourceEmitter<String> out) {
            if (!sent) {
                out.emit("only", 1);
                sent = true;
            }
        }
    }

    @BrokerTest
    void aTopologyThatNeitherReadsNorPublishesOpensNoConnection() throws IOException {
        try (ServerSocketChannel server =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            server.configureBlocking(false);
            app.with("spring.kafka.bootstrap-servers=127.0.0.1:"
                    + server.socket().getLocalPort());

            App.Replica replica = app.start(OneMessageSource.class, Probe.ProbeBolt.class);

            replica.probe().awaitValues("only");
            steadily()
                    .failFast(() -> server.accept() != null)
                    .until(() -> replica.status().isReachable());
        }
    }

    @BrokerTest
    void aClientPropertyWithABadValueStopsStartUp() {
        app.with("spring.kafka.consumer.properties.max.poll.records=many");

        assertThatThrownBy(() -> app.start(Probe.BEANS)).hasStackTraceContaining("max.poll.records");
    }
}
