package dev.kedge.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.testbed.BootProcess;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Scrape;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import tools.jackson.databind.json.JsonMapper;

/** A month of real orders through the example at its own settings, with no fault. */
@EnabledIf(value = "dev.kedge.harness.Workload#hasRetail", disabledReason = "no retail data; set -Dretail.dir")
class RealOrdersIT {

    @Test
    void realOrdersGiveTheKnownPaymentsDeadLettersAndWindowsAndTheCountersAgree() {
        Workload retail = Workload.retail();
        assertThat(retail.events()).hasSize(42_481);
        assertThat(retail.windows()).hasSize(1723);

        try (Shop shop = new Shop("real-orders", KafkaBroker.builder())) {
            shop.with("management.endpoint.topology.show-values", "always");
            Traffic.send(shop, retail.events());
            BootProcess replica = shop.start();

            Audit audit = new Audit(shop, retail).nothingIsLost();
            Outputs outputs = new Outputs(shop.topics());
            assertThat(outputs.count("payments")).isEqualTo(42_208);
            assertThat(outputs.count("orders-dlt")).isEqualTo(273);
            shop.waiting("the counters to agree").untilAsserted(() -> assertCounters(replica.scrape()));
            assertTheHotKeyIsTheUnitedKingdom(replica.get("/actuator/topology").body());

            // Nothing follows the last order, so only the clock can close its window.
            audit.windowsAreExact().publishedOnceInOrder();
            assertThat(outputs.count("gmv")).isEqualTo(1723);
            shop.waiting("the latest totals").ignoreExceptions().untilAsserted(() -> {
                String latest =
                        replica.get("/gmv/latest?merchantId=United%20Kingdom").body();
                assertThat(Outputs.window(JsonMapper.shared().readTree(latest)))
                        .isEqualTo(new Window(Instant.parse("2010-12-23T17:41:00Z"), "United Kingdom", 710, 3, 0));
            });
            assertThat(replica.get("/actuator/health").statusCode()).isEqualTo(200);
        }
    }

    private static void assertTheHotKeyIsTheUnitedKingdom(String topology) {
        assertThat(JsonMapper.shared().readTree(topology).path("edges"))
                .filteredOn(edge -> edge.path("source").asString().equals("payment-check"))
                .filteredOn(edge -> edge.path("target").asString().equals("gmv"))
                .singleElement()
                .satisfies(edge -> {
                    assertThat(edge.at("/hotKeys/0/key").asString()).isEqualTo("United Kingdom");
                    assertThat(edge.at("/hotKeys/0/share").asDouble()).isGreaterThan(0.8);
                });
    }

    private static void assertCounters(Scrape metrics) {
        assertThat(metrics.sum("kedge_trees_total", "spout", "orders", "outcome", "acked"))
                .isEqualTo(41_480);
        assertThat(metrics.sum("kedge_trees_total", "spout", "refunds", "outcome", "acked"))
                .isEqualTo(728);
        assertThat(metrics.sum("kedge_trees_total", "outcome", "dead_lettered")).isEqualTo(273);
        assertThat(metrics.sum("kedge_tuples_failed_total", "component", "etl")).isEqualTo(273);
        assertThat(metrics.sum("kedge_tuples_emitted_total", "component", "payment-check", "stream", "payment-done"))
                .isEqualTo(42_208);
        assertThat(metrics.sum("kedge_tuples_acked_total", "component", "gmv", "source", "payment-check"))
                .isEqualTo(42_208);
        assertThat(metrics.sum("kedge_tuples_late_total")).isZero();
        assertThat(metrics.select("kedge_acker_pending")).isNotEmpty().allMatch(sample -> sample.value() == 0);
        assertThat(metrics.select("kedge_source_lag"))
                .hasSize(2 * Shop.PARTITIONS)
                .allMatch(sample -> sample.value() == 0);
    }
}
