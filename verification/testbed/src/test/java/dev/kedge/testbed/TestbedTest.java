package dev.kedge.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class TestbedTest {

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBrokerKeepsItsRecordsAndOffsetsOverARestart(boolean inChildJvm) throws Exception {
        KafkaBroker.Builder builder = KafkaBroker.builder().saslPlain("ann", "secret");
        try (KafkaBroker broker = (inChildJvm ? builder.inChildJvm() : builder).start()) {
            Topics topics = broker.topics();
            topics.create("letters", 1);
            topics.send("letters", "k", "a");
            topics.send("letters", "k", "b");
            assertThat(topics.lag("reader", "letters")).isEqualTo(2);
            topics.admin()
                    .alterConsumerGroupOffsets(
                            "reader", Map.of(new TopicPartition("letters", 0), new OffsetAndMetadata(1)))
                    .all()
                    .get();

            broker.restart();

            assertThat(topics.readValues("letters")).containsExactly("a", "b");
            assertThat(topics.lag("reader", "letters")).isEqualTo(1);
        }
    }

    @Test
    @EnabledIf("dev.kedge.testbed.PostgresServer#available")
    void postgresKeepsItsRowsOverACrash() throws SQLException {
        try (PostgresServer server = PostgresServer.create()) {
            String url = server.newDatabase();
            try (Connection connection = DriverManager.getConnection(url)) {
                connection.createStatement().execute("create table kept as select 7 as n");
            }

            server.crash();
            assertThatThrownBy(() -> DriverManager.getConnection(url)).isInstanceOf(SQLException.class);
            server.start();

            try (Connection connection = DriverManager.getConnection(url);
                    ResultSet rows = connection.createStatement().executeQuery("select n from kept")) {
                assertThat(rows.next()).isTrue();
                assertThat(rows.getInt(1)).isEqualTo(7);
            }
        }
    }
}
