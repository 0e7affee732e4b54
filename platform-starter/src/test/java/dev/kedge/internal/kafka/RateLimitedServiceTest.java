package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.RateLimit;
import dev.kedge.internal.kafka.App.Replica;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** G14, with a real broker and a real HTTP server. */
@Tag("slow")
class RateLimitedServiceTest extends OnABroker {

    private static final int RATE = 50;
    private static final int PAYMENTS = 400;

    private final Set<String> paid = ConcurrentHashMap.newKeySet();
    private final List<Long> requestsOfBusy = new CopyOnWriteArrayList<>();
    private HttpServer service;

    @Bolt(name = "pay", parallelism = 2, concurrency = 20)
    static class Pay {
        private final Probe probe;
        private final RestClient client;

        Pay(Probe probe, @Value("${service}") String url) {
            this.probe = probe;
            this.client = RestClient.builder()
                    .requestFactory(new SimpleClientHttpRequestFactory())
                    .baseUrl(url)
                    .build();
        }

        @Input(from = "in")
        @RateLimit(RATE + "/s")
        void pay(String payment) {
            probe.action.accept(payment);
            client.post().uri("/{id}", payment).retrieve().toBodilessEntity();
        }
    }

    @BeforeEach
    void startService() throws IOException {
        service = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        service.createContext("/", this::answer);
        service.start();
        app.with(
                "service=http://127.0.0.1:" + service.getAddress().getPort(),
                "spring.kafka.consumer.heartbeat-interval=200ms");
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String payment = exchange.getRequestURI().getPath().substring(1);
            if (payment.equals("busy")) {
                requestsOfBusy.add(System.nanoTime());
                if (requestsOfBusy.size() == 1) {
                    exchange.getResponseHeaders().add("Retry-After", "1");
                    exchange.sendResponseHeaders(429, -1);
                    return;
                }
            }
            paid.add(payment);
            exchange.sendResponseHeaders(204, -1);
        }
    }

    @AfterEach
    void stopService() {
        service.stop(0);
    }

    @Test
    void twoReplicasKeepOneRateWhileOneJoinsAndOneLeavesAndRetryAfterIsKept() {
        List<Long> calls = new CopyOnWriteArrayList<>();
        List<String> ofSecond = new CopyOnWriteArrayList<>();
        Probe first = new Probe();
        Probe second = new Probe();
        first.action = payment -> calls.add(System.nanoTime());
        second.action = first.action.andThen(ofSecond::add);
        app.partitions(2);
        app.send(0, "busy");
        app.send(0, App.numbered("a", PAYMENTS / 2));
        Replica leaving = app.start(first, Probe.TextSpout.class, Pay.class);
        eventually().until(() -> paid.size() > RATE / 2);

        app.start(second, Probe.TextSpout.class, Pay.class).awaitPartitions(1);
        app.send(0, App.numbered("b", PAYMENTS / 4));
        app.send(1, App.numbered("c", PAYMENTS / 4));
        eventually().until(() -> ofSecond.size() > RATE);
        leaving.close();
        eventually().until(() -> paid.size() == PAYMENTS + 1);

        List<Long> times = calls.stream().sorted().toList();
        int most = RATE * 11 / 10;
        assertThat(IntStream.range(most, times.size())
                        .mapToObj(i -> Duration.ofNanos(times.get(i) - times.get(i - most))))
                .allMatch(stretch -> stretch.toMillis() >= 1000);
        assertThat(Duration.ofNanos(requestsOfBusy.get(1) - requestsOfBusy.get(0)))
                .isGreaterThan(Duration.ofSeconds(1));
    }
}
