package dev.kedge.internal.state;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.OnExpire;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.Shop.Refunds;
import dev.kedge.internal.state.TransactionalHandlerTest.Books;
import dev.kedge.internal.state.TransactionalHandlerTest.Transactions;
import dev.kedge.internal.state.store.Database;
import dev.kedge.internal.state.store.JdbcStore;
import dev.kedge.testbed.PgBouncer;
import dev.kedge.testbed.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/** G10 and G11 when no two transactions in a row share a session. */
@EnabledIf("dev.kedge.testbed.PgBouncer#available")
class PgBouncerTest {

    private static final int ORDERS = 20;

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

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void stateWindowsTimersAndTransactionalHandlersAreExact(boolean driverPrepares) throws SQLException {
        try (PgBouncer bouncer = PgBouncer.inFrontOf(PostgresServer.shared().newDatabase());
                HikariDataSource pool = new HikariDataSource();
                Cluster cluster = new Cluster()) {
            pool.setJdbcUrl(bouncer.jdbcUrl() + (driverPrepares ? "" : "&prepareThreshold=0"));
            openSessions(pool, 3);
            Database database = new Database(pool, new Database.Options(true, false, false));
            database.check();
            cluster.store = new JdbcStore(database);
            List<Throwable> failures = new ArrayList<>();
            cluster.fault = (replica, call) -> {
                try {
                    return call.proceed();
                } catch (RuntimeException e) {
                    failures.add(e);
                    throw e;
                }
            };
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            jdbc.execute("create table entry (id varchar)");
            Cluster.Replica shop = cluster.with("kedge.idle-timeout=2s")
                    .with(JdbcTemplate.class, jdbc)
                    .with(PlatformTransactionManager.class, new JdbcTransactionManager(pool))
                    .start(Transactions.class, Orders.class, Refunds.class, Books.class, Gmv.class, Quiet.class);

            for (int i = 0; i < ORDERS; i++) {
                cluster.topic("orders").send(order("o" + i, "m", 10));
                cluster.clock.runUntilIdle();
            }
            cluster.topic("orders").rewind();
            cluster.runFor(30);

            assertThat(failures.isEmpty()).isEqualTo(!driverPrepares);
            failures.clear();
            cluster.topic("orders").rewind();
            cluster.runFor(5);

            assertThat(failures).as("once Kedge has adapted").isEmpty();
            assertThat(cluster.topic("orders").deadLetters()).isEmpty();
            assertThat(jdbc.queryForList("select id from entry")).hasSize(ORDERS);
            assertThat(shop.bean(StateStore.class).get("books", "m", Long.class))
                    .contains(10L * ORDERS);
            assertThat(cluster.published("gmv", Long.class)).containsExactly(10L * ORDERS);
            assertThat(cluster.published("quiet", Long.class)).containsExactly((long) ORDERS);
        }
    }

    /** PgBouncer opens a session only when all that it has are in a transaction. */
    private static void openSessions(HikariDataSource pool, int count) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            connection.createStatement().execute("select 1");
            if (count > 1) {
                openSessions(pool, count - 1);
            }
        }
    }
}
