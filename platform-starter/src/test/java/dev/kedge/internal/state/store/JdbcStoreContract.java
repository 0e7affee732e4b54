package dev.kedge.internal.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.zaxxer.hikari.HikariDataSource;
import dev.kedge.RetryLaterException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What a store in a database must do besides. */
abstract class JdbcStoreContract extends StoreContract {

    private static HikariDataSource shared;

    abstract String newDatabase();

    static HikariDataSource pool(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMinimumIdle(1);
        pool.setConnectionTimeout(5_000);
        return pool;
    }

    static JdbcStore checked(DataSource dataSource, boolean createSchema) {
        Database database = new Database(dataSource, new Database.Options(createSchema, false));
        database.check();
        return new JdbcStore(database);
    }

    @Override
    Store store() {
        if (shared == null) {
            shared = pool(newDatabase());
        }
        return checked(shared, true);
    }

    @AfterAll
    static void closePool() {
        shared.close();
        shared = null;
    }

    @Test
    void replicasThatStartAtOnceAllFindTheSchema() throws Exception {
        try (HikariDataSource empty = pool(newDatabase())) {
            Callable<Void> start = () -> {
                assertThat(checked(empty, true).watermark(bolt)).isEqualTo(Store.NO_WATERMARK);
                return null;
            };

            together(Collections.nCopies(6, start));

            assertThat(new JdbcTemplate(empty).queryForList("select version from kedge_schema", Integer.class))
                    .containsExactly(1);
        }
    }

    @Test
    void withoutLeaveToCreateTablesItNamesTheScriptWhichThenServes() {
        try (HikariDataSource empty = pool(newDatabase())) {
            assertThatExceptionOfType(UnusableStoreException.class)
                    .isThrownBy(() -> checked(empty, false))
                    .withMessageContaining("classpath:dev/kedge/state/schema-1.sql");

            new ResourceDatabasePopulator(new ClassPathResource("dev/kedge/state/schema-1.sql")).execute(empty);
            assertThat(checked(empty, false).earliestDue(values)).isEqualTo(StateRow.NEVER);

            new JdbcTemplate(empty).update("update kedge_schema set version = 2");
            assertThatExceptionOfType(UnusableStoreException.class)
                    .isThrownBy(() -> checked(empty, true))
                    .withMessageContaining("schema versions [2]");
        }
    }

    @Test
    void aWriteInsideTheApplicationsTransactionIsRolledBackWithIt() {
        Mark mark = mark(5);

        new TransactionTemplate(new JdbcTransactionManager(shared)).executeWithoutResult(status -> {
            assertThat(store.write(inserting(List.of(mark), List.of(), StateRow.NEVER)))
                    .isTrue();
            status.setRollbackOnly();
        });

        assertThat(has(mark)).isFalse();
    }

    @Test
    void theWatermarkWaitsForAFoldThatHasCheckedIt() {
        StateRow pane = row(60);

        CompletableFuture<List<StateRow>> sealed = new TransactionTemplate(new JdbcTransactionManager(shared))
                .execute(status -> {
                    store.write(inserting(List.of(), List.of(pane), 60));
                    CompletableFuture<List<StateRow>> sealing = CompletableFuture.supplyAsync(() -> {
                        store.advanceWatermark(bolt, 60);
                        return store.due(values, 60, null, 9);
                    });
                    assertThatExceptionOfType(TimeoutException.class)
                            .isThrownBy(() -> sealing.get(200, TimeUnit.MILLISECONDS));
                    return sealing;
                });

        assertThat(sealed.join()).containsExactly(pane);
    }

    @Test
    void aPoolThatDoesNotCommitByItselfLosesNothing() {
        try (HikariDataSource manual = pool(newDatabase())) {
            manual.setAutoCommit(false);
            StateRow row = row(5);

            checked(manual, true).put(values, row);

            assertThat(checked(manual, false).find(row.id())).contains(row);
        }
    }

    @Test
    void aBrokenStoreIsAnOutageAndNeverTheRecordsFault() {
        try (HikariDataSource broken = pool(newDatabase())) {
            Store damaged = checked(broken, true);
            new JdbcTemplate(broken).execute("drop table kedge_mark");

            assertThatExceptionOfType(RetryLaterException.class)
                    .isThrownBy(() -> damaged.write(inserting(List.of(mark(5)), List.of(), StateRow.NEVER)))
                    .withMessageContaining("kedge_mark")
                    .withNoCause();
        }
    }
}
