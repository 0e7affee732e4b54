package dev.kedge.internal.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import ch.qos.logback.classic.Level;
import dev.kedge.internal.engine.CapturedLog;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MySqlSettingsTest {

    @RegisterExtension
    final CapturedLog log = new CapturedLog(MySqlSettings.class.getName(), Level.WARN);

    /** MySQL's defaults, but for one variable. */
    private static MySqlSettings with(String variable, String value) {
        Map<String, String> variables = new HashMap<>(Map.of(
                "version", "8.4.2",
                "max_allowed_packet", "67108864",
                "log_bin", "ON",
                "binlog_format", "ROW",
                "sync_binlog", "1",
                "innodb_flush_log_at_trx_commit", "1"));
        variables.put(variable, value);
        return new MySqlSettings(variables);
    }

    @ParameterizedTest
    @ValueSource(strings = {"8.0.11", "8.0.36-28", "26.7.0", "10.11.19-MariaDB-0+deb12u1", "11.4.2-MariaDB-log"})
    void aServerThatWillDoStartsInSilence(String version) {
        with("version", version).check();

        assertThat(log.messages()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "version, 5.7.44-log, the server is 5.7.44",
        "version, 10.6.18-MariaDB, the server is 10.6.18",
        "wsrep_on, ON, Galera",
        "group_replication_single_primary_mode, OFF, multi-primary",
        "binlog_format, STATEMENT, binlog_format=STATEMENT",
        "max_allowed_packet, 524288, max_allowed_packet=524288"
    })
    void oneThatWillNotStopsStartUp(String variable, String value, String reason) {
        assertThatExceptionOfType(UnusableStoreException.class)
                .isThrownBy(with(variable, value)::check)
                .withMessageContaining(reason);
    }

    @ParameterizedTest
    @CsvSource({"innodb_flush_log_at_trx_commit, 0", "innodb_flush_log_at_trx_commit, 2", "sync_binlog, 0"})
    void oneThatCanLoseCommitsGetsAWarning(String variable, String value) {
        with(variable, value).check();

        assertThat(log.messages()).singleElement().asString().contains(variable + '=' + value, "lose commits");
    }
}
