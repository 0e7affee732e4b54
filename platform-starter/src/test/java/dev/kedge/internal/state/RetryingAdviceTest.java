package dev.kedge.internal.state;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.RetryPolicy;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.Tuple;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.spi.Warnings;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.TransactionalHandlerTest.Transactions;
import dev.kedge.internal.state.store.Database;
import dev.kedge.internal.state.store.JdbcStore;
import dev.kedge.testbed.PostgresServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.autoproxy.DefaultAdvisorAutoProxyCreator;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** G4 and G10: a call that throws changes nothing, also when it is an advice that calls again. */
class RetryingAdviceTest {

    private final Script script = new Script();

    @RegisterExtension
    final Cluster cluster = new Cluster().with(Script.class, script);

    private Cluster.Replica shop;

    static class Script {
        final AtomicInteger calls = new AtomicInteger();
        final AtomicInteger afterCommit = new AtomicInteger();
        final List<Runnable> pending = new ArrayList<>();
        int failures = 2;

        void failAtFirst() {
            if (calls.incrementAndGet() <= failures) {
                throw new IllegalStateException("not yet");
            }
        }
    }

    @EnableResilientMethods(proxyTargetClass = true)
    static class Resilience {}

    private void run(Class<?>... beans) {
        shop = cluster.start(
                Stream.concat(Stream.of(Orders.class), Stream.of(beans)).toArray(Class<?>[]::new));
        cluster.topic("orders").send(order("A", "m", 10));
        cluster.runFor(2);
    }

    private void runAdvised(Class<?> bolt, MethodInterceptor advice) {
        cluster.with(
                Advisor.class,
                new DefaultPointcutAdvisor(AnnotationMatchingPointcut.forMethodAnnotation(Input.class), advice));
        run(DefaultAdvisorAutoProxyCreator.class, bolt);
    }

