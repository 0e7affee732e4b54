package dev.kedge.internal.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.kedge.internal.engine.RetryRules.Kind;
import dev.kedge.testbed.MySqlServer;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** G7, with the failures that MySQL or MariaDB really reports through each driver. */
public abstract class MySqlFailureKindsContract {

    private final FailureKinds kinds = new FailureKinds(List.of(), List.of());

    protected abstract MySqlServer server();

    /** Both as Spring translates it and as the driver throws it. */
    private void assertKind(JdbcTemplate jdbc, String sql, Kind kind, Integer... codes) {
        Throwable translated = catchThrowable(() -> jdbc.execute(sql));
        assertThat(translated).as(sql).hasCauseInstanceOf(SQLException.class);
        SQLException thrown = (SQLException) translated.getCause();
        assertThat(thrown.getErrorCode()).as(sql).isIn((Object[]) codes);
        assertThat(List.of(kinds.apply(translated), kinds.apply(thrown)))
                .as("%s, with the state %s", thrown, thrown.getSQLState())
                .containsOnly(kind);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatMayPassIsAnOutageAndWhatTheDataCausesUsesUpAttempts(boolean otherDriver) {
        String own = server().newDatabase();
        String url = otherDriver ? MySqlServer.throughOtherDriver(own) : own;
        try (SingleConnectionDataSource first = new SingleConnectionDataSource(url, true);
                SingleConnectionDataSource second = new SingleConnectionDataSource(url, true)) {
            JdbcTemplate one = new JdbcTemplate(first);
            JdbcTemplate other = new JdbcTemplate(second);
            one.execute("create table item (id varchar(3) primary key, size enum('s', 'l') check (size <> 'l'))");
            one.execute("insert into item values ('a', 's')");

            assertKind(one, "insert into item values ('a', 's')", Kind.ORDINARY, 1062);
            assertKind(one, "insert into item values ('long', 's')", Kind.ORDINARY, 1406);
            assertKind(one, "insert into item values ('b', 'm')", Kind.ORDINARY, 1265);
            assertKind(one, "insert into item values ('b', 'l')", Kind.ORDINARY, 3819, 4025);
            assertKind(one, "insert into item (size) values ('s')", Kind.ORDINARY, 1364);
            assertKind(one, "signal sqlstate '45000'", Kind.ORDINARY, 1644);
            assertThat(kinds.apply(catchThrowable(() -> one.update("insert into item (id) values (?)", Double.NaN))))
                    .isEqualTo(Kind.ORDINARY);

            server().whileSet("read_only", "ON", () -> assertKind(one, "delete from item", Kind.OUTAGE, 1290));
            one.execute("begin");
            one.execute("delete from item");
            assertKind(other, "select * from item for update nowait", Kind.OUTAGE, 1205, 3572);
            assertKind(other, "kill query connection_id()", Kind.OUTAGE, 1317);
        }
    }

    /** MariaDB's driver sends such a statement, and the server then closes the connection. */
    @Test
    void aStatementThatMySqlsDriverFindsTooLargeUsesUpAttempts() {
        String url = server().jdbcUrl().replace("jdbc:mariadb:", "jdbc:mysql:") + "&maxAllowedPacket=100000";

        assertKind(
                new JdbcTemplate(new DriverManagerDataSource(url)),
                "do '" + "x".repeat(100_000) + "'",
                Kind.ORDINARY,
                0);
    }
}
