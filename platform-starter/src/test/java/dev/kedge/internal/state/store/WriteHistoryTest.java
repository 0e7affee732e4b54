package dev.kedge.internal.state.store;

import static dev.kedge.internal.state.store.StoreContract.mark;
import static dev.kedge.internal.state.store.StoreContract.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kedge.RetryLaterException;
import dev.kedge.testbed.Backups;
import dev.kedge.testbed.DatabaseProduct;
import dev.kedge.testbed.MySqlServer;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Which losses of the database are noticed, and what must not be taken for one. */
@EnabledIf("dev.kedge.testbed.PostgresServer#available")
class WriteHistoryTest {

    private static final String BOLT = "shop/total";
    private static final Namespace VALUES = new Namespace(BOLT, Namespace.Kind.VALUE);

    private final String url = product().shared().newDatabase();
    private final Backups backups = new Backups(url);
    private final AtomicLong clock = new AtomicLong(1_000_000_000_000L);
    private final AtomicBoolean loseAnswerToCommit = new AtomicBoolean();
    private final DataSource database = new DelegatingDataSource(new DriverManagerDataSource(url)) {
        @Override
        public Connection getConnection() throws SQLException {
            return flaky(super.getConnection());
        }
    };
    private final JdbcTemplate jdbc = new JdbcTemplate(database);
    private final Replica replica = start();

    DatabaseProduct product() {
        return DatabaseProduct.POSTGRESQL;
    }

    private record Replica(Store store, WriteHistory history) {
        Mark write() {
            Mark mark = mark(5);
            write(mark);
            return mark;
        }

        void write(Mark mark) {
            assertThat(store.write(
                            new Changes(VALUES, 0, List.of(mark), List.of(), List.of(), List.of(), StateRow.NEVER)))
                    .isTrue();
        }
    }

    @Test
    void theLossOfTheLastCommitStopsAllWorkInEveryReplicaThoughOthersWriteOn() {
        Replica other = start();
        other.write();
        replica.write();
        String backup = backups.take();
        CompletableFuture.runAsync(replica::write).join();
        backups.restore(backup);
        clock.addAndGet(1_000);
        other.write();

        for (Store store : List.of(replica.store(), other.store(), start().store())) {
            assertRefused(() -> store.read(BOLT, List.of(), List.of()));
            assertRefused(() -> store.advanceWatermark(BOLT, 5));
            assertRefused(() -> store.due(VALUES, 5, null, 1));
            assertRefused(() -> store.delete(List.of(row(5).id())));
            assertRefused(() -> store.purgeMarks(BOLT, 5, 1));
        }
        assertRefused(replica::write);
        assertRefused(replica.history()::token);
        assertThat(replica.history().incident())
                .isPresent()
                .isEqualTo(other.history().incident());
    }