    private static Object proceed(MethodInvocation invocation) {
        try {
            return ((ProxyMethodInvocation) invocation).invocableClone().proceed();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private void assertAppliedOnce() {
        assertThat(shop.bean(StateStore.class).get("sum", "m", Long.class)).contains(10L);
        assertThat(cluster.published("sums", Long.class)).containsExactly(10L);
        assertThat(cluster.published("sums").get(0).id()).endsWith("/sum:default:0");
        assertThat(warnings()).isEmpty();
    }

    private List<String> warnings() {
        return shop.bean(Warnings.class).troubles();
    }

    private static void add(Order order, State<Long> sum, Emitter<Long> out) {
        sum.set(sum.orElse(0L) + order.amount());
        out.emit(sum.orElse(0L));
    }

    @Bolt("sum")
    @Publish(topic = "sums")
    static class Sum {
        private final Script script;

        Sum(Script script) {
            this.script = script;
        }

        @Input(from = "orders", groupBy = "merchantId")
        @Retryable(delay = 0)
        public void handle(Order order, State<Long> sum, Emitter<Long> out) {
            add(order, sum, out);
            script.failAtFirst();
        }
    }

    @Test
    void springsRetryableStartsEachCallAfresh() {
        run(Resilience.class, Sum.class);

        assertAppliedOnce();
        assertThat(script.calls).hasValue(3);
    }

    @Test
    void soDoesAnAdviceThatProceedsAgainWithoutCloningItsInvocation() {
        runAdvised(Sum.class, invocation -> {
            while (true) {
                try {
                    return invocation.proceed();
                } catch (IllegalStateException again) {
                    assertThat(again).hasMessage("not yet");
                }
            }
        });

        assertAppliedOnce();
    }

    @Test
    @SuppressWarnings("unchecked")
    void aFallbackStartsFromWhatTheFailedCallWasGiven() {
        runAdvised(Sum.class, invocation -> {
            try {
                return invocation.proceed();
            } catch (IllegalStateException failed) {
                Object[] given = invocation.getArguments();
                add((Order) given[0], (State<Long>) given[1], (Emitter<Long>) given[2]);
                return null;
            }
        });

        assertAppliedOnce();
    }

    @Test
    void anAdviceThatRepeatsACallThatDidNotThrowIsWarnedOf() {
        script.failures = 0;

        runAdvised(Sum.class, invocation -> {
            proceed(invocation);
            return proceed(invocation);
        });

        assertThat(cluster.published("sums", Long.class)).containsExactly(10L, 20L);
        assertThat(warnings()).singleElement().asString().contains("Sum#handle", "both calls count");
    }

    @Bolt("sum")
    @Publish(topic = "sums")
    static class Later {
        private final Script script;

        Later(Script script) {
            this.script = script;
        }

        @Input(from = "orders", groupBy = "merchantId")
        public CompletableFuture<Void> handle(Order order, State<Long> sum, Emitter<Long> out) {
            return CompletableFuture.runAsync(
                    () -> {
                        add(order, sum, out);
                        script.failAtFirst();
                    },
                    script.pending::add);
        }
    }

    @SuppressWarnings("unchecked")
    private static CompletableFuture<Void> stageOf(MethodInvocation invocation) {
        return (CompletableFuture<Void>) proceed(invocation);
    }

    @Test
    void aStageThatFailedIsUndoneBeforeTheNextCall() {
        script.failures = 1;
        runAdvised(Later.class, invocation -> stageOf(invocation).exceptionallyCompose(e -> stageOf(invocation)));

        script.pending.get(0).run();
        script.pending.get(1).run();
        cluster.runFor(1);

        assertAppliedOnce();
    }

    @Test
    void aStageThatAnAdviceHasTimedOutChangesNothingLater() {
        script.failures = 0;
        runAdvised(Later.class, invocation -> {
            CompletableFuture<Void> slow = stageOf(invocation);
            slow.completeExceptionally(new TimeoutException());
            CompletionStage<Void> retried = slow.exceptionallyCompose(e -> stageOf(invocation));
            script.pending.get(1).run();
            script.pending.get(0).run();
            return retried;
        });

        assertAppliedOnce();
    }

    @Bolt("sliding")
    @Windowed(size = "10s", slide = "5s")
    @Publish(topic = "sums")
    static class Sliding {
        private int calls;

        @Input(from = "orders", groupBy = "merchantId")
        @Retryable(delay = 0)
        public void handle(Order order, State<Long> sum) {
            sum.set(sum.orElse(0L) + order.amount());
            if (calls++ % 2 == 0) {
                throw new IllegalStateException("once for each window");
            }
        }

        @WindowEnd
        public long end(Pane<String, Long> pane) {
            return pane.value();
        }
    }

    @Test
    void eachSlidingWindowCountsTheTupleOnce() {
        run(Resilience.class, Sliding.class);
        cluster.runFor(120);

        assertThat(cluster.published("sums", Long.class)).containsExactly(10L, 10L);
    }

    @Bolt("manual")
    @Publish(topic = "sums")
    static class Manual {
        private int calls;

        @Input(from = "orders", manualAck = true)
        @Retryable(delay = 0)
        public void handle(Tuple input, Emitter<Long> out) {
            out.emit(10L);
            if (calls++ == 0) {
                throw new IllegalStateException("not yet");
            }
            input.ack();
        }
    }

    @Test
    void emitsThatHaveAlreadyLeftAreWarnedOf() {
        run(Resilience.class, Manual.class);

        assertThat(warnings()).singleElement().asString().contains("Manual#handle", "already been sent");
    }

    @Bolt("sum")
    @Publish(topic = "sums")
    @RetryPolicy(attempts = 1)
    static class Entering {
        private final Script script;
        private final JdbcTemplate jdbc;

        Entering(Script script, JdbcTemplate jdbc) {
            this.script = script;
            this.jdbc = jdbc;
        }

        @Input(from = "orders", groupBy = "merchantId")
        @Retryable(delay = 0)
        @Transactional
        public void handle(Order order, State<Long> sum, Emitter<Long> out) {
            add(order, sum, out);
            jdbc.update("insert into entry values (?)", order.orderId());
            jdbc.execute("select 1 / " + script.calls.getAndIncrement());
        }
    }

    private JdbcTemplate useDatabase() {
        DriverManagerDataSource source =
                new DriverManagerDataSource(PostgresServer.shared().newDatabase());
        Database database = new Database(source, new Database.Options(true, false, false));
        database.check();
        cluster.store = new JdbcStore(database);
        JdbcTemplate jdbc = new JdbcTemplate(source);
        jdbc.execute("create table entry (id varchar)");
        cluster.with(JdbcTemplate.class, jdbc)
                .with(PlatformTransactionManager.class, new JdbcTransactionManager(source));
        return jdbc;
    }

    @Test
    @EnabledIf("dev.kedge.testbed.PostgresServer#available")
    void aRetryOutsideTransactionalGoesOnFromBeforeTheFailedStatement() {
        JdbcTemplate jdbc = useDatabase();

        run(Resilience.class, Transactions.class, Entering.class);

        assertAppliedOnce();
        assertThat(jdbc.queryForList("select id from entry", String.class)).containsExactly("A");
    }

    @Bolt("announce")
    static class Announcing {
        private final Script script;

        Announcing(Script script) {
            this.script = script;
        }

        @Input(from = "orders")
        @Idempotent
        @Retryable(delay = 0)
        @Transactional
        public void handle(Order order) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    script.afterCommit.incrementAndGet();
                }
            });
            script.failAtFirst();
        }
    }

    @Test
    @EnabledIf("dev.kedge.testbed.PostgresServer#available")
    void whatAFailedCallLeftForAfterTheCommitNeverRuns() {
        useDatabase();

        run(Resilience.class, Transactions.class, Announcing.class);

        assertThat(script.afterCommit).hasValue(1);
    }
}
