package dev.kedge.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.testbed.BootProcess;
import dev.kedge.testbed.Topics;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.common.errors.RetriableException;
import org.awaitility.core.ConditionFactory;

/** Waits for a shop that still has input to get over its faults, with no help. Fails if it stalls. */
final class Recovery {
    private final Shop shop;
    private final Topics topics;

    Recovery(Shop shop) {
        this.shop = shop;
        this.topics = shop.topics();
    }

    /** Returns how long it took. */
    Duration await(List<BootProcess> replicas) {
        long start = System.nanoTime();
        awaitHealth(replicas);
        waiting("all partitions to be in sync on three brokers")
                .untilAsserted(
                        () -> assertThat(new Leaders(shop).underReplicated()).isEmpty());
        waiting("every replica to have a share of the orders").until(() -> shop.ordersAreSharedBy(replicas.size()));
        awaitBacklogs();
        Outputs outputs = new Outputs(topics);
        long closed = waiting("the number of results").until(() -> outputs.count("gmv"), Objects::nonNull);
        waiting("a window to close").until(() -> outputs.count("gmv") > closed);
        return Duration.ofNanos(System.nanoTime() - start);
    }

    void awaitHealth(List<BootProcess> replicas) {
        for (BootProcess replica : replicas) {
            waiting(Shop.nameOf(replica) + " to be healthy").untilAsserted(() -> {
                HttpResponse<String> health = replica.get("/actuator/health");
                assertThat(health.statusCode()).as(health.body()).isEqualTo(200);
            });
        }
    }

    /** Every partition of every source and hop must be committed up to where it ends now. */
    private void awaitBacklogs() {
        waiting("the topics").until(shop::groups, Objects::nonNull).forEach((topic, group) -> {
            Map<Integer, Long> ends =
                    waiting("the end of " + topic).until(() -> topics.endOffsets(topic), Objects::nonNull);
            waiting(topic + " to be committed up to " + ends).untilAsserted(() -> {
                Map<Integer, Long> committed = topics.committed(group, topic);
                ends.forEach((partition, end) -> assertThat(committed.getOrDefault(partition, 0L))
                        .as("partition " + partition)
                        .isGreaterThanOrEqualTo(end));
            });
        });
    }

    /** Asks again if a server that is itself recovering does not answer. */
    private ConditionFactory waiting(String what) {
        return shop.waiting(what)
                .pollInterval(Duration.ofSeconds(1))
                .ignoreExceptionsMatching(e -> e instanceof IllegalStateException
                        || e instanceof RetriableException
                        || e instanceof ExecutionException
                        || e instanceof UncheckedIOException);
    }
}
