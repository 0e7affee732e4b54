package dev.kedge.harness;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Topics;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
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

    @Test
    void aRepeatOrAKeyOutOfOrderFailsTheAudit() {
        Event first = new Event(Event.ORDERS, "a", "m", 1, Instant.EPOCH);
        Event second = new Event(Event.ORDERS, "a", "m", 2, Instant.EPOCH);
        Window window = new Window(Instant.EPOCH, "m", 1, 1, 0);
        try (Shop shop = new Shop("audit-once", KafkaBroker.builder())) {
            Topics topics = shop.topics();
            topics.create("gmv", 1);
            topics.create("payments", 1);
            Audit audit = new Audit(shop, Workload.of(List.of(first)));
            Traffic.send(shop, List.of(first, second));
            Stream.of(first, second).forEach(event -> pay(topics, event));
            publish(topics, window, 1);
            audit.publishedOnceInOrder();

            publish(topics, window, 1);
            assertThatThrownBy(audit::publishedOnceInOrder).hasMessageContaining("the windows of m");

            Traffic.send(shop, List.of(first, second));
            Stream.of(second, first).forEach(event -> pay(topics, event));
            assertThatThrownBy(audit::publishedOnceInOrder).hasMessageContaining("the payments of [orders, a]");
        }
    }

    private static void pay(Topics topics, Event event) {
        topics.send("payments", event.orderId(), event.json().replace("{", "{ \"type\": \"ORDER\","));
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
