package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.TopologyOperations;
import dev.kedge.Tuple;
import dev.kedge.internal.assembly.OutboxFeature;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.spi.Outboxes;
import dev.kedge.internal.spi.StoreStatus;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.testbed.Backups;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.PostgresServer;
import dev.kedge.testbed.Topics;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** G15, on a real broker and PostgreSQL. A record's value is {@code <key>-<number>}. */
@EnabledIf("dev.kedge.testbed.PostgresServer#available")
@Execution(ExecutionMode.CONCURRENT)
class ExactlyOnceOnKafkaTest {

    private static final int KEYS = 7;

    private String url = PostgresServer.shared().newDatabase();
    private final List<String> sent = new ArrayList<>();
    private App app = configured(new App(), url);

    /** It can freeze its replica, as far as Kafka and the database can tell, at the commit of a transaction with records. */
    static class Freezer {

        final CountDownLatch thawed = new CountDownLatch(1);
        volatile boolean armed;
        volatile boolean frozen;

        void pass() throws InterruptedException {
            if (frozen) {
                thawed.await();
            }
        }

        @Bean
        DefaultKafkaProducerFactoryCustomizer freezing() {
            return factory -> factory.addPostProcessor(this::freezing);
        }

        @SuppressWarnings("unchecked")
        private <P> P freezing(P producer) {
            ProxyFactory proxy = new ProxyFactory(producer);
            proxy.addAdvice((MethodInterceptor) call -> {
                if (call.getMethod().getName().equals("commitTransaction")) {
                    frozen = frozen || armed;
                    pass();
                }
                return call.proceed();
            });
            return (P) proxy.getProxy();
        }

        @Bean
        HikariDataSource dataSource(@Value("${url}") String url) {
            HikariDataSource pool = new HikariDataSource() {
                @Override
                public Connection getConnection() throws SQLException {
                    try {
                        pass();
                    } catch (InterruptedException e) {
                        throw new SQLException(e);
                    }
                    return super.getConnection();
                }
            };
            pool.setJdbcUrl(url);
            pool.setMinimumIdle(0);
            pool.setMaximumPoolSize(4);
            pool.setConnectionTimeout(2_000);
            return pool;
        }
    }

    record Item(String key, String text) {}

    @Spout(name = "in", topics = "${in}")
    static class Items {
        @Read
        Item read(String value) {
            return new Item(value.substring(0, value.indexOf('-')), value);
        }
    }

    @Bolt(value = "pass", concurrency = 4)
    @Publish(topic = "${out}", exactlyOnce = true)
    static class Pass {
        @Input(from = "in", groupBy = "key")
        String pass(Item item) {
            return item.text();
        }
    }

    @Bolt("pass")
    @Publish(topic = "${out}")
    static class AtLeastOnce {
        @Input(from = "in", groupBy = "key")
        String pass(Item item) {
            return item.text();
        }
    }

    private static App configured(App app, String url) {
        return app.with("url=" + url, "spring.kafka.consumer.heartbeat-interval=200ms", "kedge.revoke-timeout=1ms");
    }

    @AfterEach
    void stopApplication() {
        app.close();
    }

    private Replica start() {
        return app.start(Freezer.class, Items.class, Pass.class);
    }

    private void send(int count) {
        List<String> values = IntStream.range(sent.size(), sent.size() + count)
                .mapToObj(number -> "k" + number % KEYS + "-" + number)
                .toList();
        sent.addAll(values);
        app.topics.sendAll(values.stream()
                .map(value -> Topics.record(app.in, keyOf(value), value))
                .toList());
    }

    private static String keyOf(String value) {
        return value.substring(0, value.indexOf('-'));
    }

    private static Map<String, List<String>> byKey(List<String> values) {
        return values.stream().collect(Collectors.groupingBy(ExactlyOnceOnKafkaTest::keyOf));
    }

    /** What a read_committed consumer gets, once it has so many and the outbox is empty. */
    private List<String> awaitPublished(int count) {
        app.awaitNoLag();
        eventually()
                .ignoreExceptions()
                .until(() -> waiting() == 0 && app.topics.readValues(app.out).size() >= count);
        return app.topics.readValues(app.out);
    }

    private void assertEachOnceAndInOrder() {
        assertThat(byKey(awaitPublished(sent.size()))).isEqualTo(byKey(sent));
    }

    private long waiting() {
        return new JdbcTemplate(new DriverManagerDataSource(url))
                .queryForObject("select count(*) from kedge_outbox_entry where stage < 2", Long.class);
    }

    private static List<String> troubles(Replica replica) {
        return replica.context().getBean(OutboxFeature.class).troubles();
    }

