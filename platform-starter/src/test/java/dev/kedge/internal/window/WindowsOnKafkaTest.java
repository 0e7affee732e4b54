package dev.kedge.internal.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kedge.TopologyOperations;
import dev.kedge.autoconfigure.KedgeAutoConfiguration;
import dev.kedge.autoconfigure.KedgeKafkaAutoConfiguration;
import dev.kedge.autoconfigure.KedgeStateAutoConfiguration;
import dev.kedge.internal.spi.Watermarks;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.Shop.Refunds;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.PostgresServer;
import dev.kedge.testbed.Topics;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.Lifecycle;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import tools.jackson.databind.json.JsonMapper;

/** G11 where the broker's own answers matter: its commits, their event times, and its end offsets. */
class WindowsOnKafkaTest {

    private static final Instant THEN = Instant.parse("2010-12-01T08:00:00Z");
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final Topics topics = KafkaBroker.shared().topics();
    private final String prefix = Topics.uniqueName("windows") + '.';

    @Test
    void historyGivesTheRightWindowsAcrossAPauseAndARestartAndTheLastClosesWhenAllIsQuiet(@TempDir Path directory) {
        List.of("orders", "refunds", "gmv", "late").forEach(topic -> topics.create(prefix + topic, 3));
        IntStream.range(0, 200).forEach(i -> send("orders", i / 100, new Order("o" + i, "m", 2, second(i % 100))));
        send("orders", 0, new Order("tomorrow", "m", 500, Instant.now().plus(Duration.ofDays(1))));
        ApplicationContextRunner shop = shop("jdbc:h2:file:" + directory.resolve("state"));
        send("refunds", 1, new Order("r", "m", 1, second(50)));

        shop.withPropertyValues("kedge.auto-startup=false").run(context -> {
            context.getBean(TopologyOperations.class).pause("refunds");
            context.getBean("kedgeTopology", Lifecycle.class).start();
            await().atMost(PATIENCE).until(() -> topics.lag(prefix + "shop.orders", prefix + "orders") == 0);
            await().during(Duration.ofSeconds(3)).atMost(PATIENCE).until(this::results, Set::isEmpty);
        });
        shop.run(context -> await().atMost(PATIENCE).until(() -> results().size() >= 100));

        assertThat(results())
                .isEqualTo(IntStream.range(0, 100)
                        .mapToObj(i -> new Gmv("m", second(i), i == 50 ? 3 : 4))
                        .collect(Collectors.toSet()));
        assertThat(topics.readValues(prefix + "late")).isEmpty();
    }

    /** Makes a timekeeper wait for each connection, as it does when handlers have all of the pool's. */
    static final class StarvedPool implements BeanPostProcessor {
        final AtomicBoolean starved = new AtomicBoolean(true);

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            return !(bean instanceof DataSource pool)
                    ? bean
                    : new DelegatingDataSource(pool) {
                        @Override
                        public Connection getConnection() throws SQLException {
                            if (Thread.currentThread().getName().equals("kedge-gmv-time") && starved.get()) {
                                new CompletableFuture<>()
                                        .completeOnTimeout(0, 5_500, TimeUnit.MILLISECONDS)
                                        .join();
                            }
                            return super.getConnection();
                        }
                    };
        }
    }

    @Test
    @Tag("slow")
    @EnabledIf("dev.kedge.testbed.PostgresServer#available")
    void emptyPartitionsGoIdleHoweverLongTheTimekeeperWaitsForAConnection() {
        List.of("orders", "refunds", "gmv", "late").forEach(topic -> topics.create(prefix + topic, 2));
        send("orders", 0, new Order("first", "m", 2, second(0)));
        send("orders", 0, new Order("second", "m", 3, second(10)));

        shop(PostgresServer.shared().newDatabase()).withBean(StarvedPool.class).run(context -> {
            Watermarks watermarks = context.getBean(Watermarks.class);
            await().atMost(PATIENCE)
                    .until(() -> watermarks.watermark("gmv") >= second(1).toEpochMilli());
            context.getBean(StarvedPool.class).starved.set(false);
            await().atMost(PATIENCE).until(() -> results().size() == 2);
        });

        assertThat(results()).containsOnly(new Gmv("m", second(0), 2), new Gmv("m", second(10), 3));
    }

    private ApplicationContextRunner shop(String database) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        KafkaAutoConfiguration.class,
                        JacksonAutoConfiguration.class,
                        DataSourceAutoConfiguration.class,
                        KedgeAutoConfiguration.class,
                        KedgeKafkaAutoConfiguration.class,
                        KedgeStateAutoConfiguration.class))
                .withUserConfiguration(Orders.class, Refunds.class, Gmv.PerMinute.class)
                .withPropertyValues(
                        "spring.kafka.bootstrap-servers=" + KafkaBroker.shared().bootstrapServers(),
                        "spring.datasource.url=" + database,
                        "kedge.name=" + prefix + "shop",
                        "kedge.commit-interval=100ms",
                        "kedge.idle-timeout=1s",
                        "topics=" + prefix,
                        "gmv.size=1s",
                        "gmv.lateness=1s");
    }

    private static Instant second(int number) {
        return THEN.plusSeconds(number);
    }

    private void send(String topic, int partition, Order order) {
        topics.send(new ProducerRecord<>(
                prefix + topic, partition, null, JsonMapper.shared().writeValueAsBytes(order)));
    }

    private Set<Gmv> results() {
        return topics.readValues(prefix + "gmv").stream()
                .map(json -> JsonMapper.shared().readValue(json, Gmv.class))
                .collect(Collectors.toSet());
    }
}
