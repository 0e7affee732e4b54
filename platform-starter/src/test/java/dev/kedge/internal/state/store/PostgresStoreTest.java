package dev.kedge.internal.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.kedge.RetryLaterException;
import dev.kedge.testbed.PostgresServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

@EnabledIf("dev.kedge.testbed.PostgresServer#available")
class PostgresStoreTest extends UpgradingStoreContract {

    @Override
    String newDatabase() {
        return PostgresServer.shared().newDatabase();
    }

    @Test
    void aServerThatIsDownAtStartUpIsAnOutageAndIsSetUpWhenItComes() {
        try (PostgresServer server = PostgresServer.create()) {
            server.stop();

            Store waiting = checked(new DriverManagerDataSource(server.jdbcUrl()), true);

            assertThatExceptionOfType(RetryLaterException.class).isThrownBy(() -> waiting.watermark(bolt));
            server.start();
            assertThat(waiting.watermark(bolt)).isEqualTo(Store.NO_WATERMARK);
        }
    }

    @Test
    @Tag("slow")
    void aReplicaThatFreezesInsideItsCommitLosesItsLocksToItsSuccessor() {
        DriverManagerDataSource database = new DriverManagerDataSource(newDatabase());
        Store shared = checked(database, true);
        Changes tuple = inserting(List.of(mark(5)), List.of(), StateRow.NEVER);

        assertThatExceptionOfType(RuntimeException.class)
                .isThrownBy(() -> new TransactionTemplate(new JdbcTransactionManager(database))
                        .executeWithoutResult(frozen -> {
                            shared.write(tuple);
                            assertThat(CompletableFuture.supplyAsync(() -> shared.write(tuple)))
                                    .succeedsWithin(Duration.ofSeconds(60))
                                    .isEqualTo(true);
                        }))
                .withStackTraceContaining("idle-in-transaction");
    }

    @Test
    void aHandlersTransactionWhoseSnapshotIsOlderThanARunCannotApplyOneOfItsTuples() {
        DriverManagerDataSource database = new DriverManagerDataSource(newDatabase());
        store = checked(database, true);
        List<Mark> marks = LongStream.range(0, 3)
                .mapToObj(offset -> new Mark(new MarkId.Position("orders:0", offset, 0, ""), 0, null, 5))
                .toList();
        store.write(inserting(marks.subList(0, 1), List.of(), StateRow.NEVER));
        TransactionTemplate own = new TransactionTemplate(new JdbcTransactionManager(database));
        own.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);

        own.executeWithoutResult(status -> {
            assertThat(has(marks.get(1))).isFalse();
            assertThat(CompletableFuture.supplyAsync(
                                    () -> store.write(inserting(marks.subList(1, 3), List.of(), StateRow.NEVER)))
                            .join())
                    .isTrue();

            assertThat(store.write(inserting(marks.subList(1, 2), List.of(), StateRow.NEVER)))
                    .isFalse();
            status.setRollbackOnly();
        });
    }

    @Test
    void aDatabaseThatDoesNotExistStopsStartUp() {
        String url = PostgresServer.shared().jdbcUrl().replaceFirst("/\\w+\\?", "/misspelt?");

        assertThatExceptionOfType(UnusableStoreException.class)
                .isThrownBy(() -> checked(new DriverManagerDataSource(url), true))
                .withMessageContaining("misspelt");
    }

    @Test
    void aTransactionThatTheApplicationHasSpoiltOrMadeReadOnlyIsNoOutage() {
        DriverManagerDataSource database = new DriverManagerDataSource(newDatabase());
        Store shared = checked(database, true);
        TransactionTemplate own = new TransactionTemplate(new JdbcTransactionManager(database));

        assertThatExceptionOfType(IllegalStateException.class)
                .isThrownBy(() -> own.executeWithoutResult(status -> {
                    assertThatExceptionOfType(DataAccessException.class)
                            .isThrownBy(() -> new JdbcTemplate(database).execute("select 1 / 0"));
                    shared.write(inserting(List.of(mark(5)), List.of(), StateRow.NEVER));
                }))
                .withMessageContaining("an earlier statement")
                .withStackTraceContaining("division by zero");

        own.setReadOnly(true);
        assertThatExceptionOfType(IllegalStateException.class)
                .isThrownBy(() -> own.executeWithoutResult(status -> shared.put(values, row(5))))
                .withMessageContaining("read-only");
    }

    @Test
    void aPageOfAMapThatHasGrownSinceItWasAnalyzedReadsOnlyThatPageAndLeavesTheSettings() {
        JdbcTemplate jdbc = new JdbcTemplate(shared);
        jdbc.execute("insert into kedge_entry select md5((i % 500)::text)::uuid, int4send(i), '1', '1'"
                + " from generate_series(1, 20000) i");
        jdbc.execute("analyze kedge_entry");
        StateRow map = storedMap(Namespace.Kind.MAP, numbered(2000));
        String rowsRead =
                "select seq_tup_read + idx_tup_fetch from pg_stat_xact_user_tables where relname = 'kedge_entry'";

        new TransactionTemplate(new JdbcTransactionManager(shared)).executeWithoutResult(status -> {
            long before = jdbc.queryForObject(rowsRead, Long.class);
            assertThat(store.entries(map.id(), "", "ff", 100)).isEqualTo(numbered(100));
            assertThat(jdbc.queryForObject(rowsRead, Long.class) - before).isBetween(100L, 120L);
            assertThat(jdbc.queryForObject("show enable_sort", String.class)).isEqualTo("on");
        });
    }
}
