package dev.kedge.internal.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import ch.qos.logback.classic.Level;
import com.zaxxer.hikari.HikariDataSource;
import dev.kedge.RetryLaterException;
import dev.kedge.internal.engine.CapturedLog;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;

/** What a store must do besides in a database that the first release ran on. */
abstract class UpgradingStoreContract extends JdbcStoreContract {

    @RegisterExtension
    final CapturedLog log = new CapturedLog(Schema.class.getName(), Level.WARN);

    @Override
    List<String> scripts() {
        return List.of("dev/kedge/state/schema-1.sql", "dev/kedge/state/schema-2.sql");
    }

    @Override
    Object parameter(UUID id) {
        return id;
    }

    @Test
    void tablesAtVersionOneStayThereAndTheLogNamesTheScript() {
        try (HikariDataSource old = pool(newDatabase())) {
            runScript(1, old);
            Mark mark = new Mark(RECORD, 0, "[1]", 5);

            assertThat(checked(old, true).write(inserting(List.of(mark), List.of(), StateRow.NEVER)))
                    .isTrue();

            UUID id = MarkId.ofTuple(bolt, "orders:3:17:1800000000000/orders:default:0")
                    .id();
            assertThat(new JdbcTemplate(old)
                            .queryForObject(
                                    "select tuple from kedge_mark where id = ? and emits = '[1]'", Long.class, id))
                    .isEqualTo(id.getMostSignificantBits());
            assertThat(log.messages()).anyMatch(line -> line.contains("classpath:dev/kedge/state/schema-2.sql"));
        }
    }

    @Test
    void aRunningStoreFollowsTheUpgradeAndKnowsTheEarlierMarksUntilTheyExpire() {
        try (HikariDataSource database = pool(newDatabase())) {
            runScript(1, database);
            store = checked(database, false);
            List<Mark> earlier = List.of(new Mark(RECORD, 0, "[1]", 5), mark(5), mark(5));
            store.write(inserting(earlier, List.of(), StateRow.NEVER));

            runScript(2, database);

            assertThatExceptionOfType(RetryLaterException.class).isThrownBy(() -> has(mark(5)));
            assertThat(store.read(bolt, List.of(RECORD), List.of())
                            .marks()
                            .get(RECORD)
                            .emits())
                    .isEqualTo("[1]");
            assertThat(earlier)
                    .allMatch(this::has)
                    .noneMatch(mark -> store.write(inserting(List.of(mark, mark(5)), List.of(), StateRow.NEVER)));
            List<Mark> later = List.of(written(20, 5), written(20, 5));
            store.settle(bolt, 10, 100);
            assertThat(store.purgeMarks(bolt, 105, 10)).isEqualTo(3);
            assertThat(earlier).noneMatch(this::has);
            assertThat(later).allMatch(this::has);
        }
    }

    @Test
    void replicasThatMayUpgradeDoSoOnceAndShutOutTheFirstRelease() throws Exception {
        try (HikariDataSource database = pool(newDatabase())) {
            runScript(1, database);
            Callable<Void> start = () -> {
                new Database(database, new Database.Options(false, true, false)).check();
                return null;
            };

            together(Collections.nCopies(4, start));

            JdbcTemplate jdbc = new JdbcTemplate(database);
            assertThat(jdbc.queryForList("select version from kedge_schema", Integer.class))
                    .containsExactly(2);
            assertThatExceptionOfType(BadSqlGrammarException.class)
                    .isThrownBy(() -> jdbc.queryForList("select id from kedge_mark"));
        }
    }

    @Test
    void mapsAreRefusedAtVersionOne() {
        try (HikariDataSource old = pool(newDatabase())) {
            runScript(1, old);

            assertThatExceptionOfType(UnusableStoreException.class)
                    .isThrownBy(() -> checked(old, true).requireEntries("Bolt 'visits'"))
                    .withMessageContainingAll("Bolt 'visits'", "schema version 1", "kedge.state.upgrade-schema=true");
        }
    }
}
