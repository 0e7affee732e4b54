package dev.kedge.internal.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.kedge.NonRetryableException;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.spi.SqlError;
import dev.kedge.testbed.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What a store must do besides in MySQL and MariaDB, whose transactions are at REPEATABLE READ by default. */
abstract class MySqlStoreContract extends JdbcStoreContract {

    abstract MySqlServer server();

    @Override
    String newDatabase() {
        return server().newDatabase();
    }

    @Override
    List<String> scripts() {
        return List.of("dev/kedge/state/mysql-schema-2.sql");
    }

    @Override
    Object parameter(UUID id) {
        return HexFormat.of().parseHex(id.toString().replace("-", ""));
    }

    private static TransactionTemplate transactionOn(DataSource database) {
        return new TransactionTemplate(new JdbcTransactionManager(database));
    }

    private static <T> T elsewhere(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work).join();
    }

    private static List<Mark> records(int count) {
        return LongStream.range(0, count)
                .mapToObj(offset -> new Mark(new MarkId.Position("orders:0", offset, 0, ""), 0, null, 5))
                .toList();
    }

    private boolean write(List<Mark> marks) {
        return store.write(inserting(marks, List.of(), StateRow.NEVER));
    }

    /** Says whether the changes were taken in a transaction whose snapshot is from before the other work. */
    private boolean writeAfter(Runnable other, Changes changes) {
        return transactionOn(shared).execute(status -> {
            store.find(UUID.randomUUID());
            CompletableFuture.runAsync(other).join();
            status.setRollbackOnly();
            return store.write(changes);
        });
    }

    @Test
    void aHandlersOldSnapshotHidesNoMarkVersionOrWatermark() {
        List<Mark> marks = records(12);
        StateRow read = stored(5);

        assertThat(writeAfter(
                        () -> write(marks.subList(0, 3)), inserting(marks.subList(1, 2), List.of(), StateRow.NEVER)))
                .as("a tuple of the first run of its partition")
                .isFalse();
        assertThat(writeAfter(
                        () -> write(marks.subList(3, 6)), inserting(marks.subList(4, 5), List.of(), StateRow.NEVER)))
                .as("a tuple of a later run")
                .isFalse();
        assertThat(writeAfter(
                        () -> write(marks.subList(7, 8)), inserting(marks.subList(6, 9), List.of(), StateRow.NEVER)))
                .as("a run around a tuple")
                .isFalse();
        assertThat(writeAfter(
                        () -> store.write(updating(mark(5), update(read, "1", 5))),
                        new Changes(
                                values,
                                0,
                                List.of(),
                                List.of(),
                                List.of(update(read, "2", 5)),
                                List.of(),
                                StateRow.NEVER)))
                .as("a value")
                .isFalse();
        assertThat(writeAfter(() -> store.advanceWatermark(bolt, 60), inserting(List.of(), List.of(row(60)), 60)))
                .as("a closed window")
                .isFalse();
    }

    @Test
    void handlersOfOnePartitionDoNotWaitForEachOther() {
        List<Mark> marks = records(3);
        List<StateRow> rows = List.of(stored(5), stored(5));
        write(marks.subList(0, 1));

        transactionOn(shared).executeWithoutResult(first -> {
            assertThat(store.write(updating(marks.get(1), update(rows.get(0), "1", 5))))
                    .isTrue();
            assertThat(CompletableFuture.supplyAsync(() -> transactionOn(shared)
                            .execute(second -> store.write(updating(marks.get(2), update(rows.get(1), "1", 5))))))
                    .succeedsWithin(Duration.ofSeconds(8))
                    .isEqualTo(true);
        });

        assertThat(marks).allMatch(this::has);
    }

    @Test
    void theStoresOwnTransactionsSeeEachCommitAndMayNotIdle() {
        Database database = new Database(shared, new Database.Options(false, false, false));
        Supplier<Long> count =
                () -> database.jdbc.queryForObject("select count(*) from kedge_value where bolt = ?", Long.class, bolt);

        List<Long> seen = database.transact(dialect -> {
            long before = count.get();
            elsewhere(() -> stored(5));
            return List.of(before, count.get(), database.jdbc.queryForObject("select @@wait_timeout", Long.class));
        });

        assertThat(seen).containsExactly(0L, 1L, 10L);
    }

    @Test
    void aConnectionGoesBackToItsPoolAsItCame() throws SQLException {
        try (SingleConnectionDataSource one = new SingleConnectionDataSource(shared.getJdbcUrl(), true)) {
            JdbcTemplate jdbc = new JdbcTemplate(one);
            jdbc.execute("set wait_timeout = 777");
            Supplier<Map<String, Object>> session =
                    () -> jdbc.queryForMap("select @@wait_timeout, @@sql_mode, @@autocommit");
            Map<String, Object> before = session.get();
            Store own = checked(one, false);
            Changes tuple = inserting(List.of(mark(5)), List.of(), StateRow.NEVER);

            for (Runnable use : List.<Runnable>of(
                    () -> assertThat(own.write(tuple)).isTrue(),
                    () -> assertThat(own.write(tuple)).isFalse(),
                    () -> transactionOn(one).execute(status -> own.write(inserting(List.of(), List.of(row(5)), 9))),
                    () -> transactionOn(one).executeWithoutResult(status -> {
                        own.write(tuple);
                        status.setRollbackOnly();
                    }),
                    () -> own.delete(List.of()))) {
                use.run();
                assertThat(session.get()).isEqualTo(before);
            }

            transactionOn(one).executeWithoutResult(status -> {
                own.hasRows(values);
                assertThat(own.find(elsewhere(() -> stored(5)).id()))
                        .as("what was committed after the snapshot")
                        .isEmpty();
            });
            assertThat(one.getConnection().getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_REPEATABLE_READ);
        }
    }

    @Test
    void makingTheTablesDoesNotCommitTheApplicationsTransaction() {
        DataSource database = new DriverManagerDataSource(newDatabase());
        JdbcTemplate jdbc = new JdbcTemplate(database);
        jdbc.execute("create table entry (id int primary key)");
        Store unchecked = new JdbcStore(new Database(database, new Database.Options(true, false, false)));
        StateRow row = row(5);

        transactionOn(database).executeWithoutResult(status -> {
            jdbc.update("insert into entry values (1)");
            unchecked.put(values, row);
            status.setRollbackOnly();
        });

        assertThat(jdbc.queryForList("select id from entry")).isEmpty();
        assertThat(unchecked.find(row.id())).isEmpty();
    }

    @Test
    void aScriptThatWasCutShortIsFinishedAndTablesThatWouldLoseDataAreRefused() {
        try (HikariDataSource database = pool(newDatabase())) {
            JdbcTemplate jdbc = new JdbcTemplate(database);
            jdbc.execute("create table kedge_schema (version int primary key)");
            assertThat(checked(database, true).watermark(bolt)).isEqualTo(Store.NO_WATERMARK);

            jdbc.execute("alter table kedge_value modify value_json text");
            jdbc.execute("alter table kedge_bolt modify bolt varchar(255)");
            jdbc.execute("alter table kedge_mark_lock engine = MyISAM");

            assertThatExceptionOfType(UnusableStoreException.class)
                    .isThrownBy(() -> checked(database, true))
                    .withMessageContainingAll(
                            "kedge_value.value_json is text",
                            "kedge_bolt.bolt is varchar(255)",
                            "kedge_mark_lock has the engine MyISAM");
        }
    }

    @Test
    void aRoundMayBeLargerThanAPacketButARowThatIsNamesTheSetting() {
        List<StateRow> rows = Stream.generate(
                        () -> new StateRow(UUID.randomUUID(), 1, "1", "'\"\\".repeat(40_000), 0, 5))
                .limit(10)
                .toList();
        StateRow large = new StateRow(UUID.randomUUID(), 1, "1", "x".repeat(1 << 20), 0, 5);

        server().whileSet("max_allowed_packet", "1048576", () -> {
            try (HikariDataSource database = pool(shared.getJdbcUrl())) {
                Store limited = checked(database, false);

                assertThat(limited.write(inserting(List.of(), rows, StateRow.NEVER)))
                        .isTrue();
                assertThatExceptionOfType(NonRetryableException.class)
                        .isThrownBy(() -> limited.put(values, large))
                        .withMessageContaining("max_allowed_packet=1048576");
            }
        });

        assertThat(store.page(values, null, 99)).containsExactlyInAnyOrderElementsOf(rows);
        store.put(values, large);
        assertThat(store.find(large.id())).contains(large);
    }

    @Test
    void aPageOrARoundLooksAtFewOfANamespacesRows() {
        List<StateRow> rows = IntStream.range(0, 3_000)
                .mapToObj(i -> new StateRow(new UUID(bolt.hashCode(), i), 1, "1", "1", 0, 5))
                .toList();
        List<Mark> marks = rows.stream()
                .map(row -> new Mark(new MarkId.Digest(row.id()), 0, null, 5))
                .toList();
        store.write(inserting(marks, rows, StateRow.NEVER));
        store.settle(bolt, 1, 1);
        try (SingleConnectionDataSource one = new SingleConnectionDataSource(shared.getJdbcUrl(), true)) {
            Store own = checked(one, false);
            Supplier<Long> rowsRead = () -> new JdbcTemplate(one)
                    .query("show session status like 'Handler_read%'", (result, number) -> result.getLong(2)).stream()
                            .reduce(0L, Long::sum);
            long before = rowsRead.get();

            assertThat(own.due(values, 5, rows.get(1_500), 10)).isEqualTo(rows.subList(1_501, 1_511));
            assertThat(own.page(values, null, 10)).isEqualTo(rows.subList(0, 10));
            assertThat(own.page(values, rows.get(1_500).id(), 10)).isEqualTo(rows.subList(1_501, 1_511));
            assertThat(own.write(updating(mark(5), update(rows.get(7), "2", 5))))
                    .isTrue();
            assertThat(own.deleteDue(values, 5, 10)).isEqualTo(10);
            assertThat(own.earliestDue(values)).isEqualTo(5);
            assertThat(own.purgeMarks(bolt, 6, 10)).isEqualTo(10);

            assertThat(rowsRead.get() - before).isLessThan(700);
        }
    }

    @Test
    void aReadOnlyServerIsAnOutageAndAReadOnlyTransactionIsNot() {
        server().whileSet("read_only", "ON", () -> {
            assertThatExceptionOfType(RetryLaterException.class).isThrownBy(() -> stored(5));
            assertThat(SqlError.of(catchThrowable(() -> new JdbcTemplate(shared).update("delete from kedge_settled"))))
                    .isEqualTo(SqlError.READ_ONLY);
        });

        TransactionTemplate own = transactionOn(shared);
        own.setReadOnly(true);
        assertThatExceptionOfType(IllegalStateException.class)
                .isThrownBy(() -> own.executeWithoutResult(status -> {
                    new JdbcTemplate(shared).execute("set transaction read only");
                    store.put(values, row(5));
                }))
                .withMessageContaining("read-only");
    }

    @Test
    void aHandlerThatSwallowsADeadlockGetsNoMark() {
        JdbcTemplate jdbc = new JdbcTemplate(shared);
        List<StateRow> rows = Stream.generate(() -> stored(5)).limit(4).toList();
        String change = "update kedge_value set due = 6 where id = ?";
        CompletableFuture<Void> otherHasItsRows = new CompletableFuture<>();
        List<CompletableFuture<Void>> other = new ArrayList<>();
        Mark mark = mark(5);

        assertThatExceptionOfType(IllegalStateException.class)
                .isThrownBy(() -> transactionOn(shared).executeWithoutResult(handler -> {
                    assertThat(store.enlist()).isTrue();
                    jdbc.update(change, parameter(rows.get(0).id()));
                    // InnoDB rolls back the transaction that has changed less.
                    other.add(CompletableFuture.runAsync(() -> transactionOn(shared)
                            .executeWithoutResult(status -> {
                                rows.subList(1, 4).forEach(row -> jdbc.update(change, parameter(row.id())));
                                otherHasItsRows.complete(null);
                                jdbc.update(change, parameter(rows.get(0).id()));
                            })));
                    otherHasItsRows.join();
                    assertThat(SqlError.of(catchThrowable(() ->
                                    jdbc.update(change, parameter(rows.get(1).id())))))
                            .isEqualTo(SqlError.CONTENDED);
                    write(List.of(mark));
                }))
                .withMessageContaining("ended it during the call");

        other.get(0).join();
        assertThat(has(mark)).isFalse();
    }

    @Test
    void aDatabaseThatDoesNotExistStopsStartUp() {
        String url = shared.getJdbcUrl().replaceFirst("/\\w+\\?", "/testmisspelt?");

        assertThatExceptionOfType(UnusableStoreException.class)
                .isThrownBy(() -> checked(new DriverManagerDataSource(url), true))
                .withMessageContaining("testmisspelt");
    }
}
