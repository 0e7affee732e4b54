package dev.kedge.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.TopologyOperations;
import dev.kedge.autoconfigure.KedgeAutoConfiguration;
import dev.kedge.autoconfigure.KedgeHopAutoConfiguration;
import dev.kedge.autoconfigure.KedgeKafkaAutoConfiguration;
import dev.kedge.autoconfigure.KedgeStateAutoConfiguration;
import dev.kedge.internal.spi.BrokerStatus;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Topics;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/**
 * A test's own application, with topics and a name that no other test has. Its beans find the topics as {@code ${in}}
 * and {@code ${out}}, and its spout is called "in". Each {@link #start} is another replica, or the next run.
 */
final class App implements AutoCloseable {

    final String name = Topics.uniqueName("app");
    final String in = name + "-in";
    final String out = name + "-out";
    final String dlt = in + "-dlt";
    final String group = name + ".in";
    final Topics topics;

    private final List<String> properties = new ArrayList<>();
    private final Deque<Replica> replicas = new ArrayDeque<>();

    App() {
        this(KafkaBroker.shared());
    }

    App(KafkaBroker broker) {
        this.topics = broker.topics();
        with(
                "kedge.name=" + name,
                "in=" + in,
                "out=" + out,
                "spring.kafka.bootstrap-servers=" + broker.bootstrapServers(),
                "spring.kafka.properties.enable.metrics.push=false",
                "kedge.commit-interval=50ms",
                "kedge.shutdown-timeout=500ms",
                "kedge.message-timeout=10m",
                "kedge.retry.backoff=10ms",
                "kedge.retry.max-backoff=100ms");
    }

    static ConditionFactory eventually() {
        return Awaitility.await()
                .dontCatchUncaughtExceptions()
                .atMost(Duration.ofSeconds(Long.getLong("patience", 90)))
                .pollInterval(Duration.ofMillis(50));
    }

    /** For what must stay so through several polls and commits. */
    static ConditionFactory steadily() {
        return eventually().during(Duration.ofMillis(600));
    }

    App with(String... more) {
        properties.addAll(List.of(more));
        return this;
    }

    App partitions(int count) {
        topics.create(in, count);
        return this;
    }

    /** Writes records without keys to a partition of the spout's topic. */
    void send(int partition, String... values) {
        send(partition, List.of(values));
    }

    void send(int partition, List<String> values) {
        topics.sendAll(values.stream()
                .map(value -> new ProducerRecord<byte[], byte[]>(in, partition, null, value.getBytes(UTF_8)))
                .toList());
    }

    static List<String> numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
    }

    long committed(int partition) {
        return topics.committed(group, in).getOrDefault(partition, 0L);
    }

    void recreate(String topic, int count) {
        AdminCalls.await(topics.admin().deleteTopics(List.of(topic)).all());
        eventually().ignoreExceptions().until(() -> topics.create(topic, count), Objects::nonNull);
    }

    void awaitNoLag() {
        eventually().until(() -> topics.lag(group, in) == 0);
    }

    Replica start(Class<?>... beans) {
        return start(new Probe(), beans);
    }

    Replica start(Probe probe, Class<?>... beans) {
        Replica replica = new Replica(contextOf(properties, probe, beans), probe);
        replicas.push(replica);
        return replica;
    }

    static ConfigurableApplicationContext contextOf(List<String> properties, Probe probe, Class<?>... beans) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.getBeanFactory().setConversionService(ApplicationConversionService.getSharedInstance());
        TestPropertyValues.of(properties).applyTo(context);
        context.registerBean(Probe.class, () -> probe);
        context.register(beans);
        context.register(Configurations.getClasses(AutoConfigurations.of(
                JacksonAutoConfiguration.class,
                KafkaAutoConfiguration.class,
                KedgeAutoConfiguration.class,
                KedgeKafkaAutoConfiguration.class,
                KedgeStateAutoConfiguration.class,
                KedgeHopAutoConfiguration.class)));
        context.refresh();
        return context;
    }

    @Override
    public void close() {
        replicas.forEach(Replica::close);
    }

    record Replica(ConfigurableApplicationContext context, Probe probe) implements AutoCloseable {

        TopologyOperations operations() {
            return context.getBean(TopologyOperations.class);
        }

        BrokerStatus status() {
            return context.getBean(BrokerStatus.class);
        }

        Optional<BrokerStatus.Partition> partition(int number) {
            return status().partitions().stream()
                    .filter(each -> each.partition() == number)
                    .findFirst();
        }

        void awaitPartitions(int count) {
            eventually().until(() -> status().partitions().size() == count);
        }

        void awaitTrouble(String words) {
            eventually().untilAsserted(() -> assertThat(status().troubles()).anyMatch(each -> each.contains(words)));
        }

        @Override
        public void close() {
            context.close();
        }
    }
}
