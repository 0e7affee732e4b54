package dev.kedge.internal.state.outbox;

import static dev.kedge.internal.state.Shop.order;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.assertj.core.api.InstanceOfAssertFactories.THROWABLE;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.InvalidTopologyException;
import dev.kedge.Join;
import dev.kedge.Letter;
import dev.kedge.NonRetryableException;
import dev.kedge.OnExpire;
import dev.kedge.Origin;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.RetryLaterException;
import dev.kedge.State;
import dev.kedge.TopologyOperations;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.assembly.OutboxFeature;
import dev.kedge.internal.assembly.OutboxTargets;
import dev.kedge.internal.spi.FailureNote;
import dev.kedge.internal.spi.NotedLetter;
import dev.kedge.internal.spi.Outboxes;
import dev.kedge.internal.spi.Reruns;
import dev.kedge.internal.spi.Warnings;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.Cluster.Replica;
import dev.kedge.internal.state.FakeTopic;
import dev.kedge.internal.state.Shop;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.Shop.Orders;
import dev.kedge.internal.state.store.Database;
import dev.kedge.internal.state.store.JdbcStore;
import dev.kedge.internal.state.store.OutboxStore;
import dev.kedge.internal.state.store.UnusableStoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** G15, on a virtual clock, where a fault can strike at each step. */
class ExactlyOnceTest {

    private static final String SINK = "__publish-out";

    private static final List<String> EVERY_STEP = Stream.of(
                    "append", "status", "claim", "fence", "position", "take", "send", "commit")
            .flatMap(request -> Stream.of("before " + request, "after " + request))
            .toList();

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final FakeTopic orders = cluster.topic("orders");
    private final ModelTopics kafka = new ModelTopics(cluster.clock);
    private final ModelTopics.Topic out = kafka.topic("out");
    private final List<String> sent = new ArrayList<>();
    private int largestRecord = Integer.MAX_VALUE;

    /** Hears of each request about the outbox, to the store or the topic: once before it and once after. */
    private Consumer<String> atStep = step -> {};

    @Bolt(value = "pass", parallelism = 2)
    @Publish(topic = "out", exactlyOnce = true)
    static class Pass {
        @Input(from = "orders", groupBy = "merchantId")
        String pass(Order order) {
            return order.orderId();
        }
    }

    @Bolt("pass")
    @Publish(topic = "out")
    static class AtLeastOnce {
        @Input(from = "orders", groupBy = "merchantId")
        String pass(Order order, State<Long> unused) {
            return order.orderId();
        }
    }

