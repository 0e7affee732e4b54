package dev.kedge.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import dev.kedge.internal.engine.CapturedLog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;

@Isolated("An application that starts resets the loggers")
class ClientsTest {

    @RegisterExtension
    final CapturedLog log = new CapturedLog("org.apache.kafka.clients.admin.internals", Level.INFO);

    @Test
    void anAdminThatFindsNoBrokerDoesNotFloodTheLog() throws IOException {
        // Bound but not listening, so the port refuses connections and nobody else can take it.
        try (Socket reserved = new Socket()) {
            reserved.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            try (Admin admin = Admin.create(clientsOf(reserved.getLocalPort()).readingAdminConfig())) {
                assertThatThrownBy(() -> AdminCalls.describe(admin, "orders")).isInstanceOf(TimeoutException.class);
            }
        }

        // The logger is the whole JVM's, where other tests' clients may be looking for their brokers too.
        // Kafka spins for the last millisecond of a call, logging as often as the processor allows, so moments are
        // counted.
        assertThat(log.events().stream()
                        .filter(event -> event.getFormattedMessage().contains("clientId=shop-kedge-admin"))
                        .map(event -> event.getTimeStamp() / 10)
                        .distinct())
                .hasSizeBetween(1, 30);
    }

    @ParameterizedTest
    @CsvSource({
        "acks, all, true, 5",
        "acks, 0, true, 5",
        "acks, 1, false, 1",
        "retries, 0, false, 1",
        "retries, 3, true, 5",
        "enable.idempotence, false, false, 1"
    })
    void whateverTheApplicationAsksAWriteIsOnAllReplicasAndNoRetryOvertakesIt(
            String name, String value, boolean idempotent, int inFlight) {
        ProducerConfig config = producerOf(Map.of("bootstrap.servers", "127.0.0.1:1", name, value));

        assertThat(config.getString("acks")).isEqualTo("-1");
        assertThat(config.getInt("retries")).isEqualTo(Integer.MAX_VALUE);
        assertThat(config.getBoolean("enable.idempotence")).isEqualTo(idempotent);
        assertThat(config.getInt("max.in.flight.requests.per.connection")).isEqualTo(inFlight);
    }

    /** No client is made, so nothing connects. */
    @Test
    void requestsToEventHubsStayUnderItsLimitUnlessTheApplicationSetsOne() {
        String servers = "shop.servicebus.windows.net:9093";

        assertThat(producerOf(Map.of("bootstrap.servers", servers)).getInt("max.request.size"))
                .isBetween(1_000_000, 1_046_528);
        assertThat(producerOf(Map.of("bootstrap.servers", servers, "max.request.size", 5_000_000))
                        .getInt("max.request.size"))
                .isEqualTo(5_000_000);
    }

    private static ProducerConfig producerOf(Map<String, Object> application) {
        return new ProducerConfig(
                clientsOf(application).producerFactory("write", Map.of()).getConfigurationProperties());
    }

    private static Clients clientsOf(int port) {
        return clientsOf(Map.of("bootstrap.servers", "127.0.0.1:" + port));
    }

    private static Clients clientsOf(Map<String, Object> config) {
        return new Clients(
                new DefaultKafkaConsumerFactory<>(config),
                new DefaultKafkaProducerFactory<>(config),
                config,
                false,
                "shop");
    }
}