    private void rewind(int partitions) {
        Map<TopicPartition, OffsetAndMetadata> start = IntStream.range(0, partitions)
                .boxed()
                .collect(Collectors.toMap(each -> new TopicPartition(app.in, each), each -> new OffsetAndMetadata(0)));
        AdminCalls.await(
                app.topics.admin().alterConsumerGroupOffsets(app.group, start).all());
    }

    @Test
    void eachRecordIsSeenOnceAndInOrderThroughRebalancesAHopAndARewind() {
        app.partitions(2).with("kedge.distributed=true", "kedge.hops.partitions=2");
        app.topics.create(app.out, 3);
        send(3_000);
        Replica first = start();
        send(3_000);
        Replica second = start();
        send(3_000);
        eventually().until(() -> !second.status().partitions().isEmpty());
        send(3_000);
        first.close();
        assertEachOnceAndInOrder();
        second.close();

        rewind(2);
        send(10);
        app.with("kedge.components.pass.parallelism=3");
        Replica third = start();

        assertEachOnceAndInOrder();
        assertThat(third.context()
                        .getBean(Outboxes.class)
                        .outboxes()
                        .get(0)
                        .totals()
                        .duplicates()
                        .sum())
                .isGreaterThanOrEqualTo(12_000);
    }

    @Test
    void aFrozenSendersOpenTransactionIsAbortedLongBeforeItsTimeoutAndCannotCommitWhenItWakes() {
        app.partitions(1).with("spring.kafka.producer.properties.transaction.timeout.ms=600000");
        Replica zombie = start();
        Freezer freezer = zombie.context().getBean(Freezer.class);
        send(5);
        assertEachOnceAndInOrder();
        freezer.armed = true;
        send(5);
        eventually().until(() -> freezer.frozen);

        start();
        eventually().until(() -> app.topics.readValues(app.out).size() == sent.size());
        freezer.thawed.countDown();
        send(5);

        assertEachOnceAndInOrder();
    }

    @Bolt("pass")
    @Publish(topic = "${out}", exactlyOnce = true)
    static class Shaped {
        @Input(from = "in")
        Message<String> pass(Item item) {
            String text = item.key().equals("large") ? WithHops.noise(20_000) : item.text();
            return MessageBuilder.withPayload(text)
                    .setHeader(KafkaHeaders.KEY, item.key().equals("keyless") ? null : item.key())
                    .setHeader("kind", item.key())
                    .build();
        }
    }

