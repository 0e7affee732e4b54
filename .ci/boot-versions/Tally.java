package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.StateStore;
import dev.kedge.test.PublishedRecord;
import dev.kedge.test.TestTopology;
import dev.kedge.test.TopologyTest;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.awaitility.Awaitility;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.MediaType;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.test.context.TestContextManager;
import org.springframework.web.client.RestClient;

/** Takes records through a dead letter, a hop, state and the endpoint, and then through the test kit. */
@EnableAutoConfiguration
@Import({Tally.Sales.class, Tally.Total.class, Tally.Announce.class})
public class Tally {

    private static volatile boolean refundsAllowed;

    record Sale(String shop, long amount) {}

    @Spout(name = "sales", topics = "${kedge.name}-sales")
    static class Sales {
        @Read
        Sale read(Sale sale) {
            if (sale.amount() < 0 && !refundsAllowed) {
                throw new NonRetryableException("No refunds");
            }
            return sale;
        }
    }

    @Bolt("total")
    static class Total {
        @Input(from = "sales", groupBy = "shop")
        Sale add(Sale sale, State<Sale> total) {
            Sale sum = new Sale(sale.shop(), total.orElse(new Sale("", 0)).amount() + sale.amount());
            total.set(sum);
            return sum;
        }
    }

    @Bolt("announce")
    @Publish(topic = "${kedge.name}-totals")
    static class Announce {
        @Input(from = "total")
        Message<Long> announce(Sale sum) {
            return MessageBuilder.withPayload(sum.amount())
                    .setHeader("shop", sum.shop())
                    .build();
        }
    }

    @TopologyTest(
            value = {Sales.class, Total.class, Announce.class},
            properties = "kedge.name=kit")
    static class InTheKit {
        @Autowired
        TestTopology topology;
    }

    @Bean
    NewTopic sales(@Value("${kedge.name}") String name) {
        return new NewTopic(name + "-sales", 1, (short) 1);
    }

    /** Takes the version of Spring Boot that it should find, and the broker's address. */
    public static void main(String[] args) throws Exception {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(args[0]);
        Awaitility.setDefaultTimeout(Duration.ofMinutes(2));
        String name = "tally-" + args[0].replace('.', '-');
        try (ConfigurableApplicationContext application = SpringApplication.run(
                Tally.class,
                "--kedge.name=" + name,
                "--kedge.distributed=true",
                "--kedge.hops.partitions=2",
                "--spring.kafka.bootstrap-servers=" + args[1],
                "--spring.kafka.consumer.heartbeat-interval=200ms",
                "--spring.datasource.url=jdbc:h2:file:./" + args[0] + "/state;DB_CLOSE_ON_EXIT=FALSE",
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--management.endpoints.web.exposure.include=health,metrics,topology",
                "--management.endpoint.topology.access=unrestricted",
                "--management.endpoint.topology.show-values=always",
                "--logging.level.org.apache.kafka=warn")) {
            drive(application, name + "-sales");
        }

        InTheKit test = new InTheKit();
        new TestContextManager(InTheKit.class).prepareTestInstance(test);
        test.topology.send("sales", null, new Sale("a", 5), Map.of("source", "test"));
        assertThat(test.topology.published("kit-totals"))
                .map(PublishedRecord::toString)
                .containsExactly("a=5");
    }

    @SuppressWarnings("unchecked")
    private static void drive(ConfigurableApplicationContext application, String topic) {
        RestClient actuator = RestClient.create("http://127.0.0.1:%s/actuator"
                .formatted(application.getEnvironment().getProperty("local.server.port")));
        StateStore state = application.getBean(StateStore.class);
        for (long amount : new long[] {100, -30, 5}) {
            application.getBean(KafkaTemplate.class).send(topic, "{\"shop\":\"a\",\"amount\":" + amount + "}");
        }

        await().untilAsserted(
                        () -> assertThat(state.get("total", "a", Sale.class)).hasValue(new Sale("a", 105)));
        await().untilAsserted(() ->
                assertThat(get(actuator, "/topology/dead-letters?spout=sales")).contains("No refunds"));

        refundsAllowed = true;
        actuator.post()
                .uri("/topology/replay")
                .contentType(MediaType.APPLICATION_JSON)
                .body("{\"spout\":\"sales\"}")
                .retrieve()
                .toBodilessEntity();
        await().untilAsserted(
                        () -> assertThat(state.get("total", "a", Sale.class)).hasValue(new Sale("a", 75)));

        assertThat(get(actuator, "/topology")).contains("__hop.total");
        assertThat(get(actuator, "/topology/ui")).contains("<html");
        assertThat(get(actuator, "/metrics")).contains("kedge.source.lag");
        assertThat(get(actuator, "/health")).contains("\"UP\"");
    }

    private static String get(RestClient actuator, String path) {
        return actuator.get().uri(path).retrieve().body(String.class);
    }
}
