package dev.kedge.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.web.context.WebApplicationContext;

/** The shop's contract, on a real broker that has none of its topics at first. */
@SpringBootTest(properties = "kedge.idle-timeout=1h")
@DirtiesContext
class ShopApplicationTest {
    @TempDir
    static Path data;

    private final Topics topics = KafkaBroker.shared().topics();

    @Autowired
    WebApplicationContext context;

    @DynamicPropertySource
    static void servers(DynamicPropertyRegistry properties) {
        properties.add("spring.kafka.bootstrap-servers", KafkaBroker.shared()::bootstrapServers);
        properties.add("shop.data-dir", data::toString);
    }

    @Test
    void invalidEventsAreDeadLetteredAsTheyCame() {
        List<String> invalid = List.of(
                json("{'merchantId':'m','amount':1,'time':'2020-01-01T00:00:00Z'}"),
                json("{'orderId':'x','amount':1,'time':'2020-01-01T00:00:00Z'}"),
                json("{'orderId':'x','merchantId':'m','time':'2020-01-01T00:00:00Z'}"),
                json("{'orderId':'x','merchantId':'m','amount':1}"),
                json("{'orderId':'x','merchantId':'m','amount':1,'time':'yesterday'}"),
                event(" ", "m", "1", "00:00"),
                event("x", "", "1", "00:00"),
                event("x", "m", "null", "00:00"),
                event("x", "m", "0", "00:00"),
                event("x", "m", "-5", "00:00"),
                event("x", "m", "15.30", "00:00"),
                event("x", "m", "9223372036854775808", "00:00"),
                "not JSON");

        for (String topic : List.of("orders", "refunds")) {
            invalid.forEach(value -> topics.send(topic, "x", value));
        }

        patiently().untilAsserted(() -> {
            assertThat(topics.readValues("orders-dlt")).containsExactlyInAnyOrderElementsOf(invalid);
            assertThat(topics.readValues("refunds-dlt")).containsExactlyInAnyOrderElementsOf(invalid);
        });
    }

    @Test
    void aMinutesPaymentsAreSummedOnceEachAndWhatComesAfterIsLate() {
        String merchant = "a/b & c";
        String most = Long.toString(Long.MAX_VALUE);
        topics.send("orders", "1", event("1", merchant, most, "00:01"));
        topics.send("orders", "1", event("1", merchant, most, "00:01"));
        topics.send("orders", null, event("2", merchant, most, "00:59"));
        topics.send("refunds", "1", event("1", merchant, "14", "00:30"));
        topics.send("orders", "3", event("3", merchant, "7", "01:30"));
        topics.send("refunds", "3", event("3", merchant, "7", "01:30"));

        String result = json("{'merchantId':'a/b & c','start':'2020-01-01T00:00:00Z','end':'2020-01-01T00:01:00Z',"
                + "'gmv':18446744073709551600,'orders':2,'refunds':1}");
        MockMvcTester web = MockMvcTester.from(context);
        patiently().untilAsserted(() -> {
            assertThat(topics.readValues("gmv")).containsExactly(result);
            assertThat(web.get().uri("/gmv/latest").param("merchantId", merchant))
                    .hasBodyTextEqualTo(result);
        });
        assertThat(web.get().uri("/gmv/latest").param("merchantId", "nobody")).hasStatus(404);
        patiently().until(() -> topics.read("payments").size() >= 6);
        assertThat(topics.read("payments"))
                .map(record -> Map.entry(new String(record.key(), UTF_8), new String(record.value(), UTF_8)))
                .hasSize(6)
                .contains(
                        Map.entry("2", payment(event("2", merchant, most, "00:59"), "ORDER")),
                        Map.entry("1", payment(event("1", merchant, "14", "00:30"), "REFUND")));

        String straggler = event("4", merchant, "7", "00:40");
        topics.send("orders", "4", straggler);

        patiently()
                .untilAsserted(
                        () -> assertThat(topics.readValues("gmv-late")).containsExactly(payment(straggler, "ORDER")));
    }

    private static String event(String orderId, String merchantId, String amount, String minuteAndSecond) {
        return json("{'orderId':'%s','merchantId':'%s','amount':%s,'time':'2020-01-01T00:%sZ'}"
                .formatted(orderId, merchantId, amount, minuteAndSecond));
    }

    private static String payment(String event, String type) {
        return event.replace("}", json(",'type':'" + type + "'}"));
    }

    private static String json(String withSingleQuotes) {
        return withSingleQuotes.replace('\'', '"');
    }

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(250));
    }
}