    @Test
    void nothingThatIsDueMayBeSentBeforeTheTokensHaveBeenLookedFor() {
        replica.store().watermark(BOLT);
        assertThat(replica.store().lease(BOLT, 1, 0, 5)).isFalse();

        replica.history().check();
        assertThat(replica.store().lease(BOLT, 1, 0, 5)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLostParkedObjectIsNoticed(boolean inTransaction) {
        Namespace parked = new Namespace("shop/", Namespace.Kind.PARKED);
        replica.write();
        String backup = backups.take();
        if (inTransaction) {
            TransactionTemplate outer = new TransactionTemplate(new JdbcTransactionManager(database));
            TransactionTemplate inner = new TransactionTemplate(outer.getTransactionManager());
            inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
            outer.executeWithoutResult(status -> {
                replica.store().put(parked, row(5));
                inner.executeWithoutResult(nested -> replica.store().put(parked, row(6)));
            });
        } else {
            replica.store().put(parked, row(5));
        }
        assertThat(replica.history().check()).isEmpty();

        backups.restore(backup);

        assertThat(replica.history().check()).isPresent();
    }

    /** {@code pg_restore} loads the rows first, and a second incident among them would break the key. */
    @Test
    void nothingIsWrittenToTablesThatARestoreHasNotYetGivenTheirKeys() {
        assumeTrue(product() == DatabaseProduct.POSTGRESQL, "Other dumps make a table with its key");
        replica.store().watermark(BOLT);
        String backup = backups.take();
        replica.write();
        backups.restore(backup);
        jdbc.execute("alter table kedge_bolt drop constraint kedge_bolt_pkey");
        List<String> restored = jdbc.queryForList("select bolt from kedge_bolt", String.class);

        assertThatExceptionOfType(RetryLaterException.class).isThrownBy(replica.history()::check);
        assertThatExceptionOfType(RetryLaterException.class).isThrownBy(replica::write);
        assertThat(jdbc.queryForList("select bolt from kedge_bolt", String.class))
                .isEqualTo(restored);

        jdbc.execute("alter table kedge_bolt add primary key (bolt)");
        assertThat(replica.history().check()).isPresent();
    }

    @Test
    void aLostWatermarkIsNoticed() {
        replica.store().watermark(BOLT);
        String backup = backups.take();
        replica.store().advanceWatermark(BOLT, 5);
        backups.restore(backup);

        assertRefused(() -> replica.store().due(VALUES, 5, null, 1));
    }

    @Test
    void aCommitWithNoAnswerIsNoIncidentUnlessItIsLostAfterItsMarkWasRead() {
        replica.store().watermark(BOLT);
        replica.write();
        String backup = backups.take();
        Mark mark = mark(5);
        loseAnswerToCommit.set(true);
        assertThatExceptionOfType(RetryLaterException.class).isThrownBy(() -> replica.write(mark));
        assertThat(replica.store().read(BOLT, List.of(mark.id()), List.of()).marks())
                .hasSize(1);
        assertThat(replica.history().check()).isEmpty();

        backups.restore(backup);
        assertThat(replica.history().check()).isPresent();
    }

    @Test
    void aHandlersTransactionCountsOnlyIfItCommitsAndMayHaveAnOldSnapshot() {
        TransactionTemplate handler = new TransactionTemplate(new JdbcTransactionManager(database));
        handler.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
        replica.write();
        handler.executeWithoutResult(status -> {
            replica.write();
            status.setRollbackOnly();
        });
        handler.executeWithoutResult(status -> {
            jdbc.queryForList("select * from kedge_bolt");
            CompletableFuture.runAsync(replica::write).join();
            replica.write();
        });
        assertThat(replica.history().check()).isEmpty();

        String backup = backups.take();
        handler.executeWithoutResult(status -> replica.write());
        backups.restore(backup);
        clock.addAndGet(1_000);
        handler.executeWithoutResult(status -> replica.write());
        assertThat(replica.history().check()).isPresent();
    }

    @Test
    void aStandbyThatIsBehindIsAnOutage() {
        String behind = backups.take();
        replica.write();
        String current = backups.take();
        backups.restore(behind);
        whileReadOnly(() -> assertThatExceptionOfType(RetryLaterException.class).isThrownBy(replica.history()::check));

        backups.restore(current);
        assertThat(replica.history().check()).isEmpty();
    }

    /** On PostgreSQL, until the next restore. */
    private void whileReadOnly(Runnable work) {
        if (product() == DatabaseProduct.POSTGRESQL) {
            jdbc.execute("alter database " + jdbc.queryForObject("select current_database()", String.class)
                    + " set default_transaction_read_only = on");
            work.run();
        } else {
            MySqlServer.shared(product()).whileSet("read_only", "ON", work);
        }
    }

    @Test
    void aTokenOutlivesItsRowButNotTheDatabase() {
        String empty = backups.take();
        String token = replica.history().token();
        clock.addAndGet(Duration.ofDays(200).toMillis());
        Replica later = start();
        later.history().prune();
        later.history().expect(token);

        assertThat(jdbc.queryForList("select bolt from kedge_bolt", String.class))
                .containsExactly("shop/__horizon");
        assertThat(later.history().check()).isEmpty();
        replica.write();
        assertThat(replica.history().check()).isEmpty();

        backups.restore(empty);
        Replica afterLoss = start();
        afterLoss.history().prune();
        afterLoss.history().expect(token);
        assertThat(afterLoss.history().check()).isPresent();
    }

    @Test
    void theTokenOfAnotherApplicationIsIgnored() {
        WriteHistory renamed = watch(JdbcStoreContract.checked(database, true), "market");
        renamed.expect(replica.history().token());

        assertThat(renamed.check()).isEmpty();
    }

    @Test
    void marksDoNotAgePastTheCheckpoint() {
        replica.write();
        replica.store().settle(BOLT, 10, 100);
        replica.history().saveCheckpoint("[]", 99);
        assertThat(replica.store().purgeMarks(BOLT, 1_000, 10)).isZero();

        replica.history().saveCheckpoint("[]", 105);
        assertThat(replica.store().purgeMarks(BOLT, 1_000, 10)).isOne();
    }

    @Test
    void aReplayKeepsTheMarksOfABackupThatIsOlderThanTheirRetention() {
        replica.write();
        replica.store().settle(BOLT, 10, 100);
        String backup = backups.take();
        String token = replica.history().token();
        backups.restore(backup);

        Replica next = start();
        next.history().expect(token);
        next.history().resumeFromCheckpoint(next.history().check().orElseThrow());
        next.history().saveCheckpoint("[]", 1_000);

        assertThat(next.store().purgeMarks(BOLT, 1_000, 10)).isZero();
    }

    @Test
    void whatIsStoredKeepsItsForm() {
        jdbc.update("insert into kedge_bolt values ('shop/__writer.1f', 1700000000000, 0, 0)");
        replica.history().expect("35daf6.1f.1700000000000");
        assertThat(replica.history().check()).isEmpty();
        replica.history().expect("35daf6.1f.1700000000001");
        assertThat(replica.history().check()).isPresent();

        jdbc.update("update kedge_bolt set watermark = 255 where bolt = 'shop/__incident'");
        assertThat(start().history().check()).contains("rff");
    }

    @Test
    void aDatabaseInMemoryIsNotWatched() {
        Database memory = new Database(
                new DriverManagerDataSource("jdbc:h2:mem:history;DB_CLOSE_DELAY=-1"),
                new Database.Options(true, false, true));
        memory.check();

        assertThat(new JdbcStore(memory).watch(scope("shop"))).isEmpty();
    }

    private Replica start() {
        Store store = JdbcStoreContract.checked(database, true);
        return new Replica(store, watch(store, "shop"));
    }

    private WriteHistory watch(Store store, String application) {
        return store.watch(scope(application)).orElseThrow();
    }

    private WriteHistory.Scope scope(String application) {
        return new WriteHistory.Scope(application, () -> List.of(BOLT), List::of, clock::get);
    }

    private static void assertRefused(ThrowingCallable work) {
        assertThatExceptionOfType(RetryLaterException.class).isThrownBy(work).withMessageContaining("back in time");
    }

    private Connection flaky(Connection real) {
        return (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    Object result;
                    try {
                        result = method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                    if (method.getName().equals("commit") && loseAnswerToCommit.getAndSet(false)) {
                        throw new SQLException("The connection broke", "08006");
                    }
                    return result;
                });
    }
}
