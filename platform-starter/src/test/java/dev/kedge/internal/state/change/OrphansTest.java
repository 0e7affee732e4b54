package dev.kedge.internal.state.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.kedge.Bolt;
import dev.kedge.Expired;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.InvalidTopologyException;
import dev.kedge.OnExpire;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.RetryLaterException;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.Cluster.Replica;
import dev.kedge.internal.state.Shop.Order;
import dev.kedge.internal.state.store.Database;
import dev.kedge.internal.state.store.JdbcStore;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.testbed.PostgresServer;
import java.util.UUID;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

class OrphansTest extends Releases {

    @AutoClose
    private final SingleConnectionDataSource source = new SingleConnectionDataSource();

    @Bolt(name = "${name:account}", formerly = "${formerly:}")
    @Publish(topic = "expired")
    static class Timed {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
            total.expireAt(order.time().plusSeconds(600));
        }

        @OnExpire
        Long expired(Expired<String, Long> total) {
            return total.value();
        }
    }

    @Bolt(name = "balance", formerly = "account")
    static class Balance extends Timed {}

    @Bolt("account")
    @Windowed(size = "1h")
    @Publish(topic = "hourly")
    static class Hourly {
        @Input(from = "orders", groupBy = "merchantId")
        void add(Order order, State<Long> total) {
            total.set(total.orElse(0L) + order.amount());
        }

        @WindowEnd
        Long close(Pane<String, Long> pane) {
            return pane.value();
        }
    }

    @Bolt("${name:account}")
    static class Mail {
        @Input(from = "orders")
        @Idempotent("orderId")
        void send(Order order) {}
    }

    private void useDatabase(String kind) {
        Assumptions.assumeTrue(kind.startsWith("H2") || PostgresServer.available());
        String url = kind.startsWith("H2")
                ? "jdbc:h2:mem:" + UUID.randomUUID()
                : PostgresServer.shared().newDatabase();
        source.setUrl(url);
        source.setSuppressClose(true);
        if (kind.endsWith("1")) {
            new ResourceDatabasePopulator(new ClassPathResource("dev/kedge/state/schema-1.sql")).execute(source);
        }
        Database database = new Database(source, new Database.Options(true, false, true));
        database.check();
        cluster.store = new JdbcStore(database);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PostgreSQL at version 1", "PostgreSQL at version 2", "H2 at version 2"})
    @ExtendWith(OutputCaptureExtension.class)
    void timersThatTheFirstReleaseLeftUnderAnotherNameAreReportedByEveryReplicaUntilTheyAreDropped(
            String database, CapturedOutput log) {
        useDatabase(database);
        Replica first = startFirstRelease(Timed.class);
        order(0, 1, 2);
        stop(first);

        cluster.with("name=balance");
        Replica one = start(Timed.class);
        Replica two = start(Timed.class);
        String warning = troubles(one).get(0);
        assertThat(warning).contains("values with pending timers of 'account'", "formerly = \"account\"");
        assertThat(troubles(two)).containsExactly(warning);
        assertThat(log.getAll()).contains(warning);
        order(3);

        cluster.with(setting("drop", warning));
        Replica three = start(Timed.class);
        assertThat(troubles(three)).isEmpty();
        cluster.runFor(6);
        assertThat(troubles(one)).isEmpty();
        assertThat(cluster.store.hasRows(new Namespace("shop/account", Namespace.Kind.VALUE)))
                .isFalse();
        assertThat(cluster.store.hasMarks("shop/account")).isFalse();
        assertThat(state(three, "balance", Long.class)).contains(100L);
    }

    @Test
    void withFormerlyNothingIsSaidAndTheTimersFire() {
        Replica first = start(Timed.class);
        order(0, 1, 2);
        stop(first);

        Replica second = start(Balance.class);
        cluster.topic("orders").send(new Order("late", "other", 1, Cluster.START));
        cluster.runFor(3);

        assertThat(troubles(second)).isEmpty();
        assertThat(cluster.published("expired", Long.class)).containsExactly(300L);
    }

    @Test
    void startUpStopsIfBothNamesHoldDataUntilOneIsDropped() {
        Replica first = start(Timed.class);
        order(0, 1, 2);
        stop(first);
        cluster.with("name=balance");
        Replica second = start(Timed.class);
        order(3);
        stop(second);
        cluster.with("formerly=account");

        Throwable refusal = catchThrowable(() -> start(Timed.class)).getCause();
        assertThat(refusal)
                .isInstanceOf(InvalidTopologyException.class)
                .hasMessageContaining("'balance' was formerly 'account', but the store holds values");

        cluster.with(setting("drop", refusal.getMessage()));
        Replica third = start(Timed.class);
        cluster.runFor(1);
        assertThat(troubles(third)).isEmpty();
        assertThat(state(third, "balance", Long.class)).contains(300L);
        assertThat(cluster.store.hasMarks("shop/balance")).isFalse();
    }

    @Test
    void acceptedOrphansAreKeptInSilence() {
        Replica first = start(Mail.class);
        order(0);
        stop(first);
        cluster.with("name=post");
        Replica second = start(Mail.class);
        assertThat(troubles(second)).singleElement().asString().contains("business keys of 'account'");

        cluster.with(setting("accept", troubles(second).get(0)));
        Replica third = start(Mail.class);
        cluster.runFor(20);

        assertThat(troubles(third)).isEmpty();
        assertThat(cluster.store.hasMarks("shop/account")).isTrue();
    }

    @Test
    void aBoltThatGainsWindowsLeavesValuesWhichAreDroppedWithoutItsPanesAndMarks() {
        Replica first = start(Timed.class);
        order(0);
        stop(first);
        Replica second = start(Hourly.class);
        order(1);
        assertThat(troubles(second))
                .singleElement()
                .asString()
                .contains("values with pending timers", "gained windows");
        cluster.with(setting("drop", troubles(second).get(0)));
        stop(second);

        Replica third = start(Hourly.class);
        cluster.runFor(1);
        assertThat(troubles(third)).isEmpty();
        assertThat(cluster.store.hasRows(new Namespace("shop/account", Namespace.Kind.VALUE)))
                .isFalse();
        assertThat(cluster.store.hasMarks("shop/account")).isTrue();
        stop(third);

        Replica fourth = start(Timed.class);
        cluster.runFor(1);
        assertThat(troubles(fourth))
                .as("the setting that was left in place does not drop the panes")
                .singleElement()
                .asString()
                .contains("panes of windows that were not sent", "no longer has windows");
    }

    @Test
    void aNewerReleasesBoltIsNoOrphanToAReplicaThatIsStillRunning() {
        Replica old = start(Timed.class);
        cluster.with("name=extra");
        Replica next = start(Hourly.class, Mail.class);
        cluster.topic("orders").give(0, next);
        order(0);
        cluster.runFor(60);

        assertThat(cluster.store.hasMarks("shop/extra")).isTrue();
        assertThat(troubles(old)).noneMatch(trouble -> trouble.contains("extra"));
    }

    @Test
    void aStoreThatIsDownDoesNotStopStartUpAndIsComparedWhenItIsBack() {
        Replica first = start(Timed.class);
        order(0);
        stop(first);
        Cluster.StoreFault none = cluster.fault;
        cluster.fault = (replica, call) -> {
            if (call.getMethod().getName().equals("watch")) {
                return call.proceed();
            }
            throw new RetryLaterException("The database is down");
        };
        cluster.with("name=balance");

        Replica second = start(Timed.class);
        assertThat(troubles(second)).singleElement().asString().contains("cannot compare the topology");
        cluster.fault = none;
        cluster.runFor(2);

        assertThat(troubles(second)).singleElement().asString().contains("orphaned state");
    }

    @Test
    void aResetLeavesNoOrphanAndWhatItFilledIsFoundAfterARename() {
        Replica first = start(Timed.class);
        order(0, 1);
        reset(first, "account");
        stop(first);
        Replica second = start(Timed.class);
        assertThat(troubles(second)).isEmpty();
        stop(second);

        cluster.with("name=balance");
        Replica third = start(Timed.class);
        assertThat(troubles(third)).singleElement().asString().contains("values with pending timers of 'account',");
        assertThat(cluster.store.hasMarks("shop/account@1")).isTrue();

        cluster.with(setting("drop", troubles(third).get(0)));
        start(Timed.class);
        cluster.runFor(1);
        assertThat(cluster.store.hasMarks("shop/account@1")).isFalse();
    }
}
