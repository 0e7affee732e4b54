package dev.kedge.internal.state.store;

import static dev.kedge.internal.state.Shop.order;
import static dev.kedge.internal.state.store.JdbcStoreContract.checked;
import static dev.kedge.internal.state.store.JdbcStoreContract.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.zaxxer.hikari.HikariDataSource;
import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.OnExpire;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.RetryLaterException;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.testbed.DatabaseProduct;
import dev.kedge.testbed.MySqlServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** G7, G10 and G11 for an application on MySQL or MariaDB, and what does not depend on the driver. */
abstract class MySqlServerContract {

    abstract DatabaseProduct product();

    MySqlServer server() {
        return MySqlServer.shared(product());
    }

    @EnableTransactionManagement(proxyTargetClass = true)
    static class Transactions {}

    @Bolt("books")
    static class Books {
        private final JdbcTemplate jdbc;

        Books(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Input(from = "orders", groupBy = "merchantId")
        @Idempotent("orderId")
        @Transactional
        void enter(Order order, State<Long> balance) {
            jdbc.update("insert into entry values (?)", order.amount());
            balance.set(balance.orElse(0L) + order.amount());
        }
    }

    @Bolt("gmv")
    @Windowed(size = "5s")
    @Publish(topic = "gmv")
    static class Gmv {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> sum) {
            sum.set(sum.orElse(0L) + order.amount());
        }

        @WindowEnd
        long end(Pane<String, Long> pane) {
            return pane.value();
        }
    }

    @Bolt("quiet")
    @Publish(topic = "quiet")
    static class Quiet {
        @Input(from = "orders", groupBy = "merchantId")
        void count(Order order, State<Long> count) {
            count.set(count.orElse(0L) + 1);
            count.expireAt(order.time().plusSeconds(5));
        }

        @OnExpire
        long expire(Expired<String, Long> expired) {
            return expired.value();
        }
    }

    @Bolt("text")
    static class Text {
        @Input(from = "orders", groupBy = "merchantId")
        void write(Order order, State<String> text) {
            text.set(text.orElse("") + "x".repeat((int) order.amount()));
        }
    }

    @Test
    void stateWindowsTimersAndTransactionalHandlersAreExactThroughARewindAndAReset() {
        List<String> merchants = List.of("m", "M", "m ", "\ud83d\ude00");
        try (HikariDataSource database = pool(server().newDatabase());
                Cluster cluster = new Cluster()) {
            cluster.store = checked(database, true);
            JdbcTemplate jdbc = new JdbcTemplate(database);
            jdbc.execute("create table entry (amount bigint)");
            Cluster.Replica shop = cluster.with("kedge.idle-timeout=2s")
                    .with(JdbcTemplate.class, jdbc)
                    .with(PlatformTransactionManager.class, new JdbcTransactionManager(database))
                    .start(Transactions.class, Orders.class, Books.class, Gmv.class, Quiet.class, Text.class);

            for (int i = 0; i < 8; i++) {
                cluster.topic("orders").send(order("o" + i, merchants.get(i % 4), 1 + i % 4));
            }
            cluster.clock.runUntilIdle();
            cluster.topic("orders").rewind();
            cluster.runFor(15);
            cluster.reset(shop, Cluster.START, "text");
            cluster.runFor(10);

            assertThat(cluster.topic("orders").deadLetters()).isEmpty();
            assertThat(jdbc.queryForList("select amount from entry")).hasSize(8);
            assertThat(cluster.published("gmv", Long.class)).containsExactlyInAnyOrder(2L, 4L, 6L, 8L);
            assertThat(cluster.published("quiet", Long.class)).containsExactly(2L, 2L, 2L, 2L);
            StateStore state = shop.bean(StateStore.class);
            assertThat(merchants)
                    .map(merchant -> state.get("books", merchant, Long.class).orElseThrow())
                    .containsExactly(2L, 4L, 6L, 8L);
            assertThat(cluster.store.hasRows(new Namespace("shop/text", Namespace.Kind.VALUE)))
                    .as("what the reset has replaced")
                    .isFalse();
            try (Stream<Map.Entry<String, String>> texts = state.scan("text", String.class, String.class)) {
                assertThat(texts).map(text -> text.getValue().length()).containsExactlyInAnyOrder(2, 4, 6, 8);
            }
        }
    }

    @Test
    void aValueThatIsTooLargeForTheServerIsADeadLetterAndTheRestOfItsRoundCounts() {
        server().whileSet("max_allowed_packet", "1048576", () -> {
            try (HikariDataSource database = pool(server().newDatabase());
                    Cluster cluster = new Cluster()) {
                cluster.store = checked(database, true);
                Cluster.Replica shop = cluster.start(Orders.class, Text.class);

                cluster.topic("orders").send(order("a", "m", 1), order("b", "m", 2_000_000), order("c", "m", 2));
                cluster.runFor(2);

                assertThat(shop.bean(StateStore.class).get("text", "m", String.class))
                        .contains("xxx");
                assertThat(cluster.topic("orders").deadLetters())
                        .singleElement()
                        .satisfies(cause -> assertThat(cause).hasMessageContaining("max_allowed_packet"));
            }
        });
    }

    @Test
    @Tag("slow")
    void aReplicaThatFreezesInsideItsCommitLosesItsLocksToItsSuccessor() {
        DataSource database = new DriverManagerDataSource(server().newDatabase());
        Store shared = checked(database, true);
        Changes tuple = new Changes(
                new Namespace("shop/total", Namespace.Kind.VALUE),
                0,
                List.of(StoreContract.mark(5)),
                List.of(),
                List.of(),
                List.of(),
                StateRow.NEVER);
        CompletableFuture<Boolean> successor = new CompletableFuture<>();

        assertThatExceptionOfType(RuntimeException.class)
                .isThrownBy(() -> new TransactionTemplate(new JdbcTransactionManager(database))
                        .executeWithoutResult(frozen -> {
                            shared.write(tuple);
                            assertThat(successor.completeAsync(() -> shared.write(tuple)))
                                    .succeedsWithin(Duration.ofSeconds(60));
                        }))
                .matches(SqlFailures::isUnreachable);
        assertThat(successor).isCompletedWithValue(true);
    }

    @Test
    @Tag("slow")
    void aServerThatIsDownAtStartUpIsAnOutageAndIsSetUpWhenItComes() {
        String url = server().newDatabase();
        Store waiting;
        server().crash();
        try {
            waiting = checked(new DriverManagerDataSource(url), true);

            assertThatExceptionOfType(RetryLaterException.class).isThrownBy(() -> waiting.watermark("shop/total"));
        } finally {
            server().start();
        }
        assertThat(waiting.watermark("shop/total")).isEqualTo(Store.NO_WATERMARK);
    }
}
