package dev.kedge.internal.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.kedge.internal.engine.RetryRules.Kind;
import dev.kedge.testbed.PostgresServer;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** G7, with the failures that PostgreSQL really reports. */
@EnabledIf("dev.kedge.testbed.PostgresServer#available")
class SqlFailureKindsTest {

    private final FailureKinds kinds = new FailureKinds(List.of(), List.of());
    private final String url = PostgresServer.shared().newDatabase();
    private final SingleConnectionDataSource first = new SingleConnectionDataSource(url, true);
    private final SingleConnectionDataSource second = new SingleConnectionDataSource(url, true);
    private final JdbcTemplate one = new JdbcTemplate(first);
    private final JdbcTemplate other = new JdbcTemplate(second);

    SqlFailureKindsTest() {
        one.execute("create table item (id text primary key); insert into item values ('a'), ('b')");
    }

    @AfterEach
    void close() {
        first.destroy();
        second.destroy();
    }

    /** Both as Spring translates it and as the driver throws it. */
    private void assertKind(Throwable translated, String state, Kind kind) {
        assertThat(((SQLException) translated.getCause()).getSQLState()).isEqualTo(state);
        assertThat(kinds.apply(translated)).isEqualTo(kind);
        assertThat(kinds.apply(translated.getCause())).isEqualTo(kind);
    }

    @Test
    void anOversizedIndexEntryUsesUpAttempts() {
        String insert = "insert into item select string_agg(md5(n::text), '') from generate_series(1, 200) n";

        assertKind(catchThrowable(() -> one.execute(insert)), "54000", Kind.ORDINARY);
    }

    @Test
    void aServerThatHasBecomeReadOnlyIsAnOutage() {
        one.execute("alter database " + first.getUrl().replaceAll(".*/(\\w+)\\?.*", "$1")
                + " set default_transaction_read_only = on");

        assertKind(catchThrowable(() -> other.execute("insert into item values ('c')")), "25006", Kind.OUTAGE);
    }

    @Test
    void aLockTimeoutIsAnOutage() {
        one.execute("begin; delete from item");
        other.execute("set lock_timeout = '10ms'");

        assertKind(catchThrowable(() -> other.execute("delete from item")), "55P03", Kind.OUTAGE);
    }

    @Test
    void aDeadlockIsAnOutage() {
        one.execute("begin; set deadlock_timeout = '50ms'; delete from item where id = 'a'");
        other.execute("begin; set deadlock_timeout = '50ms'; delete from item where id = 'b'");

        CompletableFuture<Throwable> waiting =
                CompletableFuture.supplyAsync(() -> catchThrowable(() -> one.execute("delete from item")));
        Throwable own = catchThrowable(() -> other.execute("delete from item"));
        Throwable theirs = waiting.join();

        assertKind(own == null ? theirs : own, "40P01", Kind.OUTAGE);
    }

    @Test
    void aStaleRowUsesUpAttemptsUnlessTheHandlerCallsItAnOutage() {
        // Spring's JPA support throws a subclass.
        RuntimeException stale = new OptimisticLockingFailureException("Row was updated or deleted") {};

        assertThat(kinds.apply(stale)).isEqualTo(Kind.ORDINARY);
        assertThat(new FailureKinds(List.of(), List.of(OptimisticLockingFailureException.class)).apply(stale))
                .isEqualTo(Kind.OUTAGE);
    }
}
