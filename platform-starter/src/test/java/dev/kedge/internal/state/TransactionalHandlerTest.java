package dev.kedge.internal.state;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.RetryLaterException;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.Tuple;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.Shop.Refunds;
import dev.kedge.internal.state.store.Database;
import dev.kedge.internal.state.store.JdbcStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.DefaultTransactionAttribute;
import org.springframework.transaction.interceptor.MatchAlwaysTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/** G10: a transactional handler's own writes commit with its key, or not at all. */
class TransactionalHandlerTest {

    private final Cluster cluster = new Cluster();
    private final FakeTopic orders = cluster.topic("orders");
    private final EmbeddedDatabase stateDatabase = newDatabase();
    private final EmbeddedDatabase otherDatabase = newDatabase();
    private JdbcTemplate books;

    @EnableTransactionManagement(proxyTargetClass = true)
    static class Transactions {}

    @Bolt("books")
    @Publish(topic = "entries")
    static class Books {
        private final JdbcTemplate jdbc;

        Books(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Input(from = "orders", groupBy = "merchantId")
        @Idempotent("orderId")
        @Transactional
        long enter(Order order, State<Long> balance, Tuple tuple) throws Exception {
            jdbc.update("insert into entry values (?)", order.orderId());
            balance.set(balance.orElse(0L) + order.amount());
            if (order.orderId().equals("flaky") && tuple.attempt() == 1) {
                throw new Exception("checked, so Spring alone would commit");
            }
            return balance.orElse(0L);
        }

        @Input(from = "refunds", groupBy = "merchantId")
        void refund(Order refund, State<Long> balance) {
            balance.set(balance.orElse(0L) - refund.amount());
        }
    }

    private static EmbeddedDatabase newDatabase() {
        return new EmbeddedDatabaseBuilder()
                .setType(EmbeddedDatabaseType.H2)
                .generateUniqueName(true)
                .build();
    }

    private Cluster.Replica start(EmbeddedDatabase own, Class<?> bolt) {
        Database database = new Database(stateDatabase, new Database.Options(true, false, true));
        database.check();
        cluster.store = new JdbcStore(database);
        books = new JdbcTemplate(own);
        books.execute("create table entry (id varchar)");
        return cluster.with(JdbcTemplate.class, books)
                .with(PlatformTransactionManager.class, new JdbcTransactionManager(own))
                .start(Transactions.class, Orders.class, Refunds.class, bolt);
    }

    @AfterEach
    void close() {
        cluster.close();
        stateDatabase.shutdown();
        otherDatabase.shutdown();
    }

    private List<String> entries() {
        return books.queryForList("select id from entry", String.class);
    }

    @Test
    void anyThrowRollsBackOnlyThatCallsWrites() {
        Cluster.Replica shop = start(stateDatabase, Books.class);

        for (String id : List.of("A", "flaky", "A", "B")) {
            cluster.topic("refunds").send(order(id, "m", 1));
            orders.send(order(id, "m", 100));
        }
        cluster.runFor(2);

        assertThat(entries()).containsExactly("A", "flaky", "B");
        assertThat(shop.bean(StateStore.class).get("books", "m", Long.class)).contains(296L);
    }

    @Test
    void aProcessThatDiesBeforeTheCommitLeavesNeitherTheWritesNorTheKey() {
        Cluster.Replica shop = start(stateDatabase, Books.class);
        cluster.fault = (replica, call) -> {
            Object result = call.proceed();
            if (call.getMethod().getName().equals("write")) {
                replica.kill();
                throw new RetryLaterException("killed");
            }
            return result;
        };
        orders.send(order("A", "m", 1));
        cluster.runFor(1);
        assertThat(entries()).isEmpty();

        cluster.fault = (replica, call) -> call.proceed();
        shop.restart();
        cluster.runFor(1);

        assertThat(entries()).containsExactly("A");
        assertThat(cluster.published("entries", Long.class)).containsExactly(1L);
    }

    @Test
    void aReplicaThatIsFencedTakesItsOwnWritesBack() {
        Cluster.Replica zombie = start(stateDatabase, Books.class);
        Cluster.Replica successor = cluster.start(Transactions.class, Orders.class, Refunds.class, Books.class);
        AtomicBoolean first = new AtomicBoolean(true);
        cluster.fault = (replica, call) -> {
            Object result = call.proceed();
            if (call.getMethod().getName().equals("read") && first.getAndSet(false)) {
                zombie.setFrozen(true);
                orders.give(0, successor);
                cluster.clock.runUntilIdle();
                zombie.setFrozen(false);
            }
            return result;
        };

        orders.send(order("A", "m", 1)).give(0, zombie);
        cluster.runFor(1);

        assertThat(entries()).containsExactly("A");
    }

    @Test
    void onAnotherDatabaseTheKeyIsWrittenAfterTheCommitAndAFailedWriteDoesNotRepeatIt() {
        start(otherDatabase, Books.class);
        AtomicBoolean first = new AtomicBoolean(true);
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("write") && first.getAndSet(false)) {
                throw new RetryLaterException("down");
            }
            return call.proceed();
        };

        orders.send(order("A", "m", 1), order("A", "m", 1), order("B", "m", 2));
        cluster.runFor(2);

        assertThat(entries()).containsExactly("A", "B");
        assertThat(cluster.published("entries", Long.class)).containsExactly(1L, 3L);
    }

    @Import(Books.class)
    static class WithAnotherInterceptor {

        @Bean
        TransactionInterceptor forServices() {
            TransactionInterceptor interceptor = new TransactionInterceptor();
            MatchAlwaysTransactionAttributeSource source = new MatchAlwaysTransactionAttributeSource();
            source.setTransactionAttribute(new DefaultTransactionAttribute(Propagation.REQUIRES_NEW.value()));
            interceptor.setTransactionAttributeSource(source);
            return interceptor;
        }
    }

    @Test
    void anInterceptorForOtherBeansDoesNotPartTheWritesFromTheKey() {
        start(stateDatabase, WithAnotherInterceptor.class);

        orders.send(order("flaky", "m", 1));
        cluster.runFor(2);

        assertThat(entries()).containsExactly("flaky");
    }

    @Bolt("apart")
    static class Apart {
        @Input(from = "orders")
        @Idempotent
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        void own(Order order) {}

        @Input(from = "refunds")
        @Idempotent
        @Transactional
        CompletionStage<String> later(Order refund) {
            return CompletableFuture.completedStage("");
        }
    }

    @Test
    void aTransactionThatCouldNotHoldTheKeyStopsStartUp() {
        assertThatThrownBy(() -> start(stateDatabase, Apart.class))
                .hasMessageContainingAll("own", "REQUIRES_NEW", "later", "before its stage completes");
    }
}
