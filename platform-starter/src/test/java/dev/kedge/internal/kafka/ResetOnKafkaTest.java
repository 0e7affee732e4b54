package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.Pane;
import dev.kedge.Read;
import dev.kedge.RetryLaterException;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.Tuple;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.testbed.PostgresServer;
import dev.kedge.testbed.Topics;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.annotation.Bean;

/** Resets and reruns with a real broker, PostgreSQL, hops and two replicas. */
@Tag("slow")
@EnabledIf("dev.kedge.testbed.PostgresServer#available")
class ResetOnKafkaTest extends WithHops {
    private static final Instant START = Instant.parse("2020-01-01T00:00:00Z");
    private static final int ORDERS = 600;

    private static final Map<String, Outside> BY_APPLICATION = new ConcurrentHashMap<>();

    private final Outside outside = BY_APPLICATION.computeIfAbsent(app.name, name -> new Outside());

    record Order(String orderId, String merchantId, long amount, Instant time) {}

    record Minute(String merchantId, long sum) {}

    /** What all replicas' handlers share with the test. */
    static final class Outside {
        final Queue<String> mailed = new ConcurrentLinkedQueue<>();
        final Queue<String> charged = new ConcurrentLinkedQueue<>();
        final AtomicLong callsLeft = new AtomicLong(Long.MAX_VALUE);
        volatile long factor = 7;
        volatile long fee;
        volatile boolean refusesMinutes;
    }

    static class Surroundings {
        @Bean
        Outside outside(@Value("${kedge.name}") String name) {
            return BY_APPLICATION.get(name);
        }

        @Bean
        DataSource database(@Value("${database}") String url) {
            return DataSourceBuilder.create()
                    .url(url)
                    .username(PostgresServer.USER)
                    .password(PostgresServer.PASSWORD)
                    .build();
        }
    }

    @Spout(name = "in", topics = "${in}", eventTime = "time")
    static class Orders {
        @Read
        Order read(Order order) {
            return order;
        }
    }

    @Bolt("charge")
    record Charge(Outside outside) {
        @Idempotent("orderId")
        @Input(from = "in", groupBy = "orderId")
        Order charge(Order order) {
            outside.charged.add(order.orderId());
            return new Order(order.orderId(), order.merchantId(), order.amount() - outside.fee, order.time());
        }
    }

    /** Behind a hop that the replay takes too. */
    @Bolt("mail")
    record Mail(Outside outside) {
        @Input(from = "charge")
        void send(Order order) {
            if (order.amount() < 0) {
                throw new NonRetryableException("The amount is negative");
            }
            outside.mailed.add(order.orderId());
        }
    }

    @Bolt("minutes")
    @Windowed(size = "1m")
    record Minutes(Outside outside) {
        @Input(from = "charge", groupBy = "merchantId")
        void add(Order order, Tuple tuple, State<Long> sum) {
            assertThat(tuple.annotations()).isEmpty();
            if (outside.callsLeft.decrementAndGet() < 0) {
                throw new RetryLaterException("Held up by the test");
            }
            sum.set(sum.orElse(0L) + outside.factor * order.amount());
        }

        @WindowEnd
        Minute end(Pane<String, Long> pane) {
            return new Minute(pane.key(), pane.value());
        }
    }

    @Bolt("total")
    record Total(Outside outside) {
        @Input(from = "minutes", groupBy = "merchantId")
        void add(Minute minute, State<Long> total) {
            if (outside.refusesMinutes) {
                throw new NonRetryableException("The total is too large");
            }
            total.set(total.orElse(0L) + minute.sum());
        }
    }

    @BeforeEach
    void shareADatabase() {
        app.partitions(3).with("database=" + PostgresServer.shared().newDatabase());
    }

    private Replica start() {
        return app.start(Surroundings.class, Orders.class, Charge.class, Mail.class, Minutes.class, Total.class);
    }

    private ProducerRecord<byte[], byte[]> order(int partition, String id, String merchant, Instant time) {
        String json =
                "{\"orderId\":\"%s\",\"merchantId\":\"%s\",\"amount\":1,\"time\":\"%s\"}".formatted(id, merchant, time);
        return new ProducerRecord<>(
                app.in, partition, null, Topics.record(app.in, null, json).value());
    }

    /** Some seconds' orders, and then one in each partition that closes their windows. */
    private void send(int from, int count) {
        app.topics.sendAll(IntStream.range(from, from + count + 3)
                .mapToObj(i -> i < from + count
                        ? order(i % 3, "o" + i, "m" + i % 5, START.plusSeconds(i))
                        : order(i % 3, "o" + i, "clock", START.plusSeconds(from + count + 120)))
                .toList());
    }

