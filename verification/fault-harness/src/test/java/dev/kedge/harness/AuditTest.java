package dev.kedge.harness;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Topics;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class AuditTest {

    @Test
    void oneTotalThatIsOffByOneFailsTheAuditEvenBesideTheRightOne() {
        Workload workload = Workload.generated(1, 300);
        try (Shop shop = new Shop("audit", KafkaBroker.builder())) {
            Topics topics = shop.topics();
            topics.create("gmv", 1);
            topics.create("gmv-late", 1);
            workload.windows().forEach(window -> publish(topics, window, window.gmv()));
            Audit audit = new Audit(shop, workload).windowsAreExact();

            Window window = workload.windows().iterator().next();
            publish(topics, window, window.gmv() + 1);

            assertThatThrownBy(audit::windowsAreExact)
                    .isInstanceOf(AssertionError.class)
                    .hasMessageContaining("0 are missing and 1 are wrong")
                    .hasMessageContaining("gmv=" + (window.gmv() + 1));
        }
    }

    private static void publish(Topics topics, Window window, long total) {
        topics.send("gmv", window.merchantId(), """
                {"merchantId": "%s", "start": "%s", "end": "%s", "gmv": %s, "orders": %s, "refunds": %s}
                """.formatted(
                        window.merchantId(),
                        window.start(),
                        window.start().plusSeconds(60),
                        total,
                        window.orders(),
                        window.refunds()));
    }
}