    @Test
    void onlyTheRecordsThatTheBrokerRefusesBecomeLettersAndTheyCanBeReplayed() {
        String sink = "__publish-" + app.out;
        app.topics.create(app.out, 2, Map.of("max.message.bytes", "10000", "cleanup.policy", "compact"));
        List<String> good = IntStream.range(0, 3_000)
                .mapToObj(i -> "k" + i % KEYS + "-" + i)
                .toList();
        List<String> all = new ArrayList<>(good);
        all.addAll(2_000, List.of("keyless-1", "keyless-2"));
        all.add(700, "large-0");
        all.add(10, "keyless-0");
        app.partitions(1).with("spring.kafka.producer.batch-size=4000").send(0, all);
        TopologyOperations operations =
                app.start(Freezer.class, Items.class, Shaped.class).operations();

        assertThat(byKey(awaitPublished(good.size()))).isEqualTo(byKey(good));
        assertThat(operations.deadLetters(sink).map(letter -> letter.key() == null ? letter.value() : letter.key()))
                .containsExactlyInAnyOrder("large", "keyless-0", "keyless-1", "keyless-2");

        AdminCalls.await(app.topics
                .admin()
                .incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, app.out),
                        List.of(new AlterConfigOp(
                                new ConfigEntry("max.message.bytes", "100000"), AlterConfigOp.OpType.SET))))
                .all());
        // Until the broker has taken in the new limit, the letter comes back.
        eventually().until(() -> {
            operations.replayDeadLetters(sink, letter -> "large".equals(letter.key()));
            return app.topics.read(app.out).size() > good.size();
        });
        assertThat(app.topics.read(app.out))
                .filteredOn(record -> record.value().length == 20_000)
                .singleElement()
                .satisfies(record -> assertThat(WithHops.header(record, "kind")).isEqualTo("large"));
        assertThat(operations.deadLetters(sink)).hasSize(3);
    }

    @EnableTransactionManagement(proxyTargetClass = true)
    static class Transactions {
        @Bean
        JdbcTransactionManager transactionManager(DataSource database) {
            return new JdbcTransactionManager(database);
        }
    }

    @Bolt(value = "books", concurrency = 3)
    @Publish(topic = "${out}", exactlyOnce = true)
    static class Books {

        private final JdbcTemplate jdbc;

        Books(DataSource database) {
            this.jdbc = new JdbcTemplate(database);
        }

        @Input(from = "in")
        @Idempotent("text")
        @Transactional
        String enter(Item item, Tuple tuple) {
            jdbc.update("insert into book values (?)", item.text());
            if (item.text().endsWith("0") && tuple.attempt() == 1) {
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCommit(boolean readOnly) {
                        throw new IllegalStateException("The record has been appended, and is taken back");
                    }
                });
            }
            return item.text();
        }
    }

    @Test
    void transactionalHandlersThatRunSideBySideAndRollBackPublishJustTheirRows() {
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        jdbc.execute("create table book (id varchar)");
        app.partitions(1);
        send(200);

        app.start(Freezer.class, Transactions.class, Items.class, Books.class);

        assertEachOnceAndInOrder();
        assertThat(jdbc.queryForList("select id from book", String.class)).containsExactlyInAnyOrderElementsOf(sent);
    }

    @Test
    @Tag("slow")
    void afterARestorePublishingStopsUntilTheOperatorTakesTheRepeats() {
        Backups backups = new Backups(url);
        app.partitions(1).with("kedge.state.retention=5m");
        String backup;
        try (Replica replica = start()) {
            send(3);
            assertEachOnceAndInOrder();
            eventually().ignoreExceptions().until(() -> checkpoint().contains("\"offset\":3,"));
            backup = backups.take();
            send(2);
            assertEachOnceAndInOrder();
        }
        backups.restore(backup);

        try (Replica replica = start()) {
            Troubles store = replica.context().getBean(StoreStatus.class);
            app.with(awaitAdvice(store::troubles, "kedge.state.rollback.replay"));
            app.with(awaitAdvice(() -> troubles(replica), "kedge.outbox.resume"));
        }
        assertThat(app.topics.readValues(app.out)).hasSize(5);
        send(1);
        Replica replica = start();

        assertThat(awaitPublished(8))
                .containsExactlyInAnyOrder("k0-0", "k1-1", "k2-2", "k3-3", "k4-4", "k3-3", "k4-4", "k5-5");
        assertThat(troubles(replica)).isEmpty();
    }

    private String checkpoint() {
        return new JdbcTemplate(new DriverManagerDataSource(url))
                .queryForObject("select value_json from kedge_value where bolt like '%__checkpoint'", String.class);
    }

    private static String awaitAdvice(Supplier<List<String>> troubles, String property) {
        Pattern advice = Pattern.compile(property + "=\\w+");
        return eventually()
                .until(() -> advice.matcher(troubles.get().toString()).results().findFirst(), Optional::isPresent)
                .orElseThrow()
                .group();
    }

    @Test
    void aReleaseThatNeedsNoStoreStillSendsWhatWasLeftInTheOutbox() {
        app.partitions(1).with("kedge.kafka.create-topics=false");
        app.topics.create(app.name + ".kedge-outbox", 1);
        try (Replica replica = start()) {
            send(4);
            app.awaitNoLag();
            eventually().until(() -> troubles(replica).toString().contains(app.out + "' does not exist"));
        }
        app.topics.create(app.out, 1);

        app.start(Freezer.class, Items.class, AtLeastOnce.class);

        assertEachOnceAndInOrder();
    }

    @Test
    @Tag("slow")
    void outagesOfTheBrokerAndTheDatabaseThatOutlastATransactionLoseAndRepeatNothing() {
        try (KafkaBroker broker = KafkaBroker.builder().inChildJvm().start();
                PostgresServer postgres = PostgresServer.create()) {
            url = postgres.jdbcUrl();
            app = configured(new App(broker), url)
                    .partitions(1)
                    .with("spring.kafka.producer.properties.transaction.timeout.ms=2000");
            try (Replica replica = start()) {
                Freezer freezer = replica.context().getBean(Freezer.class);
                send(100);
                assertEachOnceAndInOrder();
                freezer.armed = true;
                send(100);
                eventually().until(() -> freezer.frozen);
                broker.kill();
                freezer.thawed.countDown();
                eventually().until(() -> troubles(replica).toString().contains("cannot publish"));
                broker.start();
                send(2_000);
                postgres.crash();
                send(100);
                eventually()
                        .during(Duration.ofSeconds(3))
                        .until(() -> troubles(replica).toString().contains("store is failing"));
                postgres.start();

                assertEachOnceAndInOrder();
                eventually().until(() -> troubles(replica).isEmpty());
            }
        }
    }
}
