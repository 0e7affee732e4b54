package dev.kedge.internal.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.zaxxer.hikari.HikariDataSource;
import dev.kedge.RetryLaterException;
import java.time.Duration;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What a store in a database must do besides. */
abstract class JdbcStoreContract extends OutboxContract {

    static final MarkId RECORD = new MarkId.Position("orders:3", 17, 1_800_000_000_000L, "/orders:default:0");

    static HikariDataSource shared;

    abstract String newDatabase();

    /** Those that the manual tells users to run. */
    abstract List<String> scripts();

    /** An id as it is stored. */
    abstract Object parameter(UUID id);

    static HikariDataSource pool(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMinimumIdle(1);
        pool.setConnectionTimeout(5_000);
        return pool;
    }

    static JdbcStore checked(DataSource dataSource, boolean createSchema) {
        Database database = new Database(dataSource, new Database.Options(createSchema, false, false));
        database.check();
        return new JdbcStore(database);
    }

    static void runScript(int version, DataSource database) {
        runScript("dev/kedge/state/schema-" + version + ".sql", database);
    }

    static void runScript(String script, DataSource database) {
        new ResourceDatabasePopulator(new ClassPathResource(script)).execute(database);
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
                    .containsExactly(2);
        }
    }

    @Test
    void withoutLeaveToCreateTablesItNamesTheScriptWhichThenServes() {
        try (HikariDataSource empty = pool(newDatabase())) {
            assertThatExceptionOfType(UnusableStoreException.class)
                    .isThrownBy(() -> checked(empty, false))
                    .withMessageContaining("classpath:" + String.join(" and then classpath:", scripts()));

            scripts().forEach(script -> runScript(script, empty));
            assertThat(checked(empty, false).earliestDue(values)).isEqualTo(StateRow.NEVER);

            new JdbcTemplate(empty).update("update kedge_schema set version = 3");
            assertThatExceptionOfType(UnusableStoreException.class)
                    .isThrownBy(() -> checked(empty, true))
                    .withMessageContaining("schema versions [3]");
        }
    }

    @Test
    void anEntryThatCommitsAfterALaterOneHasBeenSentIsSentNext() {
        held();
        // Neither the batch nor its deletion may wait for the transaction that is open.
        new TransactionTemplate(new JdbcTransactionManager(shared)).executeWithoutResult(open -> {
            append(1);
            assertThat(CompletableFuture.supplyAsync(() -> {
                        store.outboxes()
                                .append(inserting(List.of(), List.of(), StateRow.NEVER), bolt, List.of(entry(2)));
                        return List.of(tokensAfter(0, ANY_SIZE), tokensAfter(1, ANY_SIZE));
                    }))
                    .succeedsWithin(Duration.ofSeconds(8))
                    .isEqualTo(List.of(List.of(2L), List.of()));
        });

        assertThat(tokensAfter(1, ANY_SIZE)).containsExactly(1L);
    }

    @Test
    void aProbeFindsAnOutboxAndMakesNoTables() {
        held();
        assertThat(OutboxProbe.finds(shared, bolt)).isTrue();
        assertThat(OutboxProbe.finds(shared, "another/")).isFalse();
        try (HikariDataSource empty = pool(newDatabase())) {
            assertThat(OutboxProbe.finds(empty, bolt)).isFalse();
            assertThatExceptionOfType(UnusableStoreException.class).isThrownBy(() -> checked(empty, false));
        }
    }

    @Test
    void aRoundOfRecordsTakesOneRowAndAFewBytesForEach() {
        List<Mark> marks = IntStream.range(0, 2000)
                .mapToObj(i ->
                        new Mark(new MarkId.Position("orders:0", 2L * i, 1_800_000_000_000L + i, "/a:b:0"), 0, null, 5))
                .toList();

        store.write(inserting(marks, List.of(), StateRow.NEVER));

        assertThat(new JdbcTemplate(shared)
                        .queryForList(
                                "select octet_length(marks) from kedge_mark_run where bolt = ?", Integer.class, bolt))
                .singleElement(InstanceOfAssertFactories.INTEGER)
                .isLessThan(4 * marks.size());
    }

    @Test
    void theGoldenRunIsWhatIsWrittenAndOpens() {
        List<Mark> marks = List.of(
                new Mark(new MarkId.Position("orders:3", 5, 1000, "/a:b:0"), 0, null, 9),
                new Mark(new MarkId.Position("orders:3", 7, 999, "/a:b:0"), 0, "[1]", 9));
        JdbcTemplate jdbc = new JdbcTemplate(shared);
        Namespace gmv = new Namespace("shop/gmv", Namespace.Kind.VALUE);

        store.write(new Changes(gmv, 4, marks, List.of(), List.of(), List.of(), StateRow.NEVER));

        // Another compressor may give other bytes for the emits.
        jdbc.update("update kedge_mark_run set emits = null where bolt = 'shop/gmv'");
        assertThat(jdbc.update(
                        "update kedge_mark_run set emits = ? where log = ? and last_offset = 7 and id = ? and first_offset = 5"
                                + " and retention = 9 and written_at = 4 and marks = ?",
                        HexFormat.of().parseHex("780163608e368c050001e100ed"),
                        parameter(UUID.fromString("80ce7a21-89f0-305d-6406-212db3247e3b")),
                        -3174153013326865399L,
                        HexFormat.of().parseHex("05d00f00062f613a623a30020100")))
                .isOne();
        assertThat(jdbc.queryForList("select stripe from kedge_mark_lock where bolt = 'shop/gmv'", Integer.class))
                .containsExactly(222);
        assertThat(store.read(gmv.bolt(), marks.stream().map(Mark::id).toList(), List.of())
                        .marks()
                        .values())
                .containsExactlyInAnyOrder(
                        marks.get(0).writtenAt(4), marks.get(1).writtenAt(4));
    }

    @Test
    void theGoldenPaneOpens() {
        UUID id = UUID.fromString("159e5964-cd48-fc13-284a-790232e70dad");
        String key = "{\"list\":[\"caf\\u00E9\",{\"long\":\"5\"}]}";

        new JdbcTemplate(shared)
                .update(
                        "insert into kedge_value values (?, 7, 1893456000000, 1893456060000, 'shop/gmv', 'pane', ?, ?)",
                        parameter(id),
                        key,
                        "{\"sum\":5}");

        assertThat(store.rowsOf(new Namespace("shop/gmv", Namespace.Kind.PANE), key))
                .containsExactly(new StateRow(id, 7, key, "{\"sum\":5}", 1893456000000L, 1893456060000L));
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
            new JdbcTemplate(broken).execute("drop table kedge_mark_run");
            new JdbcTemplate(broken).execute("drop table kedge_mark_row");

            assertThatExceptionOfType(RetryLaterException.class)
                    .isThrownBy(() -> damaged.write(inserting(List.of(mark(5)), List.of(), StateRow.NEVER)))
                    .withMessageContaining("kedge_mark")
                    .withNoCause();
        }
    }

    @Test
    void aLargeMapIsDroppedInStepsAndItsRowGoesLast() {
        StateRow map = storedMap(Namespace.Kind.MAP, numbered(JdbcDeletes.ENTRY_STEP + 3));
        Namespace maps = new Namespace(bolt, Namespace.Kind.MAP);

        assertThat(store.deleteDue(maps, 5, 10)).isEqualTo(10);
        assertThat(all(map)).hasSize(3);
        assertThat(store.deleteDue(maps, 5, 10)).isOne();

        assertThat(all(map)).isEmpty();
        assertThat(store.hasRows(maps)).isFalse();
    }

    @Test
    void entriesAreReadAndWrittenInTheApplicationsTransaction() {
        StateRow map = storedMap(Namespace.Kind.MAP, numbered(2));

        new TransactionTemplate(new JdbcTransactionManager(shared)).executeWithoutResult(status -> {
            assertThat(all(map)).isEqualTo(numbered(2));
            assertThat(change(map, List.of(), false, removal("00000001"), entry("aa", "1")))
                    .isTrue();
            assertThat(all(map)).containsExactly(entry("00000000", "1"), entry("aa", "1"));
            status.setRollbackOnly();
        });

        assertThat(all(map)).isEqualTo(numbered(2));
    }

    @Test
    void aMissingTableOfEntriesStopsOnlyWhoNeedsItUntilTheScriptIsRunAgain() {
        try (HikariDataSource database = pool(newDatabase())) {
            checked(database, true);
            new JdbcTemplate(database).execute("drop table kedge_entry");
            String script = scripts().get(scripts().size() - 1);
            store = checked(database, true);
            assertThat(store.erase(List.of(stored(1).id(), UUID.randomUUID()))).isOne();
            Store notYetReached = new JdbcStore(new Database(database, new Database.Options(true, false, false)));
            notYetReached.requireEntries("Bolt 'visits'");

            assertThatExceptionOfType(UnusableStoreException.class)
                    .isThrownBy(() -> store.requireEntries("Bolt 'visits'"))
                    .withMessageContainingAll(
                            "Bolt 'visits' needs the table kedge_entry", script + " from Kedge's jar again");
            assertThatExceptionOfType(RetryLaterException.class)
                    .isThrownBy(() -> notYetReached.watermark(bolt))
                    .withMessageContainingAll("Bolt 'visits' needs the table kedge_entry", script);

            runScript(script, database);
            store = notYetReached;
            assertThat(all(storedMap(Namespace.Kind.MAP, numbered(2)))).hasSize(2);
        }
    }

    @Test
    void theGoldenEntryOpens() {
        UUID map = UUID.fromString("259e5964-cd48-fc13-284a-790232e70dad");

        new JdbcTemplate(shared)
                .update("insert into kedge_entry values (?, ?, '\"a\"', '{\"sum\":5}')", parameter(map), new byte[] {
                    -128, 97
                });

        assertThat(store.entries(map, "", "ff", 9)).containsExactly(new MapEntry("8061", "\"a\"", "{\"sum\":5}"));
    }
}