    @Bolt("total")
    @Publish(topic = "out", exactlyOnce = true)
    static class Total {
        @Input(from = "orders", groupBy = "merchantId")
        long add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
            return total.orElse(0L);
        }
    }

    ExactlyOnceTest() {
        cluster.with(OutboxTargets.class, kafka.targets());
        kafka.hook = (request, work) -> {
            atStep.accept("before " + request);
            work.run();
            atStep.accept("after " + request);
        };
        cluster.fault = (replica, call) -> {
            Object result = call.proceed();
            return result instanceof OutboxStore outboxes ? watched(outboxes, replica) : result;
        };
    }

    private OutboxStore watched(OutboxStore outboxes, Replica replica) {
        ProxyFactory proxy = new ProxyFactory(outboxes);
        proxy.addAdvice((MethodInterceptor) call -> {
            String name = call.getMethod().getName();
            if (name.equals("isDurable")) {
                return true;
            }
            if (!replica.isAlive()) {
                throw new RetryLaterException("This replica is dead");
            }
            if (name.equals("append")
                    && EntryFormat.read(((OutboxStore.Entry) ((List<?>) call.getArguments()[2]).get(0)).body()).stream()
                            .anyMatch(record -> record.size() > largestRecord)) {
                throw new NonRetryableException("Too large to store");
            }
            atStep.accept("before " + name);
            Object result = call.proceed();
            atStep.accept("after " + name);
            return result;
        });
        return (OutboxStore) proxy.getProxy();
    }

    private void send(int count) {
        for (int i = 0; i < count; i++) {
            sent.add("o" + sent.size());
            orders.send(order(sent.get(sent.size() - 1), "m", 1));
        }
    }

    /** Runs the fault once, when the step comes after it has been passed so many times. */
    private AtomicBoolean atStep(String name, int passed, Runnable fault) {
        AtomicInteger seen = new AtomicInteger();
        AtomicBoolean struck = new AtomicBoolean();
        atStep = step -> {
            if (step.equals(name) && seen.getAndIncrement() == passed) {
                struck.set(true);
                fault.run();
            }
        };
        return struck;
    }

    /** Tries each step when it first comes, which it must, and the next two times if it does. */
    private void atEveryStep(Runnable before, Runnable fault) {
        for (String step : EVERY_STEP) {
            for (int passed = 0; passed < 3; passed++) {
                before.run();
                AtomicBoolean struck = atStep(step, passed, fault);
                send(3);
                cluster.runFor(6);
                atStep = any -> {};
                assertThat(struck.get() || passed > 0).as(step).isTrue();
            }
        }
    }

    private void failAt(String... steps) {
        atStep = step -> {
            if (List.of(steps).contains(step)) {
                throw new RetryLaterException("Down");
            }
        };
    }

    private static List<String> troubles(Replica replica) {
        return replica.bean(OutboxFeature.class).troubles();
    }

    private static Outboxes.Entry outbox(Replica replica) {
        return replica.bean(Outboxes.class).outboxes().get(0);
    }

    private OutboxStore.Contents contents() {
        return cluster.store.outboxes().status("shop/" + SINK, 0).contents();
    }

    @Test
    void aKillAtAnyStepLosesAndRepeatsNothingOfWhatAStatefulBoltSendsAgain() {
        Replica shop = cluster.start(Orders.class, Total.class);
        atEveryStep(shop::restart, () -> {
            shop.kill();
            throw new RetryLaterException("Killed");
        });
        shop.restart();
        cluster.runFor(5);

        assertThat(out.committed)
                .isEqualTo(IntStream.rangeClosed(1, sent.size())
                        .mapToObj(String::valueOf)
                        .toList());
        assertThat(orders.lag()).isZero();
    }

    @Test
    void aReplicaThatFreezesAtAnyStepAndWakesAfterItsWorkHasMovedRepeatsNothing() {
        Replica zombie = cluster.start(Orders.class, Pass.class);
        Replica other = cluster.start(Orders.class, Pass.class);
        atEveryStep(
                () -> {
                    // The other replica takes a turn, so that the steps include those of a takeover.
                    zombie.setFrozen(true);
                    other.setFrozen(false);
                    orders.give(0, other);
                    send(1);
                    cluster.runFor(6);
                    other.setFrozen(true);
                    orders.give(0, zombie);
                    zombie.setFrozen(false);
                },
                () -> {
                    zombie.setFrozen(true);
                    other.setFrozen(false);
                    orders.give(0, other);
                    send(2);
                    cluster.runFor(6);
                    send(1);
                    zombie.setFrozen(false);
                });
        cluster.runFor(5);

        assertThat(out.committed).isEqualTo(sent);
    }

    @Test
    void aRequestThatFailsWithOrWithoutEffectIsMadeGood() {
        Replica shop = cluster.start(Orders.class, Pass.class);
        Runnable restartOnceSent = () -> {
            cluster.runFor(5);
            assertThat(out.committed).isEqualTo(sent);
            shop.restart();
        };
        atEveryStep(restartOnceSent, () -> {
            throw new RetryLaterException("No answer");
        });
        cluster.runFor(5);

        assertThat(out.committed).isEqualTo(sent);
        assertThat(troubles(shop)).isEmpty();
    }

    @Test
    void aDeadSendersOpenTransactionEndsWithinFiveSeconds() {
        Replica dying = cluster.start(Orders.class, Pass.class);
        cluster.runFor(1);
        cluster.start(Orders.class, Pass.class);
        cluster.clock.advance(Duration.ofMillis(10));
        atStep = step -> {
            if (step.equals("before commit") && dying.isAlive()) {
                dying.kill();
                throw new RetryLaterException("Killed");
            }
        };

        send(3);
        cluster.runFor(10);

        assertThat(out.committed).isEqualTo(sent);
        assertThat(Duration.ofNanos(out.longestOpen)).isBetween(Duration.ofSeconds(3), Duration.ofSeconds(5));
    }

    @Test
    void aRewindPublishesNothingAgainWithinTheRetentionAndTheMarksThenExpire() {
        Replica shop = cluster.with("kedge.state.retention=1m").start(Orders.class, Pass.class);
        send(5);
        cluster.runFor(30);
        orders.rewind();
        cluster.runFor(2);

        assertThat(out.committed).isEqualTo(sent);
        assertThat(outbox(shop).totals().duplicates().sum()).isEqualTo(5);
        cluster.runFor(90);
        assertThat(cluster.store.hasMarks("shop/" + SINK)).isFalse();
    }

    @Bolt("picky")
    record Picky(AtomicBoolean mended) {
        @Input(from = "orders")
        void check(Order order) {
            if (!mended.get()) {
                throw new NonRetryableException("Not yet");
            }
        }
    }

    @Test
    void theReplayOfALetterFromAnotherBranchPublishesNothingAgain() {
        AtomicBoolean mended = new AtomicBoolean();
        cluster.with(AtomicBoolean.class, mended).start(Orders.class, Pass.class, Picky.class);
        send(2);
        cluster.runFor(1);
        assertThat(orders.deadLetters()).hasSize(2);

        mended.set(true);
        orders.replayDeadLetters();
        cluster.runFor(1);

        assertThat(orders.lag()).isZero();
        assertThat(out.committed).isEqualTo(sent);
    }

    @Bolt("inserted")
    static class Inserted {
        @Input(from = "orders")
        Order copy(Order order) {
            return order;
        }
    }

    @Bolt(value = "pass", parallelism = 3)
    @Publish(topic = "out", exactlyOnce = true)
    static class PassLater {
        @Input(from = "inserted", groupBy = "merchantId")
        String pass(Order order) {
            return order.orderId();
        }
    }

    @Test
    void aRecordIsKnownAfterABoltIsInsertedAndTheParallelismHasChanged() {
        Replica old = cluster.start(Orders.class, Pass.class);
        send(4);
        cluster.runFor(1);
        old.kill();

        cluster.with("kedge.components[" + SINK + "].parallelism=2")
                .start(Orders.class, Inserted.class, PassLater.class);
        orders.rewind();
        send(4);
        cluster.runFor(6);

        assertThat(out.committed).isEqualTo(sent);
    }

    @Bolt("minutes")
    @Windowed(size = "1m")
    @Publish(topic = "out", exactlyOnce = true)
    static class Minutes {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> sum) {
            sum.set(sum.orElse(0L) + order.amount());
        }

        @WindowEnd
        String close(Pane<String, Long> pane) {
            return "sum " + pane.value();
        }
    }

    @Bolt("reminders")
    @Publish(topic = "out", exactlyOnce = true)
    static class Reminders {
        @Input(from = "orders")
        void remember(Order order, State<Long> amount) {
            amount.set(order.amount());
            amount.expireAt(order.time().plusSeconds(20));
        }

        @OnExpire
        String remind(Expired<String, Long> expired) {
            return "due " + expired.key();
        }
    }

    @Test
    void aPaneOrATimerThatIsSentAgainIsPublishedOnce() {
        Replica shop = cluster.start(Orders.class, Minutes.class, Reminders.class);
        send(1);
        AtomicInteger kills = new AtomicInteger();
        atStep = step -> {
            if (step.equals("after append")) {
                kills.incrementAndGet();
                shop.kill();
                throw new RetryLaterException("Killed");
            }
        };
        for (int minute = 0; minute < 8; minute++) {
            cluster.runFor(60);
            if (!shop.isAlive()) {
                shop.restart();
            }
        }

        assertThat(kills).hasPositiveValue();
        assertThat(outbox(shop).totals().duplicates().sum()).isGreaterThanOrEqualTo(2);
        assertThat(out.committed).containsExactlyInAnyOrder("sum 1", "due o0");
    }

    @Bolt("pairs")
    @Publish(topic = "out", exactlyOnce = true)
    static class Pairs {
        @Input(from = "orders", groupBy = "merchantId")
        @Input(from = "refunds", groupBy = "merchantId")
        @Join(within = "1m")
        String pair(Order order, Order refund) {
            return order.orderId() + refund.orderId();
        }
    }

    @Test
    void theResultsOfAJoinArePublishedOnceWhicheverInputComesAgainFirst() {
        cluster.start(Orders.class, Shop.Refunds.class, Pairs.class);
        FakeTopic refunds = cluster.topic("refunds");
        send(1);
        cluster.runFor(1);
        refunds.send(order("r0", "m", 1), order("r1", "m", 1));
        cluster.runFor(1);
        send(1);
        cluster.runFor(1);

        refunds.rewind();
        cluster.runFor(1);
        orders.rewind();
        cluster.runFor(1);

        assertThat(out.committed).containsExactlyInAnyOrder("o0r0", "o0r1", "o1r0", "o1r1");
    }

    @Bolt("charge")
    @Publish(topic = "out", exactlyOnce = true)
    static class Charge {
        @Input(from = "orders")
        @Idempotent
        String charge(Order order) {
            return order.orderId();
        }
    }

    @Test
    void aBoltIsNotRunAgainForARecordWhoseFirstResultHasBeenPublished() {
        Replica shop = cluster.start(Orders.class, Charge.class);
        send(1);
        cluster.runFor(1);
        Letter letter = new NotedLetter(
                "1",
                "orders:0:0:0",
                new Origin("orders", "orders", 0, 0),
                null,
                null,
                new FailureNote(null, null, null, 0));

        assertThatIllegalStateException()
                .isThrownBy(() -> shop.bean(Reruns.class)
                        .prepare("orders", List.of("charge"))
                        .accept(letter))
                .withMessageContaining("'" + SINK + "' has applied");
    }

    @Bolt("other")
    @Publish(topic = "beside", exactlyOnce = true)
    static class Beside {
        @Input(from = "orders")
        String pass(Order order) {
            return order.orderId();
        }
    }

    @Test
    void aResetPublishesTheNewResultsOfItsBranchOnceAndNothingBesideIt() {
        Replica shop = cluster.start(Orders.class, Total.class, Beside.class);
        send(2);
        cluster.runFor(2);

        cluster.reset(shop, Cluster.START, "total");
        cluster.runFor(60);
        orders.rewind();
        cluster.runFor(2);

        assertThat(out.committed).containsExactly("1", "2", "1", "2");
        assertThat(kafka.topic("beside").committed).isEqualTo(sent);
    }

    @Test
    void refusedRecordsBecomeLettersThatBlockNothingAndAreReplayedOnce() {
        TopologyOperations operations = cluster.start(Orders.class, Pass.class).bean(TopologyOperations.class);
        kafka.refuses = Set.of("o0", "o2", "o3")::contains;
        send(5);
        cluster.runFor(1);
        assertThat(out.committed).containsExactly("o1", "o4");
        assertThat(operations.deadLetters(SINK))
                .allSatisfy(letter -> assertThat(letter.error()).contains("Too large"))
                .extracting(Letter::value)
                .containsExactly("o0", "o2", "o3");

        kafka.refuses = "o2"::equals;
        assertThat(operations.discardDeadLetters(SINK, letter -> letter.value().equals("o0")))
                .isEqualTo(1);
        assertThat(operations.replayDeadLetters(SINK)).isEqualTo(2);
        orders.rewind();
        cluster.runFor(1);

        assertThat(out.committed).containsExactly("o1", "o4", "o3");
        assertThat(operations.deadLetters(SINK)).extracting(Letter::value).containsExactly("o2");
        assertThat(contents().isEmpty()).isTrue();
    }

    @Test
    void aRecordThatTheStoreCannotTakeIsDeadLetteredAloneAndTheOthersStayInOrder() {
        cluster.start(Orders.class, Pass.class);
        cluster.runFor(1);
        largestRecord = 500;
        send(3);
        orders.send(order("x".repeat(600), "m", 1));
        send(3);
        cluster.runFor(1);

        assertThat(out.committed).isEqualTo(sent);
        assertThat(orders.deadLetters()).singleElement(THROWABLE).hasMessage("Too large to store");
        assertThat(orders.lag()).isZero();
    }

    @Test
    void aFullOutboxHoldsItsSpoutBackAndHealthSaysSo() {
        Replica shop = cluster.with("kedge.outbox.max-size=4KB").start(Orders.class, Pass.class);
        cluster.runFor(1);
        failAt("before send");
        send(1_000);
        cluster.runFor(60);

        assertThat(contents().bytes()).isBetween(4_096L, 4_096L + 1_024);
        assertThat(orders.lag()).isGreaterThan(700);
        assertThat(orders.deadLetters()).isEmpty();
        assertThat(outbox(shop).backlog().get().ageMillis()).isEqualTo(60_000);
        assertThat(troubles(shop))
                .hasSize(2)
                .anyMatch(trouble -> trouble.contains("cannot publish to 'out' exactly once"))
                .anyMatch(trouble -> trouble.contains("more than 30 s behind, and full"));

        failAt();
        cluster.runFor(10);
        assertThat(out.committed).isEqualTo(sent);
        assertThat(troubles(shop)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void publishingStopsWhileKafkaIsAheadUntilTheOperatorNamesTheIncident(boolean sameOutbox) {
        Replica shop = cluster.start(Orders.class, Pass.class);
        send(1);
        cluster.runFor(1);
        SentPosition last = SentPosition.parse(out.position).orElseThrow();
        out.position = (sameOutbox
                        ? new SentPosition(last.outbox(), last.batch() + 1, 1)
                        : new SentPosition(2, last.batch(), 1))
                .text();
        shop.restart();
        cluster.runFor(5);
        send(1);
        cluster.runFor(100);

        assertThat(out.committed).containsExactly("o0");
        assertThat(outbox(shop).backlog().get().stopped()).isTrue();
        Matcher advice = Pattern.compile("kedge.outbox.resume=\\w+")
                .matcher(troubles(shop).toString());
        assertThat(advice.find()).isTrue();
        cluster.with("kedge.outbox.resume=p0").start(Orders.class, Pass.class);
        cluster.runFor(40);
        assertThat(out.committed).containsExactly("o0");

        cluster.with(advice.group()).start(Orders.class, Pass.class);
        cluster.runFor(5);
        assertThat(out.committed).isEqualTo(sent);
        assertThat(troubles(shop)).isEmpty();
    }

    @Bolt("beside")
    @Publish(topic = "out")
    static class Repeating {
        @Input(from = "orders")
        String pass(Order order) {
            return order.orderId();
        }
    }

    @Test
    void aPlainPublicationToTheSameTopicIsWarnedOf() {
        Replica shop = cluster.start(Orders.class, Pass.class, Repeating.class);

        assertThat(shop.bean(Warnings.class).troubles())
                .singleElement(STRING)
                .contains("Repeating", "can still get repeats");
    }

    @Test
    void aConfirmedTransactionThatKafkaNoLongerHasIsReported() {
        Replica shop = cluster.start(Orders.class, Pass.class);
        send(1);
        cluster.runFor(1);
        String before = out.position;
        send(1);
        cluster.runFor(1);

        out.position = before;
        shop.restart();
        cluster.runFor(10);

        assertThat(troubles(shop))
                .singleElement()
                .asString()
                .contains("no longer has 1 of the transactions", "may lack");
    }

    @Test
    void aPositionThatHasExpiredMattersOnlyIfATransactionIsInDoubt() {
        Replica shop = cluster.start(Orders.class, Pass.class);
        send(1);
        cluster.runFor(1);
        out.position = null;
        shop.restart();
        send(1);
        cluster.runFor(5);
        assertThat(out.committed).isEqualTo(sent);
        assertThat(troubles(shop)).isEmpty();

        failAt("after commit", "before fence");
        send(1);
        cluster.runFor(1);
        out.position = null;
        failAt();
        cluster.runFor(6);
        assertThat(out.committed).containsExactly("o0", "o1", "o2", "o2");
        assertThat(troubles(shop)).singleElement(STRING).contains("may have them twice");
    }

    @Test
    void aReleaseWithoutExactlyOnceSendsWhatWasLeftAndReportsItsLetters() {
        Replica old = cluster.start(Orders.class, Pass.class);
        cluster.runFor(1);
        failAt("before send");
        send(3);
        cluster.runFor(1);
        assertThat(orders.lag()).isZero();
        old.kill();
        failAt();
        kafka.refuses = "o1"::equals;

        Replica next = cluster.start(Orders.class, AtLeastOnce.class);
        cluster.runFor(70);

        assertThat(out.committed).containsExactly("o0", "o2");
        assertThat(troubles(next)).singleElement(STRING).contains("no longer published exactly once");
    }

    @Test
    void switchingItOnLosesNothingThatAStatefulBoltHadAppliedButNotPublished() {
        Replica old = cluster.start(Orders.class, AtLeastOnce.class);
        send(2);
        cluster.runFor(1);
        old.kill();
        orders.rewind();

        cluster.start(Orders.class, Pass.class);
        cluster.runFor(1);

        assertThat(out.committed).isEqualTo(sent);
    }

    @Test
    void anIdleOutboxCostsOneReadASecondAndNothingInKafka() {
        cluster.start(Orders.class, Pass.class);
        send(1);
        cluster.runFor(61);
        List<String> steps = new ArrayList<>();
        atStep = steps::add;

        cluster.runFor(50);

        assertThat(steps).containsOnly("before status", "after status").hasSize(100);
    }

    @Nested
    class WithATransactionalHandler {

        private final EmbeddedDatabase database = new EmbeddedDatabaseBuilder()
                .setType(EmbeddedDatabaseType.H2)
                .generateUniqueName(true)
                .build();
        private final JdbcTemplate jdbc = new JdbcTemplate(database);

        @EnableTransactionManagement(proxyTargetClass = true)
        static class Transactions {}

        @Bolt("books")
        @Publish(topic = "out", exactlyOnce = true)
        static class Books {

            @Autowired
            JdbcTemplate jdbc;

            @Input(from = "orders", groupBy = "merchantId")
            @Idempotent("orderId")
            @Transactional
            String enter(Order order) {
                jdbc.update("insert into book values (?)", order.orderId());
                return order.orderId();
            }
        }

        @Bolt("books")
        @Publish(topic = "out", exactlyOnce = true)
        static class MixedBooks extends Books {
            @Input(from = "refunds")
            String refund(Order refund) {
                return refund.orderId();
            }
        }

        private Replica start(Class<?> bolt) {
            Database opened = new Database(database, new Database.Options(true, false, true));
            opened.check();
            cluster.store = new JdbcStore(opened);
            jdbc.execute("create table book (id varchar)");
            return cluster.with(JdbcTemplate.class, jdbc)
                    .with(PlatformTransactionManager.class, new JdbcTransactionManager(database))
                    .start(Transactions.class, Orders.class, Shop.Refunds.class, bolt);
        }

        @AfterEach
        void close() {
            cluster.close();
            database.shutdown();
        }

        private List<Long> rowsAndEntries() {
            return List.of(
                    jdbc.queryForObject("select count(*) from book", Long.class),
                    contents().records());
        }

        @Test
        void itsRowsAndItsRecordCommitTogether() {
            Replica shop = start(Books.class);
            cluster.runFor(1);
            failAt("after append", "before send");
            send(1);
            cluster.runFor(1);
            assertThat(rowsAndEntries()).containsExactly(0L, 0L);

            atStep = step -> {
                if (step.equals("after append")) {
                    TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void afterCommit() {
                            shop.kill();
                        }
                    });
                }
            };
            cluster.runFor(10);
            assertThat(rowsAndEntries()).containsExactly(1L, 1L);

            failAt();
            shop.restart();
            send(2);
            orders.send(order("o1", "m", 1));
            cluster.runFor(5);
            assertThat(out.committed).isEqualTo(sent);
            assertThat(rowsAndEntries()).containsExactly(3L, 0L);
            assertThat(orders.lag()).isZero();
        }

        @Test
        void anotherHandlerOnItsStreamStopsStartUp() {
            assertThatExceptionOfType(InvalidTopologyException.class)
                    .isThrownBy(() -> start(MixedBooks.class))
                    .withMessageContainingAll("refund", "could overtake each other", "give each a stream");
        }

        @Test
        void tablesOfVersionOneStopStartUp() {
            new ResourceDatabasePopulator(new ClassPathResource("dev/kedge/state/schema-1.sql")).execute(database);

            assertThatExceptionOfType(UnusableStoreException.class)
                    .isThrownBy(() -> start(Books.class))
                    .withMessageContainingAll("exactlyOnce", "schema-2.sql", "kedge.state.upgrade-schema=true");
        }
    }
}