    private static long total(Replica replica) {
        StateStore state = replica.context().getBean(StateStore.class);
        return IntStream.range(0, 5)
                .mapToLong(i -> state.get("total", "m" + i, Long.class).orElse(0L))
                .sum();
    }

    private static Resets resets(Replica replica) {
        return replica.context().getBean(Resets.class);
    }

    @Test
    void twoReplicasReplayABranchThroughTheLossOfBothAndMailNothingAgain() {
        Replica first = start();
        Replica second = start();
        send(0, ORDERS);
        eventually().until(() -> total(first) == 7 * ORDERS && outside.mailed.size() >= ORDERS + 3);
        awaitDrained("charge");
        outside.mailed.clear();
        outside.factor = 1;
        outside.callsLeft.set(ORDERS / 2);

        second.operations().resetAndReplay(Instant.EPOCH, "minutes", "total");
        eventually().until(() -> outside.callsLeft.get() < 0);
        assertThat(resets(first).status().orElseThrow().phase()).isIn("switching", "replaying");
        first.close();
        second.close();
        send(1_000, 60);
        outside.callsLeft.set(Long.MAX_VALUE);
        Replica third = start();
        Replica fourth = start();

        eventually().until(() -> resets(fourth).status().orElseThrow().phase().equals("done"));
        eventually().until(() -> total(third) >= ORDERS + 60 && outside.mailed.size() >= 63);
        awaitDrained("total");
        assertThat(total(fourth)).isEqualTo(ORDERS + 60);
        assertThat(outside.mailed).allMatch(id -> id.matches("o1\\d{3}"));
        assertThat(outside.charged).doesNotHaveDuplicates();
        assertThat(third.context().getBeanProvider(Troubles.class).stream().flatMap(each -> each.troubles().stream()))
                .isEmpty();
    }

    @Test
    void aResultFromBeforeTheResetDoesNotCountWhenItsLetterIsReplayed() {
        outside.refusesMinutes = true;
        Replica shop = start();
        send(0, 30);
        awaitLetters("total", 5);
        outside.refusesMinutes = false;
        outside.factor = 1;
        shop.operations().resetAndReplay(Instant.EPOCH, "minutes", "total");
        eventually()
                .until(() -> total(shop) == 30
                        && resets(shop).status().orElseThrow().phase().equals("done"));

        assertThat(shop.operations().replayDeadLetters("__hop.total", letter -> !"clock".equals(letter.key())))
                .isEqualTo(5);

        awaitDrained("total");
        assertThat(total(shop)).isEqualTo(30);
    }

    @Test
    void itIsRefusedIfKafkaHasDeletedRecordsThatItMayNeed() {
        Replica shop = start();
        send(0, 30);
        app.awaitNoLag();
        AdminCalls.await(app.topics
                .admin()
                .deleteRecords(Map.of(new TopicPartition(app.in, 1), RecordsToDelete.beforeOffset(2)))
                .all());

        assertThatIllegalStateException()
                .isThrownBy(() -> shop.operations().resetAndReplay(Instant.EPOCH, "charge", "minutes", "total"))
                .withMessageContaining("Kafka has deleted records of " + app.in + "-1");
    }

    @Test
    void theLetterOfARecordThatFailsInAReplayIsAsOldAsTheRecord() {
        Replica shop = start();
        long written = app.topics.send(app.in, null, "no JSON").timestamp();
        app.awaitNoLag();

        shop.operations().resetAndReplay(Instant.EPOCH, "minutes", "total");

        ConsumerRecord<byte[], byte[]> second =
                eventually().until(() -> app.topics.read(app.dlt), letters -> letters.size() == 2).stream()
                        .max(Comparator.comparing(ConsumerRecord::timestamp))
                        .orElseThrow();
        assertThat(ByteBuffer.wrap(second.headers()
                                .lastHeader("kedge-first-failure")
                                .value())
                        .getLong())
                .isEqualTo(written);
    }

    @Test
    void aLetterOfAHopRunsAMendedBoltAgain() {
        outside.fee = 2;
        Replica shop = app.start(Surroundings.class, Orders.class, Charge.class, Mail.class);
        app.topics.sendAll(List.of(order(0, "A", "m", START), order(0, "B", "m", START)));
        awaitLetters("charge", 2);
        outside.fee = 0;

        long sent = shop.operations()
                .replayDeadLetters("__hop.charge", letter -> letter.origin().offset() == 1, "charge");

        assertThat(sent).isOne();
        eventually().untilAsserted(() -> assertThat(outside.mailed).containsExactly("B"));
        assertThat(outside.charged).containsExactlyInAnyOrder("A", "B", "B");
    }
}
